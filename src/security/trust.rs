use std::path::Path;

use url::Url;

use super::{Certificate, Permissions, Signer};
use crate::text::shown;
use crate::{Error, ErrorKind, Result};

/// The signers whose code may run. It starts empty, and nothing is trusted on first use.
#[derive(Debug, Clone, Default)]
pub struct Trust {
    pins: Vec<Certificate>,
}

/// What a signer asks to supply.
#[derive(Debug, Clone, Copy)]
pub struct Claim<'a> {
    /// The location as the user gave it.
    pub location: &'a Url,
    /// The name and serial, if it is a vault.
    pub vault: Option<(&'a str, u64)>,
}

/// What an admitted source may do. By default it may supply any package, with no permissions.
#[derive(Debug, Clone, Default)]
pub struct Grant {
    permissions: Permissions,
}

impl Grant {
    /// Refuses a package (with dots) that the source may not supply.
    pub fn check_package(&self, _package: &str) -> Result<()> {
        Ok(())
    }

    /// The permissions of the source's protection domains.
    pub fn permissions(&self) -> &Permissions {
        &self.permissions
    }
}

impl Trust {
    /// Trusts what a file names: a certificate, a keytool truststore or a TOML policy.
    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        self.pins.extend(Certificate::read_all(path)?);
        Ok(())
    }

    /// Trusts a certificate's public key for anything, whatever the certificate's dates.
    pub fn pin(&mut self, certificate: Certificate) {
        self.pins.push(certificate);
    }

    /// Whether nobody is trusted.
    pub fn is_empty(&self) -> bool {
        self.pins.is_empty()
    }

    /// Decides whether `signer` may supply what it claims.
    pub fn admit(&self, signer: &Signer, claim: Claim<'_>) -> Result<Grant> {
        let leaf = signer.certificate();
        if self
            .pins
            .iter()
            .any(|pin| pin.public_key() == leaf.public_key())
        {
            return Ok(Grant::default());
        }
        Err(Error::new(
            ErrorKind::Untrusted,
            shown(claim.location),
            format_args!("is signed by {leaf}, who is not trusted"),
            "get the publisher's certificate from the publisher and pass it with --trust",
        ))
    }
}
