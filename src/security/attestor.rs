use bytes::Bytes;

use super::signature::verifies_pss;
use super::signer::Strength;
use super::{Certificate, KeyAlgorithm, Signer, Signers, Timestamp};
use crate::Content;

/// The right to say that bytes are signed, which only the verification of a signature gives.
///
/// The [`Signers`] that a class or an entry shows cannot be turned into one. So a source that wraps
/// another can pass on signed [`Content`], but cannot move its signers to other bytes.
///
/// ```compile_fail
/// fn forge(signed: &classvault::Content) -> classvault::Content {
///     classvault::security::Attestor(signed.signers().clone()).attest("other".into())
/// }
/// ```
///
/// A signature covers digests, and following them to the bytes is left to whoever verified it. The
/// default has no signers.
#[derive(Debug, Clone, Default)]
pub struct Attestor(pub(super) Signers);

impl Attestor {
    /// Checks a signature as [`Signer::verify`] does. The result has that one signer.
    pub fn verify(chain: Vec<Certificate>, message: &[u8], signature: &[u8]) -> Option<Self> {
        let signer = Signer::verify(chain, message, signature)?;
        Some(Self(Signers::from_iter([signer])))
    }

    /// The same for a vault of format 1, in which an RSA key signs with PSS.
    pub fn verify_format_1(
        chain: Vec<Certificate>,
        message: &[u8],
        signature: &[u8],
    ) -> Option<Self> {
        if KeyAlgorithm::of(chain.first()?) != Some(KeyAlgorithm::Rsa) {
            return Self::verify(chain, message, signature);
        }
        let signer = verifies_pss(&chain[0], message, signature)
            .then(|| Signer::verified(chain, Strength::default()))?;
        Some(Self(Signers::from_iter([signer])))
    }

    /// As [`verify`](Self::verify). The signer has a timestamp if `token` is one for this signature.
    pub fn verify_stamped(
        chain: Vec<Certificate>,
        message: &[u8],
        signature: &[u8],
        token: Option<&[u8]>,
    ) -> Option<Self> {
        let signer = Signer::verify(chain, message, signature)?;
        let timestamp = token.and_then(|token| Timestamp::verify(token, signature).ok());
        Some(Self(Signers::from_iter([signer.stamped(timestamp)])))
    }

    /// Joins those of several signatures, with each signer once.
    pub fn union<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut signers = Vec::new();
        for signer in all.into_iter().flat_map(|it| &*it.0) {
            if !signers.contains(signer) {
                signers.push(signer.clone());
            }
        }
        Self(signers.into_iter().collect())
    }

    /// Who made the signatures.
    pub fn signers(&self) -> &Signers {
        &self.0
    }

    /// Attaches the signers to bytes that the caller has checked against what they signed.
    pub fn attest(&self, bytes: Bytes) -> Content {
        Content {
            bytes,
            signers: self.0.clone(),
        }
    }
}

impl Content {
    /// The signers; none for unsigned bytes.
    pub fn signers(&self) -> &Signers {
        &self.signers
    }
}
