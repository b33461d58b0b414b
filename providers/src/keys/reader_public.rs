use std::fmt;
use std::path::Path;

use classvault::security::pem_blocks;
use classvault::{Error, ErrorKind, Result, Setting};
use hpke::aead::AesGcm256;
use hpke::kdf::HkdfSha256;
use hpke::kem::{DhP256HkdfSha256, X25519HkdfSha256};
use hpke::{Deserializable, Kem, OpModeS, Serializable};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::{Secret, read, to_pem, wrong_file};
use crate::vault::KeySlot;

// RFC 8410 and RFC 5480: DER leaves nothing to vary before the bytes of these keys.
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

/// The public half of a [`ReaderKey`](super::ReaderKey), which a publisher packs for.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ReaderPublicKey {
    pub(super) curve: Curve,
    pub(super) point: Vec<u8>,
}

/// The first 8 bytes of the SHA-256 of a reader's raw public key. It finds a slot and proves nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReaderId(pub(crate) [u8; 8]);

impl ReaderPublicKey {
    /// Reads a file with one PEM public key, as `keygen` and `openssl pkey -pubout` write it.
    pub fn read(path: &Path) -> Result<Self> {
        let [only] = Self::read_all(path)?.try_into().map_err(|_| {
            let remedy = "give one key, or read them all";
            Error::new(ErrorKind::Usage, path.display(), "has several keys", remedy)
        })?;
        Ok(only)
    }

    /// Reads every key of a file, or of the `.pub` files below a folder. One that is no reader's is
    /// an error, so that nobody is left out.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        if path.is_dir() {
            return Self::read_folder(path);
        }
        let bytes = read(path)?;
        if let Some(only) = Self::from_der(&bytes) {
            return Ok(vec![only]);
        }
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

    fn read_folder(folder: &Path) -> Result<Vec<Self>> {
        let mut keys = Vec::new();
        for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name() {
            let path = entry
                .map_err(|it| Error::io(folder, it.into()))?
                .into_path();
            if path
                .extension()
                .is_some_and(|it| it.eq_ignore_ascii_case("pub"))
                && path.is_file()
            {
                keys.extend(Self::read_all(&path)?);
            }
        }
        if keys.is_empty() {
            let remedy = "put the readers' public keys there";
            return Err(Error::new(
                ErrorKind::Usage,
                folder.display(),
                "has no .pub file",
                remedy,
            ));
        }
        Ok(keys)
    }

    pub(super) fn from_p256_point(point: &[u8; 65]) -> Self {
        Self {
            curve: Curve::P256,
            point: point.to_vec(),
        }
    }

    pub(crate) fn curve(&self) -> Curve {
        self.curve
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

    /// The content of a file with it.
    pub fn to_pem(&self) -> String {
        let start = match self.curve {
            Curve::X25519 => X25519_SPKI,
            Curve::P256 => P256_SPKI,
        };
        to_pem("PUBLIC KEY", &[start, &self.point].concat()).to_string()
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

impl fmt::Display for ReaderId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}
