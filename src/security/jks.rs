//! keytool's older JKS format, as `sun.security.provider.JavaKeyStore` and `KeyProtector` have it.

use bytes::Buf;
use sha1::{Digest, Sha1};
use zeroize::Zeroizing;

use super::cms::asn1::{SEQUENCE, Value};

const DIGEST_BYTES: usize = 20;

/// A store's entries. Certificates lie in the clear, and Java too reads them without a password.
#[derive(Default)]
pub(super) struct Jks<'a> {
    pub trusted: Vec<&'a [u8]>,
    pub keys: Vec<ProtectedKey<'a>>,
}

pub(super) struct ProtectedKey<'a> {
    pub alias: String,
    encrypted: &'a [u8],
    pub chain: Vec<&'a [u8]>,
}

impl<'a> Jks<'a> {
    pub fn parse(mut bytes: &'a [u8]) -> Option<Self> {
        let bytes = &mut bytes;
        let (_magic, 2) = (bytes.try_get_u32().ok()?, bytes.try_get_u32().ok()?) else {
            return None;
        };
        let mut store = Self::default();
        for _ in 0..bytes.try_get_u32().ok()? {
            let kind = bytes.try_get_u32().ok()?;
            let (alias, _date) = (field(bytes, 2)?, bytes.try_get_u64().ok()?);
            match kind {
                1 => store.keys.push(ProtectedKey {
                    alias: String::from_utf8_lossy(alias).into_owned(),
                    encrypted: field(bytes, 4)?,
                    chain: (0..bytes.try_get_u32().ok()?)
                        .map(|_| certificate(bytes))
                        .collect::<Option<_>>()?,
                }),
                2 => store.trusted.push(certificate(bytes)?),
                _ => return None,
            }
        }
        Some(store)
    }
}

impl ProtectedKey<'_> {
    /// The key as PKCS#8, if this is its password.
    pub fn recover(&self, password: &str) -> Option<Zeroizing<Vec<u8>>> {
        let protected = Value::read(self.encrypted)?.members(SEQUENCE)?;
        let protected = protected.get(1)?.octets()?;
        let (salt, rest) = protected.split_first_chunk::<DIGEST_BYTES>()?;
        let (masked, check) = rest.split_last_chunk::<DIGEST_BYTES>()?;
        let mut keyed = Sha1::new();
        for unit in password.encode_utf16() {
            keyed.update(unit.to_be_bytes());
        }
        let digest = |bytes: &[u8]| keyed.clone().chain_update(bytes).finalize().into();
        let (mut key, mut mask) = (Zeroizing::new(masked.to_vec()), Zeroizing::new(*salt));
        for block in key.chunks_mut(DIGEST_BYTES) {
            *mask = digest(&*mask);
            block.iter_mut().zip(*mask).for_each(|(a, b)| *a ^= b);
        }
        (digest(&key) == *check).then_some(key)
    }
}

fn field<'a>(bytes: &mut &'a [u8], length_bytes: usize) -> Option<&'a [u8]> {
    let length = bytes.try_get_uint(length_bytes).ok()?;
    bytes.split_off(..length as usize)
}

fn certificate<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let _type = field(bytes, 2)?;
    field(bytes, 4)
}
