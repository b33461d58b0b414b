//! What a client shows to HTTPS servers that ask who it is.

use std::path::Path;
use std::sync::Arc;

use classvault::security::{FileKind, pem_blocks, wrong_file};
use classvault::{Result, Setting};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use zeroize::Zeroizing;

use crate::keys::{pem_block, read};

const KEY_LABELS: [&str; 3] = ["PRIVATE KEY", "RSA PRIVATE KEY", "EC PRIVATE KEY"];

/// A TLS client certificate with its private key.
#[derive(Clone)]
pub struct ClientCertificate {
    pub(super) chain: Vec<CertificateDer<'static>>,
    pub(super) key: Arc<Zeroizing<PrivateKeyDer<'static>>>,
}

impl ClientCertificate {
    /// Reads a PEM certificate chain and its unencrypted PEM key, which may be in the same file.
    pub fn read(chain: &Path, key: Option<&Path>) -> Result<Self> {
        let bytes = read(chain)?;
        let certificates = pem_blocks(&bytes, "CERTIFICATE");
        if certificates.is_empty() {
            let error = wrong_file(chain.display(), &bytes, "give a certificate in PEM form");
            return Err(error.with_setting(Setting::ClientCert));
        }
        let key = match key {
            Some(path) => private_key(path, &read(path)?)?,
            None => private_key(chain, &bytes)?,
        };
        Ok(Self {
            chain: certificates.iter().map(|der| der.to_vec().into()).collect(),
            key: Arc::new(Zeroizing::new(key)),
        })
    }
}

fn private_key(path: &Path, bytes: &[u8]) -> Result<PrivateKeyDer<'static>> {
    let der = KEY_LABELS.into_iter().find_map(|it| pem_block(bytes, it));
    let der = der.filter(|_| FileKind::of(bytes) != FileKind::ReaderKey);
    let key = der.and_then(|der| Some(PrivateKeyDer::try_from(&der[..]).ok()?.clone_key()));
    key.ok_or_else(|| {
        let remedy = "give the certificate's unencrypted PEM key";
        wrong_file(path.display(), bytes, remedy).with_setting(Setting::ClientKey)
    })
}
