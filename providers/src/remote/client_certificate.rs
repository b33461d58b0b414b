//! What a client shows to HTTPS servers that ask who it is.

use std::path::Path;

use classvault::security::{FileKind, pem_blocks, wrong_file};
use classvault::{Error, ErrorKind, Result};
use zeroize::Zeroizing;

use crate::keys::{pem_block, read, to_pem};

const CERTIFICATE: &str = "CERTIFICATE";
const KEY_LABELS: [&str; 3] = ["PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY"];

/// A TLS client certificate with its private key.
#[derive(Clone)]
pub struct ClientCertificate(pub(super) reqwest::Identity);

impl ClientCertificate {
    /// Reads a PEM certificate chain and its unencrypted PEM key, which may be in the same file.
    pub fn read(chain: &Path, key: Option<&Path>) -> Result<Self> {
        let bytes = read(chain)?;
        let certificates = pem_blocks(&bytes, CERTIFICATE);
        if certificates.is_empty() {
            let remedy = "--client-cert needs a certificate in PEM form";
            return Err(wrong_file(chain.display(), &bytes, remedy));
        }
        let key = match key {
            Some(path) => {
                let remedy = "--client-key needs the certificate's unencrypted PEM key";
                private_key(path, &read(path)?, remedy)?
            }
            None => {
                let remedy = "add its unencrypted PEM key, or give that with --client-key";
                private_key(chain, &bytes, remedy)?
            }
        };
        // Written afresh, since reqwest would take either part from either file.
        let certificates = certificates.iter().map(|der| to_pem(CERTIFICATE, der));
        let certificates: Vec<_> = certificates.collect();
        let parts = certificates.iter().chain([&key]).map(|it| it.as_bytes());
        let pem = Zeroizing::new(Vec::from_iter(parts).concat());
        let identity = reqwest::Identity::from_pem(&pem).map(Self);
        identity.map_err(|error| {
            Error::new(ErrorKind::Usage, chain.display(), error, "export it again")
        })
    }
}

/// A file's private key alone, as PEM.
fn private_key(path: &Path, bytes: &[u8], remedy: &str) -> Result<Zeroizing<String>> {
    let labelled = |label| Some(to_pem(label, &pem_block(bytes, label)?));
    let key = KEY_LABELS.into_iter().find_map(labelled);
    key.filter(|_| FileKind::of(bytes) != FileKind::ReaderKey)
        .ok_or_else(|| wrong_file(path.display(), bytes, remedy))
}
