//! A critical `certificatePolicies` extension, which webpki refuses.
//!
//! Under RFC 5280, 6.1, it cannot fail a path when any policy is acceptable and no certificate
//! requires one. So webpki reads a copy of each certificate in which it is not critical, while
//! signatures are checked over the original.

use der::Encode;
use der::oid::db::rfc5280::ID_CE_CERTIFICATE_POLICIES;
use memchr::memmem;
use rustls_pki_types::{
    AlgorithmIdentifier, CertificateDer, InvalidSignature, SignatureVerificationAlgorithm,
};

use super::Certificate;

/// The extension's identifier, and then a boolean that is true.
const CRITICAL: &[u8] = b"\x06\x03\x55\x1d\x20\x01\x01\xff";

/// A certificate for webpki to read. It has the original's length.
pub(super) fn readable_copy(certificate: &Certificate) -> CertificateDer<'static> {
    let mut copy = certificate.der().to_vec();
    let extensions = certificate.x509().tbs_certificate().extensions();
    let mut all = extensions.into_iter().flatten();
    let flag = all
        .find(|it| it.extn_id == ID_CE_CERTIFICATE_POLICIES && it.critical)
        .and_then(|extension| {
            let encoded = extension.to_der().ok()?;
            Some(memmem::find(&copy, &encoded)? + memmem::find(&encoded, CRITICAL)?)
        });
    if let Some(start) = flag {
        copy[start + CRITICAL.len() - 1] = 0;
    }
    copy.into()
}

/// An algorithm that is asked about part of a copy, and checks that part of its original.
#[derive(Debug)]
pub(super) struct OverOriginals<'a> {
    pub algorithm: &'a dyn SignatureVerificationAlgorithm,
    pub copies: &'a [CertificateDer<'a>],
    pub originals: &'a [Certificate],
}

impl SignatureVerificationAlgorithm for OverOriginals<'_> {
    fn verify_signature(
        &self,
        key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let mut pairs = self.copies.iter().zip(self.originals);
        let signed = pairs.find_map(|(copy, original)| {
            let start = memmem::find(copy, message)?;
            original.der().get(start..start + message.len())
        });
        self.algorithm
            .verify_signature(key, signed.ok_or(InvalidSignature)?, signature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.public_key_alg_id()
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.algorithm.signature_alg_id()
    }
}
