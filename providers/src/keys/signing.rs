use std::fmt;
use std::path::Path;

use classvault::security::{Certificate, wrong_file};
use classvault::{Error, ErrorKind, Result, Setting};
use hkdf::Hkdf;
use sha2::Sha256;
use zeroize::Zeroizing;

use super::{Secret, fill_random, pem_block, read, to_pem};

const PEM_LABEL: &str = "CLASSVAULT PACKING SECRET";

pub(super) const USABLE_KINDS: &str =
    "use an Ed25519 key, an EC key on P-256, P-384 or P-521, or an RSA key of 2048 to 8192 bits";

/// A key that signs vaults. It may lie in a token or a key service, and never leave it.
pub trait SigningKey: Send + Sync {
    /// The key's certificate, followed by its issuers.
    fn chain(&self) -> &[Certificate];

    /// Signs a message of less than 4 KiB, in the scheme and encoding that
    /// [`KeyAlgorithm`](classvault::security::KeyAlgorithm) gives the certificate's key. It is called
    /// once for each vault, licence or hand-over, and the caller verifies the result.
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>>;

    /// The packing secret that follows from the key. One that cannot be exported has none.
    fn packing_secret(&self) -> Result<Option<PackingSecret>> {
        Ok(None)
    }
}

/// What a publisher's chunk keys come from. While it stays the same, a chunk that has not changed
/// keeps its bytes, and clients do not download it again. It is wiped when dropped.
#[derive(Clone)]
pub struct PackingSecret(Secret);

impl PackingSecret {
    /// Takes 32 bytes that nobody can guess.
    pub fn new(bytes: &[u8; 32]) -> Self {
        Self(Secret::new(*bytes))
    }

    /// Makes a new one.
    pub fn generate() -> Result<Self> {
        let mut secret = Secret::default();
        fill_random(&mut *secret)?;
        Ok(Self(secret))
    }

    /// Reads a file that `keygen` wrote.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = read(path)?;
        let block = pem_block(&bytes, PEM_LABEL);
        let secret = block.and_then(|block| Some(Self::new(block[..].try_into().ok()?)));
        secret.ok_or_else(|| {
            wrong_file(
                path.display(),
                &bytes,
                "give a packing.secret that keygen wrote",
            )
            .with_setting(Setting::PackingSecret)
        })
    }

    pub(super) fn to_pem(&self) -> Zeroizing<String> {
        to_pem(PEM_LABEL, &*self.0)
    }

    /// Derives it from a raw private key, which cannot be found from the result.
    pub fn from_raw_key(key: &[u8]) -> Self {
        Self(Secret::new(Hkdf::<Sha256>::extract(None, key).0.into()))
    }

    /// Its bytes, for keeping it when the signing key changes or moves into a token.
    pub fn expose(&self) -> &[u8; 32] {
        &self.0
    }
}

impl fmt::Debug for PackingSecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PackingSecret(…)")
    }
}

pub(crate) fn unusable_algorithm(origin: impl fmt::Display) -> Error {
    let cause = "has a kind of key that cannot sign vaults";
    Error::new(ErrorKind::Usage, origin, cause, USABLE_KINDS)
}
