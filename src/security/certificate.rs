use std::fmt;
use std::path::Path;
use std::sync::Arc;

use der::oid::ObjectIdentifier;
use der::{Decode, Encode};
use sha2::{Digest, Sha256};
use x509_cert::ext::pkix::{ExtendedKeyUsage, KeyUsage};
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use super::{pem_blocks, wrong_file};
use crate::limits::MAX_CREDENTIAL_FILE_BYTES;
use crate::text::read_small_file;
use crate::{Error, ErrorKind, Result};

/// An X.509 certificate, with the exact bytes that it was read from. Clones are cheap.
#[derive(Clone)]
pub struct Certificate(Arc<Parsed>);

struct Parsed {
    der: Vec<u8>,
    public_key: Vec<u8>,
    x509: x509_cert::Certificate,
}

impl Certificate {
    /// Parses one DER certificate.
    pub fn from_der(der: &[u8]) -> der::Result<Self> {
        let x509 = x509_cert::Certificate::from_der(der)?;
        Ok(Self(Arc::new(Parsed {
            der: der.to_vec(),
            public_key: x509.tbs_certificate().subject_public_key_info().to_der()?,
            x509,
        })))
    }

    /// Reads the certificates of a PEM or DER file, in order. There is at least one.
    pub fn read_all(path: &Path) -> Result<Vec<Self>> {
        let bytes = read_small_file(path, MAX_CREDENTIAL_FILE_BYTES)?;
        Self::parse_all(&bytes, path.display())
    }

    /// Parses the content of such a file. Errors name `origin`.
    pub fn parse_all(bytes: &[u8], origin: impl fmt::Display) -> Result<Vec<Self>> {
        let blocks = pem_blocks(bytes, "CERTIFICATE");
        if blocks.is_empty() {
            let remedy = "give an X.509 certificate in PEM or DER form";
            let only = Self::from_der(bytes).map_err(|_| wrong_file(origin, bytes, remedy))?;
            return Ok(vec![only]);
        }
        let parsed = blocks.iter().map(|der| Self::from_der(der));
        parsed.collect::<der::Result<_>>().map_err(|error| {
            let cause = format!("has a malformed certificate ({error})");
            Error::new(ErrorKind::Usage, origin, cause, "export it again")
        })
    }

    /// The DER encoding.
    pub fn der(&self) -> &[u8] {
        &self.0.der
    }

    /// The DER `SubjectPublicKeyInfo`.
    pub fn public_key(&self) -> &[u8] {
        &self.0.public_key
    }

    /// The parsed fields.
    pub fn x509(&self) -> &x509_cert::Certificate {
        &self.0.x509
    }

    /// The subject, as RFC 4514 writes it.
    pub fn subject(&self) -> String {
        self.x509().tbs_certificate().subject().to_string()
    }

    /// The SHA-256 of the DER encoding, in hexadecimal.
    pub fn fingerprint(&self) -> String {
        hex::encode(Sha256::digest(self.der()))
    }

    /// From when and until when it is valid.
    pub fn validity(&self) -> std::ops::RangeInclusive<jiff::Timestamp> {
        let validity = self.x509().tbs_certificate().validity();
        let [start, end] = [validity.not_before, validity.not_after].map(|time| {
            time.to_system_time()
                .try_into()
                .unwrap_or(jiff::Timestamp::MAX)
        });
        start..=end
    }

    /// Whether it names itself as its issuer, and so no CA.
    pub fn is_self_issued(&self) -> bool {
        self.names_as_issuer(self)
    }

    pub(super) fn key_info(&self) -> &SubjectPublicKeyInfoOwned {
        self.x509().tbs_certificate().subject_public_key_info()
    }

    /// The public key without its algorithm.
    pub(super) fn raw_key(&self) -> &[u8] {
        self.key_info().subject_public_key.raw_bytes()
    }

    /// Whether its issuer's name is the subject of `other`. That proves nothing.
    pub(super) fn names_as_issuer(&self, other: &Self) -> bool {
        self.x509().tbs_certificate().issuer() == other.x509().tbs_certificate().subject()
    }

    /// Its extended key usages.
    pub(super) fn purposes(&self) -> Vec<ObjectIdentifier> {
        match self.x509().tbs_certificate().get_extension() {
            Ok(Some((_, ExtendedKeyUsage(purposes)))) => purposes,
            _ => Vec::new(),
        }
    }

    /// Whether its key usage, if it has one, allows signing data.
    pub(super) fn may_sign(&self) -> bool {
        let usage = self.x509().tbs_certificate().get_extension::<KeyUsage>();
        usage.is_ok_and(|usage| {
            usage.is_none_or(|(_, usage)| usage.digital_signature() || usage.non_repudiation())
        })
    }
}

impl PartialEq for Certificate {
    fn eq(&self, other: &Self) -> bool {
        self.der() == other.der()
    }
}

impl Eq for Certificate {}

/// The subject and the start of the fingerprint, since anybody can claim a subject.
impl fmt::Display for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:.512} (SHA-256 {:.16})",
            self.subject(),
            self.fingerprint()
        )
    }
}

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
