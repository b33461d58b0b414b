use std::fmt;
use std::path::Path;
use std::sync::Arc;

use der::{Decode, Encode};
use sha2::{Digest, Sha256};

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
        let blocks = pem::parse_many(&*bytes).unwrap_or_default();
        let mut found: Vec<_> = blocks
            .iter()
            .filter(|block| block.tag() == "CERTIFICATE")
            .map(pem::Pem::contents)
            .collect();
        if found.is_empty() {
            found.push(&bytes);
        }
        found
            .into_iter()
            .map(Self::from_der)
            .collect::<der::Result<_>>()
            .map_err(|_| {
                Error::new(
                    ErrorKind::Usage,
                    path.display(),
                    "is not an X.509 certificate",
                    "give a PEM or DER certificate",
                )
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
        write!(f, "{} (SHA-256 {:.16})", self.subject(), self.fingerprint())
    }
}

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
