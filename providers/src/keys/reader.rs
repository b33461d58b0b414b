use std::fmt;
use std::path::Path;

use aws_lc_rs::agreement;
use aws_lc_rs::encoding::{AsBigEndian, EcPrivateKeyBin};
use classvault::security::{FileKind, pem_blocks};
use classvault::{Error, ErrorKind, Result, Setting, async_trait};
use hpke::aead::AesGcm256;
use hpke::kdf::HkdfSha256;
use hpke::kem::{DhP256HkdfSha256, X25519HkdfSha256};
use hpke::{Deserializable, Kem, OpModeR, Serializable};
use zeroize::Zeroizing;

use super::key_file::PRIVATE_LABELS;
use super::{
    Curve, KeyProvider, ReaderId, ReaderPublicKey, Secret, fill_random, read, to_pem, wrong_file,
};
use crate::vault::{IndexKey, KeyRequest, KeySlot, Slot};

// RFC 8410: DER leaves nothing to vary before the key.
const X25519_PKCS8: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x6e\x04\x22\x04\x20";

/// A reader's private key, which opens the vaults packed for it. Read from a file with several, it
/// stands for them all. It is wiped when dropped.
#[derive(Clone)]
pub struct ReaderKey(Vec<KeyPair>);

#[derive(Clone)]
struct KeyPair {
    private: Secret,
    public: ReaderPublicKey,
}

impl ReaderKey {
    /// Makes a new X25519 key.
    pub fn generate() -> Result<Self> {
        let mut private = Secret::default();
        fill_random(&mut *private)?;
        let pair = KeyPair::new::<X25519HkdfSha256>(Curve::X25519, &*private);
        Ok(Self(vec![pair.expect("any 32 bytes are an X25519 key")]))
    }

    /// Reads a file of X25519 or P-256 keys, as `keygen` and openssl write them.
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_pem(&read(path)?, path.display())
    }

    /// Parses PEM, and takes every reader key in it, or one key in DER. Errors name `origin`.
    pub fn from_pem(bytes: &[u8], origin: impl fmt::Display) -> Result<Self> {
        let blocks = PRIVATE_LABELS.iter().flat_map(|it| pem_blocks(bytes, it));
        let pairs = blocks.filter_map(|der| KeyPair::from_der(&der));
        let pairs = Vec::from_iter(pairs.chain(KeyPair::from_der(bytes)));
        if !pairs.is_empty() {
            return Ok(Self(pairs));
        }
        let error = if is_path(bytes) {
            let cause = "holds a file's path, where the key's own PEM text belongs";
            let remedy = "put that file's content there, or name it as the key file";
            Error::new(ErrorKind::Usage, origin, cause, remedy)
        } else {
            wrong_file(origin, bytes, "give a reader key, such as reader.key")
        };
        Err(error.with_setting(Setting::Key))
    }

    /// The public half of the first key.
    pub fn public(&self) -> ReaderPublicKey {
        self.0[0].public.clone()
    }

    pub(crate) fn from_raw(curve: Curve, raw: &Secret) -> Option<Self> {
        let pair = match curve {
            Curve::X25519 => KeyPair::new::<X25519HkdfSha256>(curve, &**raw),
            Curve::P256 => KeyPair::new::<DhP256HkdfSha256>(curve, &**raw),
        };
        Some(Self(vec![pair?]))
    }

    pub(crate) fn pairs(&self) -> impl Iterator<Item = (&Secret, &ReaderPublicKey)> {
        self.0.iter().map(|pair| (&pair.private, &pair.public))
    }

    /// The private and public files of a key from [`generate`](Self::generate).
    pub(super) fn to_pem(&self) -> [Zeroizing<String>; 2] {
        let KeyPair { private, public } = &self.0[0];
        let pkcs8 = Zeroizing::new([X25519_PKCS8, &**private].concat());
        [to_pem("PRIVATE KEY", &pkcs8), public.to_pem().into()]
    }
}

#[async_trait]
impl KeyProvider for ReaderKey {
    async fn open_slot(&self, request: &KeyRequest<'_>) -> Result<Option<IndexKey>> {
        for pair in &self.0 {
            let id = pair.public.id();
            let own = request.slots().iter().find(|it| it.reader() == Some(id));
            if let Some(Slot::Key(slot)) = own {
                let key = match pair.public.curve {
                    Curve::X25519 => pair.unwrap::<X25519HkdfSha256>(slot, request.binding()),
                    Curve::P256 => pair.unwrap::<DhP256HkdfSha256>(slot, request.binding()),
                };
                return key.map(Some).ok_or_else(|| request.foreign_slot());
            }
        }
        Ok(None)
    }

    fn reader_ids(&self) -> Vec<ReaderId> {
        self.0.iter().map(|pair| pair.public.id()).collect()
    }
}

impl KeyPair {
    fn from_der(der: &[u8]) -> Option<Self> {
        if let Some(raw) = der.strip_prefix(X25519_PKCS8) {
            return Self::new::<X25519HkdfSha256>(Curve::X25519, raw);
        }
        let key = agreement::PrivateKey::from_private_key_der(&agreement::ECDH_P256, der).ok()?;
        let scalar: EcPrivateKeyBin<'_> = key.as_be_bytes().ok()?;
        Self::new::<DhP256HkdfSha256>(Curve::P256, scalar.as_ref())
    }

    fn new<K: Kem>(curve: Curve, raw: &[u8]) -> Option<Self> {
        let point = K::sk_to_pk(&K::PrivateKey::from_bytes(raw).ok()?);
        let point = point.to_bytes().to_vec();
        Some(Self {
            private: Secret::new(raw.try_into().ok()?),
            public: ReaderPublicKey { curve, point },
        })
    }

    fn unwrap<K: Kem>(&self, slot: &KeySlot, binding: &[u8]) -> Option<IndexKey> {
        let plain = hpke::single_shot_open::<AesGcm256, HkdfSha256, K>(
            &OpModeR::Base,
            &K::PrivateKey::from_bytes(&*self.private).ok()?,
            &K::EncappedKey::from_bytes(&slot.encapsulated).ok()?,
            binding,
            &slot.wrapped,
            &[],
        );
        IndexKey::from_bytes(&Zeroizing::new(plain.ok()?))
    }
}

/// Whether text that should be a key is the path of one.
fn is_path(bytes: &[u8]) -> bool {
    let path = Path::new(str::from_utf8(bytes).unwrap_or_default().trim());
    FileKind::of(bytes) == FileKind::OtherText
        && (path.is_file()
            || path
                .extension()
                .is_some_and(|it| it == "key" || it == "pem"))
}

impl fmt::Debug for ReaderKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ReaderKey({})", self.public().id())
    }
}
