//! TLS under roots that the user gives.

use std::sync::Arc;

use classvault::security::Certificate;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, ClientConfig, DigitallySignedStruct, Error, RootCertStore};

use super::ClientCertificate;

/// Trusts `roots`, or the system's if there are none.
pub fn config(
    roots: &[Certificate],
    identity: Option<&ClientCertificate>,
) -> Result<ClientConfig, Error> {
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let verifier: Arc<dyn ServerCertVerifier> = if roots.is_empty() {
        Arc::new(rustls_platform_verifier::Verifier::new(provider.clone())?)
    } else {
        let mut store = RootCertStore::empty();
        roots.iter().try_for_each(|it| store.add(it.der().into()))?;
        let chains = WebPkiServerVerifier::builder_with_provider(store.into(), provider.clone());
        Arc::new(GivenRoots {
            chains: chains
                .build()
                .map_err(|it| Error::General(it.to_string()))?,
            roots: roots.to_vec(),
        })
    };
    let builder = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(verifier);
    let mut config = match identity {
        Some(it) => builder.with_client_auth_cert(it.chain.clone(), it.key.clone_key())?,
        None => builder.with_no_client_auth(),
    };
    config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
    Ok(config)
}

/// A failed handshake, in an operator's words.
pub fn explain(error: &Error) -> String {
    match error {
        Error::InvalidCertificate(CertificateError::UnknownIssuer) => {
            "no trusted CA has issued the server's certificate".into()
        }
        _ if shows_a_ca(error) => "the server's certificate is self-signed and not trusted".into(),
        _ => error.to_string(),
    }
}

fn shows_a_ca(error: &Error) -> bool {
    matches!(error, Error::InvalidCertificate(CertificateError::Other(other))
        if matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity)))
}

/// Also lets a server show one of the roots itself, as `openssl req -x509` makes them. Whoever
/// holds a root's key could as well issue a certificate for any name.
#[derive(Debug)]
struct GivenRoots {
    chains: Arc<WebPkiServerVerifier>,
    roots: Vec<Certificate>,
}

impl ServerCertVerifier for GivenRoots {
    fn verify_server_cert(
        &self,
        shown: &CertificateDer<'_>,
        issuers: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let verdict = self
            .chains
            .verify_server_cert(shown, issuers, name, ocsp, now);
        match self.roots.iter().find(|root| root.der() == &**shown) {
            // webpki objects to a CA only after it has checked the dates.
            Some(root) if verdict.as_ref().is_err_and(shows_a_ca) => {
                let common_name = format!("CN={}", name.to_str());
                if !root.subject().split(',').any(|it| it.trim() == common_name) {
                    verify_server_name(&shown.try_into()?, name)?;
                }
                Ok(ServerCertVerified::assertion())
            }
            _ => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains
            .verify_tls12_signature(message, shown, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        shown: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains
            .verify_tls13_signature(message, shown, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<rustls::SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}
