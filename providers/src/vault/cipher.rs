//! The keys of a vault, one type for each purpose, and what they seal.

use classvault::Result;
pub(super) use classvault_cipher::TAG_BYTES;
use classvault_cipher::{ZERO_NONCE, open, seal};
use hkdf::Hkdf;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::keys::{PackingSecret, Secret, fill_random};

/// HKDF-SHA256 with no salt, whose info is the concatenation of `info`.
pub(super) fn derive(secret: &[u8], info: &[&[u8]]) -> Secret {
    expand(&Hkdf::new(None, secret), info)
}

fn expand(extracted: &Hkdf<Sha256>, info: &[&[u8]]) -> Secret {
    let mut key = Secret::default();
    extracted
        .expand_multi_info(info, &mut *key)
        .expect("HKDF can give 32 bytes");
    key
}

/// An AES-256-GCM key that only ever seals one plaintext, which is why its nonce can be zero.
pub(super) struct SealingKey(pub(super) Secret);

impl SealingKey {
    pub(super) fn seal(&self, bytes: Vec<u8>) -> Vec<u8> {
        seal(&self.0, ZERO_NONCE, bytes)
    }

    pub(super) fn open(&self, bytes: Vec<u8>) -> Option<Vec<u8>> {
        open(&self.0, ZERO_NONCE, bytes)
    }
}

/// The random key of one vault, which its reader slots wrap. It is wiped when dropped.
pub struct IndexKey(pub(super) Secret);

impl IndexKey {
    /// Takes what a slot held, which must be 32 bytes.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        Some(Self(Secret::new(bytes.try_into().ok()?)))
    }

    pub(super) fn generate() -> Result<Self> {
        let mut key = Secret::default();
        fill_random(&mut *key)?;
        Ok(Self(key))
    }

    /// The signed value that ties all readers to one key: GCM alone lets a ciphertext open under two.
    pub(super) fn commitment(&self) -> [u8; 32] {
        *derive(&*self.0, &[b"classvault/1 commitment"])
    }

    pub(super) fn sealing_key(&self) -> SealingKey {
        SealingKey(derive(&*self.0, &[b"classvault/1 index"]))
    }
}

/// A secret that stays the same in all releases of one vault by one publisher.
struct PublisherSecret(Secret);

impl PublisherSecret {
    fn derive(secret: &PackingSecret, label: &[u8], vault_name: &str) -> Self {
        let extracted = Hkdf::from_prk(secret.expose()).expect("it is as long as a digest");
        Self(expand(&extracted, &[label, b"\0", vault_name.as_bytes()]))
    }

    fn mac(&self, message: &[u8]) -> Secret {
        let mac = Hmac::<Sha256>::new_from_slice(&*self.0).expect("HMAC takes a key of any length");
        Secret::new(mac.chain_update(message).finalize().into_bytes().into())
    }
}

/// Gives each chunk its key.
pub(super) struct ChunkSecret(PublisherSecret);

impl ChunkSecret {
    pub(super) fn derive(secret: &PackingSecret, vault_name: &str) -> Self {
        Self(PublisherSecret::derive(
            secret,
            b"classvault/1 chunk keys",
            vault_name,
        ))
    }

    /// Seals a compressed chunk under a key made from exactly those bytes. Two plaintexts then
    /// never share a key, and an unchanged chunk keeps its ciphertext in the next release.
    pub(super) fn seal(&self, compressed: Vec<u8>) -> (SealingKey, Vec<u8>) {
        let key = SealingKey(self.0.mac(&compressed));
        let sealed = key.seal(compressed);
        (key, sealed)
    }
}

/// Decides where chunks end, without letting their sizes confirm a guess at the names.
pub(super) struct BoundarySecret(PublisherSecret);

impl BoundarySecret {
    pub(super) fn derive(secret: &PackingSecret, vault_name: &str) -> Self {
        Self(PublisherSecret::derive(
            secret,
            b"classvault/1 boundaries",
            vault_name,
        ))
    }

    /// For a vault that is not encrypted, and so has no names to hide.
    pub(super) fn public() -> Self {
        Self(PublisherSecret(Secret::default()))
    }

    pub(super) fn hash(&self, path: &str) -> u32 {
        let mac = self.0.mac(path.as_bytes());
        u32::from_be_bytes([mac[0], mac[1], mac[2], mac[3]])
    }
}
