use std::fmt;
use std::path::Path;

use aws_lc_rs::agreement;
use aws_lc_rs::encoding::{AsBigEndian, EcPrivateKeyBin};
use classvault::security::{FileKind, pem_blocks};
use classvault::{Error, ErrorKind, Result, Setting, async_trait};
use hpke::aead::AesGcm256;
use hpke::kdf::HkdfSha256;
use hpke::kem::{DhP256HkdfSha256, X25519HkdfSha256};
use hpke::{Deserializable, Kem, OpModeR, OpModeS, Serializable};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::{KeyProvider, Secret, fill_random, read, to_pem, wrong_file};
use crate::vault::{IndexKey, KeyRequest, KeySlot, Slot};

// RFC 8410 and RFC 5480: DER leaves nothing to vary before the bytes of these keys.
const X25519_PKCS8: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x6e\x04\x22\x04\x20";
const X25519_SPKI: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x6e\x03\x21\x00";
const P256_SPKI: &[u8] =
    b"\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00";

/// The curve of a reader's key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Curve {
    /// What `keygen` makes.
    X25519,
    /// What tokens and key services offer.
    P256,
}

/// A reader's private key, which opens the vaults packed for it. Read from a file with several, it
/// stands for them all. It is wiped when dropped.
#[derive(Clone)]
pub struct ReaderKey(Vec<KeyPair>);

#[derive(Clone)]
struct KeyPair {
    private: Secret,
    public: ReaderPublicKey,
}

/// The public half of a [`ReaderKey`], which a publisher packs for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ReaderPublicKey {
    curve: Curve,
    point: Vec<u8>,
}

/// The first 8 bytes of the SHA-256 of a reader's raw public key. It finds a slot and proves nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReaderId(pub(crate) [u8; 8]);

impl ReaderKey {
    /// Makes a new X25519 key.
    pub fn generate() -> Result<Self> {
        let mut private = Secret::default();
        fill_random(&mut *private)?;
        let pair = KeyPair::new::<X25519HkdfSha256>(Curve::X25519, &*private);
        Ok(Self(vec![pair.expect("any 32 bytes are an X25519 key")]))
    }

    /// Reads a file of X25519 or P-256 keys in PKCS#8 PEM, as `keygen` and `openssl genpkey` write.
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_pem(&read(path)?, path.display())
    }

    /// Parses PKCS#8 PEM, and takes every reader key in it. Errors name `origin`.
    pub fn from_pem(bytes: &[u8], origin: impl fmt::Display) -> Result<Self> {
        let blocks = pem_blocks(bytes, "PRIVATE KEY");
        let pairs = Vec::from_iter(blocks.iter().filter_map(|der| KeyPair::from_pkcs8(der)));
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

    /// The private and public files of a key from [`generate`](Self::generate).
    pub(super) fn to_pem(&self) -> [Zeroizing<String>; 2] {
        let KeyPair { private, public } = &self.0[0];
        let pkcs8 = Zeroizing::new([X25519_PKCS8, &**private].concat());
        let spki = [X25519_SPKI, &public.point].concat();
        [to_pem("PRIVATE KEY", &pkcs8), to_pem("PUBLIC KEY", &spki)]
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
    fn from_pkcs8(der: &[u8]) -> Option<Self> {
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

impl ReaderPublicKey {
    /// Reads a file with one PEM public key, as `keygen` and `openssl pkey -pubout` write it.
    pub fn read(path: &Path) -> Result<Self> {
        let [only] = Self::read_all(path)?.try_into().map_err(|_| {
            let remedy = "give one key, or read them all";
            Error::new(ErrorKind::Usage, path.display(), "has several keys", remedy)
        })?;
        Ok(only)
    }

    /// Reads every key of a file. One that is no reader's is an error, so that nobody is left out.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        let bytes = read(path)?;
        let blocks = pem_blocks(&bytes, "PUBLIC KEY");
        let keys = Vec::from_iter(blocks.iter().map(|der| Self::from_der(der)));
        let remedy = "give a reader's public key, such as reader.pub";
        let error = match keys.iter().position(Option::is_none) {
            None if !keys.is_empty() => return Ok(keys.into_iter().flatten().collect()),
            Some(at) if keys.len() > 1 => {
                let cause = format!("key {} of its {} is not a reader's", at + 1, keys.len());
                Error::new(ErrorKind::Usage, path.display(), cause, remedy)
            }
            _ => wrong_file(path.display(), &bytes, remedy),
        };
        Err(error.with_setting(Setting::Reader))
    }

    /// Parses the DER `SubjectPublicKeyInfo` of an X25519 key, or of an uncompressed P-256 key.
    pub fn from_der(der: &[u8]) -> Option<Self> {
        let (curve, point) = match der.strip_prefix(X25519_SPKI) {
            Some(point) => (Curve::X25519, Some(point).filter(|it| it.len() == 32)?),
            None => (
                Curve::P256,
                der.strip_prefix(P256_SPKI).filter(|it| it.len() == 65)?,
            ),
        };
        let point = point.to_vec();
        Some(Self { curve, point })
    }

    /// The short name by which a vault lists this reader.
    pub fn id(&self) -> ReaderId {
        let digest = Sha256::digest(&self.point);
        ReaderId(std::array::from_fn(|i| digest[i]))
    }

    pub(crate) fn wrap(&self, key: &Secret, binding: &[u8]) -> Result<KeySlot> {
        let slot = match self.curve {
            Curve::X25519 => self.wrap_with::<X25519HkdfSha256>(key, binding),
            Curve::P256 => self.wrap_with::<DhP256HkdfSha256>(key, binding),
        };
        slot.ok_or_else(|| {
            Error::new(
                ErrorKind::Usage,
                format_args!("reader {}", self.id()),
                "is a point that anybody could decrypt for",
                "ask for a key made by keygen",
            )
        })
    }

    fn wrap_with<K: Kem>(&self, key: &Secret, binding: &[u8]) -> Option<KeySlot> {
        let sealed = hpke::single_shot_seal::<AesGcm256, HkdfSha256, K>(
            &OpModeS::Base,
            &K::PublicKey::from_bytes(&self.point).ok()?,
            binding,
            &**key,
            &[],
        );
        let (encapsulated, wrapped) = sealed.ok()?;
        Some(KeySlot {
            curve: self.curve,
            reader: self.id(),
            encapsulated: encapsulated.to_bytes().to_vec(),
            wrapped,
        })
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

impl fmt::Display for ReaderId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}
