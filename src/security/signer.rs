use std::fmt;
use std::sync::Arc;

use super::{Certificate, KeyAlgorithm};

/// A certificate chain whose first key made a signature that was checked. Verification is the
/// only constructor. It says who signed; [`Trust`](super::Trust) says whether that is enough.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Signer {
    chain: Vec<Certificate>,
}

impl Signer {
    /// Checks `signature` over `message` with the first certificate's key, in the one scheme that
    /// [`KeyAlgorithm`] gives that key.
    pub fn verify(chain: Vec<Certificate>, message: &[u8], signature: &[u8]) -> Option<Self> {
        let leaf = chain.first()?;
        KeyAlgorithm::of(leaf)?
            .verifies(leaf, message, signature)
            .then_some(Self { chain })
    }

    /// The signer's own certificate.
    pub fn certificate(&self) -> &Certificate {
        &self.chain[0]
    }

    /// The chain, from the signer's own certificate upwards.
    pub fn chain(&self) -> &[Certificate] {
        &self.chain
    }
}

/// The signers of an entry; none if it is unsigned. Clones are cheap.
#[derive(Debug, Clone, Default)]
pub struct Signers(Arc<[Signer]>);

impl Signers {
    /// Every signer's chain, one after the other, as Java's `getCertificates` gives them.
    pub fn certificates(&self) -> impl Iterator<Item = &Certificate> {
        self.iter().flat_map(Signer::chain)
    }
}

impl std::ops::Deref for Signers {
    type Target = [Signer];

    fn deref(&self) -> &[Signer] {
        &self.0
    }
}

impl FromIterator<Signer> for Signers {
    fn from_iter<I: IntoIterator<Item = Signer>>(signers: I) -> Self {
        Self(signers.into_iter().collect())
    }
}

/// As in the JDK, signers are the same when their certificates are, in any order.
impl PartialEq for Signers {
    fn eq(&self, other: &Self) -> bool {
        let covers =
            |a: &Self, b: &Self| b.certificates().all(|c| a.certificates().any(|d| c == d));
        Arc::ptr_eq(&self.0, &other.0)
            || (self.certificates().count() == other.certificates().count()
                && covers(self, other)
                && covers(other, self))
    }
}

impl Eq for Signers {}

/// "unsigned", or "signed by" and the signers.
impl fmt::Display for Signers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self
            .iter()
            .map(|signer| signer.certificate().to_string())
            .collect();
        if names.is_empty() {
            f.write_str("unsigned")
        } else {
            write!(f, "signed by {}", names.join(" and "))
        }
    }
}
