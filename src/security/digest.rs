use std::fmt;

use aws_lc_rs::digest::{self, Algorithm};

/// A digest algorithm that JAR signatures use.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[expect(missing_docs, reason = "the variants are the algorithms' names")]
pub enum DigestAlgorithm {
    Sha1,
    Sha224,
    Sha256,
    Sha384,
    Sha512,
    Sha512_256,
    Sha3_256,
    Sha3_384,
    Sha3_512,
}

/// Each algorithm's object identifier, then the names that Java knows it by.
const NAMES: [(DigestAlgorithm, &[&str]); 9] = {
    use DigestAlgorithm::*;
    [
        (Sha256, &["2.16.840.1.101.3.4.2.1", "SHA-256", "SHA256"]),
        (Sha384, &["2.16.840.1.101.3.4.2.2", "SHA-384", "SHA384"]),
        (Sha512, &["2.16.840.1.101.3.4.2.3", "SHA-512", "SHA512"]),
        (Sha1, &["1.3.14.3.2.26", "SHA-1", "SHA1", "SHA"]),
        (Sha224, &["2.16.840.1.101.3.4.2.4", "SHA-224", "SHA224"]),
        (Sha512_256, &["2.16.840.1.101.3.4.2.6", "SHA-512/256"]),
        (Sha3_256, &["2.16.840.1.101.3.4.2.8", "SHA3-256"]),
        (Sha3_384, &["2.16.840.1.101.3.4.2.9", "SHA3-384"]),
        (Sha3_512, &["2.16.840.1.101.3.4.2.10", "SHA3-512"]),
    ]
};

impl DigestAlgorithm {
    /// The algorithm with this Java name, in any letter case, or this dotted object identifier.
    pub fn named(name: &str) -> Option<Self> {
        let has_name = |names: &[&str]| names.iter().any(|it| it.eq_ignore_ascii_case(name));
        let found = NAMES.iter().find(|(_, names)| has_name(names));
        found.map(|(algorithm, _)| *algorithm)
    }

    /// Whether a name or object identifier is MD2's or MD5's, which the JDK has disabled.
    pub fn is_disabled(name: &str) -> bool {
        let disabled = ["MD2", "MD5", "1.2.840.113549.2.2", "1.2.840.113549.2.5"];
        disabled.iter().any(|it| it.eq_ignore_ascii_case(name))
    }

    /// Starts a digest.
    pub fn hasher(self) -> Hasher {
        Hasher(digest::Context::new(self.implementation()))
    }

    /// The digest of `bytes`.
    pub fn of(self, bytes: &[u8]) -> impl AsRef<[u8]> + use<> {
        digest::digest(self.implementation(), bytes)
    }

    pub(super) fn implementation(self) -> &'static Algorithm {
        match self {
            Self::Sha1 => &digest::SHA1_FOR_LEGACY_USE_ONLY,
            Self::Sha224 => &digest::SHA224,
            Self::Sha256 => &digest::SHA256,
            Self::Sha384 => &digest::SHA384,
            Self::Sha512 => &digest::SHA512,
            Self::Sha512_256 => &digest::SHA512_256,
            Self::Sha3_256 => &digest::SHA3_256,
            Self::Sha3_384 => &digest::SHA3_384,
            Self::Sha3_512 => &digest::SHA3_512,
        }
    }
}

/// Its standard name in Java.
impl fmt::Display for DigestAlgorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut own = NAMES.iter().filter(|(algorithm, _)| algorithm == self);
        own.try_for_each(|(_, names)| f.write_str(names[1]))
    }
}

/// A digest in progress.
pub struct Hasher(digest::Context);

impl Hasher {
    /// Adds bytes.
    pub fn update(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    /// The digest.
    pub fn finish(self) -> impl AsRef<[u8]> {
        self.0.finish()
    }
}
