use std::fmt;
use std::sync::Arc;

use super::{Certificate, KeyAlgorithm};

/// The JDK's `jdk.jar.disabledAlgorithms` has "SHA1 denyAfter 2019-01-01".
const SHA1_DENIED_FROM: jiff::Timestamp = jiff::Timestamp::constant(1_546_300_800, 0);
/// The shortest RSA or DSA key that the JDK accepts in a JAR.
const JDK_MODULUS_BITS: u32 = 1024;
/// The shortest that can earn trust (NIST SP 800-131A).
const TRUSTED_MODULUS_BITS: u32 = 2048;

/// A certificate chain whose first key made a signature that was checked. Verification is the
/// only constructor. It says who signed; [`Trust`](super::Trust) says whether that is enough.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Signer {
    chain: Vec<Certificate>,
    strength: Strength,
    timestamp: Option<Arc<Timestamp>>,
}

/// What could make a right signature unconvincing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Strength {
    pub sha1: bool,
    pub modulus_bits: Option<u32>,
}

impl Strength {
    fn shortfall(self, allow_sha1: bool, least_bits: u32) -> Option<String> {
        match self.modulus_bits {
            Some(bits) if bits < least_bits => Some(format!("a key of {bits} bits")),
            _ => (self.sha1 && !allow_sha1).then(|| "SHA-1".into()),
        }
    }
}

/// An authority's signed statement of when a signature existed (RFC 3161). Anybody can act as an
/// authority, so the time counts for trust only if a policy names this one.
#[derive(Debug, PartialEq, Eq)]
pub struct Timestamp {
    time: jiff::Timestamp,
    pub(super) signer: Signer,
}

impl Timestamp {
    pub(super) fn verified(time: jiff::Timestamp, mut signer: Signer, sha1_imprint: bool) -> Self {
        signer.strength.sha1 |= sha1_imprint;
        Self { time, signer }
    }

    /// The time.
    pub fn time(&self) -> jiff::Timestamp {
        self.time
    }

    /// The authority's chain, from its own certificate upwards.
    pub fn chain(&self) -> &[Certificate] {
        self.signer.chain()
    }
}

impl Signer {
    /// Checks `signature` over `message` with the first certificate's key, in the one scheme that
    /// [`KeyAlgorithm`] gives that key.
    pub fn verify(chain: Vec<Certificate>, message: &[u8], signature: &[u8]) -> Option<Self> {
        let leaf = chain.first()?;
        KeyAlgorithm::of(leaf)?
            .verifies(leaf, message, signature)
            .then(|| Self::verified(chain, Strength::default()))
    }

    pub(super) fn verified(chain: Vec<Certificate>, strength: Strength) -> Self {
        Self {
            chain,
            strength,
            timestamp: None,
        }
    }

    pub(super) fn stamped(self, timestamp: Option<Timestamp>) -> Self {
        let timestamp = timestamp.map(Arc::new);
        Self { timestamp, ..self }
    }

    /// The signature's timestamp, if it has one.
    pub fn timestamp(&self) -> Option<&Timestamp> {
        self.timestamp.as_deref()
    }

    /// Whether the JDK lets this signer use SHA-1, which takes a timestamp from before 2019.
    pub fn may_use_sha1(&self) -> bool {
        self.timestamp()
            .is_some_and(|it| it.time < SHA1_DENIED_FROM)
    }

    /// What makes the JDK disregard the signature, in it or in its timestamp.
    pub(super) fn disabled_algorithm(&self) -> Option<String> {
        let mut both = std::iter::once(self).chain(self.timestamp().map(|it| &it.signer));
        both.find_map(|it| it.strength.shortfall(self.may_use_sha1(), JDK_MODULUS_BITS))
    }

    /// What keeps the signature from earning trust. No date excuses SHA-1 here.
    pub(super) fn weakness(&self) -> Option<String> {
        self.strength.shortfall(false, TRUSTED_MODULUS_BITS)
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
