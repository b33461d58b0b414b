use std::fmt;
use std::path::Path;

use classvault::{Result, Setting};
use hpke::kem::X25519HkdfSha256;
use hpke::{Deserializable, Kem, Serializable};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::{Secret, fill_random, pem_block, read, to_pem, wrong_file};

// RFC 8410: for X25519, DER leaves nothing to vary before the 32 bytes of the key.
const PKCS8_PREFIX: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x6e\x04\x22\x04\x20";
const SPKI_PREFIX: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x6e\x03\x21\x00";

/// An X25519 private key that opens the vaults packed for it. It is wiped when dropped.
#[derive(Clone)]
pub struct ReaderKey(pub(crate) <X25519HkdfSha256 as Kem>::PrivateKey);

/// The public half of a [`ReaderKey`], which a publisher packs for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ReaderPublicKey(pub(crate) <X25519HkdfSha256 as Kem>::PublicKey);

/// The first 8 bytes of the SHA-256 of a reader's raw public key. It finds a slot and proves nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ReaderId(pub(crate) [u8; 8]);

impl ReaderKey {
    /// Makes a new key.
    pub fn generate() -> Result<Self> {
        let mut seed = Secret::default();
        fill_random(&mut *seed)?;
        Ok(Self(X25519HkdfSha256::derive_keypair(&*seed).0))
    }

    /// Reads a PKCS#8 PEM file, as `keygen` and `openssl genpkey -algorithm X25519` write it.
    pub fn read(path: &Path) -> Result<Self> {
        Self::from_pem(&read(path)?, path.display())
    }

    /// Parses PKCS#8 PEM. Errors name `origin`.
    pub fn from_pem(bytes: &[u8], origin: impl fmt::Display) -> Result<Self> {
        let key = raw_key(bytes, "PRIVATE KEY", PKCS8_PREFIX);
        key.map(Self).ok_or_else(|| {
            wrong_file(origin, bytes, "give a reader key, such as reader.key")
                .with_setting(Setting::Key)
        })
    }

    /// The public half.
    pub fn public(&self) -> ReaderPublicKey {
        ReaderPublicKey(X25519HkdfSha256::sk_to_pk(&self.0))
    }

    pub(super) fn to_pem(&self) -> Zeroizing<String> {
        let mut raw = Secret::default();
        self.0.write_exact(&mut *raw);
        to_pem(
            "PRIVATE KEY",
            &Zeroizing::new([PKCS8_PREFIX, &*raw].concat()),
        )
    }
}

impl ReaderPublicKey {
    /// Reads a PEM public key, as `keygen` and `openssl pkey -pubout` write it.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read(path)?;
        let key = raw_key(&bytes, "PUBLIC KEY", SPKI_PREFIX);
        key.map(Self).ok_or_else(|| {
            wrong_file(
                path.display(),
                &bytes,
                "give a reader's public key, such as reader.pub",
            )
            .with_setting(Setting::Reader)
        })
    }

    /// The short name by which a vault lists this reader.
    pub fn id(&self) -> ReaderId {
        let digest = Sha256::digest(self.0.to_bytes());
        ReaderId(std::array::from_fn(|i| digest[i]))
    }

    pub(super) fn to_pem(&self) -> Zeroizing<String> {
        to_pem("PUBLIC KEY", &[SPKI_PREFIX, &self.0.to_bytes()].concat())
    }
}

fn raw_key<K: Deserializable>(pem: &[u8], label: &str, prefix: &[u8]) -> Option<K> {
    K::from_bytes(pem_block(pem, label)?.strip_prefix(prefix)?).ok()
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
