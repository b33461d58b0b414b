use aws_lc_rs::signature::{self, UnparsedPublicKey, VerificationAlgorithm};
use der::oid::ObjectIdentifier;
use der::oid::db::{rfc5912, rfc8410};

use super::Certificate;

/// The kinds of key that can sign a vault. Each has exactly one signature scheme, so that a file
/// cannot choose how it is checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeyAlgorithm {
    /// Ed25519 (RFC 8032).
    Ed25519,
    /// ECDSA on P-256 with SHA-256, as `r || s`.
    P256,
    /// ECDSA on P-384 with SHA-384, as `r || s`.
    P384,
    /// ECDSA on P-521 with SHA-512, as `r || s`.
    P521,
    /// RSASSA-PKCS1-v1_5 with SHA-256, for keys of 2,048 to 8,192 bits.
    Rsa,
}

impl KeyAlgorithm {
    /// The algorithm of a certificate's key, if it is one of these.
    pub fn of(certificate: &Certificate) -> Option<Self> {
        let algorithm = &certificate.key_info().algorithm;
        match algorithm.oid {
            rfc8410::ID_ED_25519 => Some(Self::Ed25519),
            rfc5912::RSA_ENCRYPTION => Some(Self::Rsa),
            rfc5912::ID_EC_PUBLIC_KEY => match algorithm
                .parameters
                .as_ref()?
                .decode_as::<ObjectIdentifier>()
                .ok()?
            {
                rfc5912::SECP_256_R_1 => Some(Self::P256),
                rfc5912::SECP_384_R_1 => Some(Self::P384),
                rfc5912::SECP_521_R_1 => Some(Self::P521),
                _ => None,
            },
            _ => None,
        }
    }

    pub(super) fn verifies(
        self,
        certificate: &Certificate,
        message: &[u8],
        signature: &[u8],
    ) -> bool {
        let scheme: &dyn VerificationAlgorithm = match self {
            Self::Ed25519 => &signature::ED25519,
            Self::P256 => &signature::ECDSA_P256_SHA256_FIXED,
            Self::P384 => &signature::ECDSA_P384_SHA384_FIXED,
            Self::P521 => &signature::ECDSA_P521_SHA512_FIXED,
            Self::Rsa => &signature::RSA_PKCS1_2048_8192_SHA256,
        };
        UnparsedPublicKey::new(scheme, certificate.raw_key())
            .verify(message, signature)
            .is_ok()
    }
}

/// RSASSA-PSS with SHA-256, MGF1 and a 32-byte salt.
pub(super) fn verifies_pss(certificate: &Certificate, message: &[u8], signature: &[u8]) -> bool {
    UnparsedPublicKey::new(&signature::RSA_PSS_2048_8192_SHA256, certificate.raw_key())
        .verify(message, signature)
        .is_ok()
}
