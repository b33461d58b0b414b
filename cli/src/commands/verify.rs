use std::ffi::OsString;

use classvault::security::{Signers, Trust, TrustRequest};
use classvault::text::{Printable, redacted};
use classvault::{Error, ErrorKind, Result, Root, Url};
use classvault_providers::jar;
use classvault_providers::open::{Opener, Stored};
use classvault_providers::vault::Vault;
use pollster::block_on;

use crate::options::{Access, locations};
use crate::output::{counted, print, progress};

/// Check every byte against its signature
#[derive(clap::Args)]
pub struct Verify {
    /// Paths or URLs of vaults, JARs and directories
    #[arg(required = true)]
    location: Vec<OsString>,

    #[command(flatten)]
    access: Access,
}

impl Verify {
    pub fn run(self) -> Result<()> {
        let locations = locations(&self.location)?;
        let opener = self.access.opener_for(&locations)?;
        for location in locations {
            let verdict = block_on(self.verify(&opener, &location))?;
            print(Printable(&format!(
                "{}: verified: {verdict}",
                redacted(&location)
            )))?;
        }
        Ok(())
    }

    async fn verify(&self, opener: &Opener, location: &Url) -> Result<String> {
        let (signed_header, store) = match opener.fetch_uncached(location).await? {
            Stored::Vault(signed_header, store) => (signed_header, store),
            // Without either, a local JAR would be admitted as `java -jar` admits it.
            _ if opener.trust.is_empty() && location.fragment().is_none() => {
                return Err(Error::new(
                    ErrorKind::Untrusted,
                    redacted(location),
                    "has nothing to be verified against",
                    "pass its signer's certificate with --trust, or end its URL with #sha256=",
                ));
            }
            Stored::File(file) => {
                return verify_roots(&opener.rules().jar(file).await?, &opener.trust).await;
            }
            Stored::Directory => {
                let roots = opener.rules().directory(location).await?;
                return verify_roots(&roots, &opener.trust).await;
            }
        };
        let bar = progress("verifying", signed_header.vault_size());
        let release = signed_header.verify(&opener.trust)?;
        let header = release.header();
        let verdict = format!(
            "{}, serial {}, signed by {}",
            header.name,
            header.serial,
            release.signer().certificate()
        );
        if header.is_encrypted() && !self.access.has_secret() {
            release
                .check_blocks(&*store, |bytes| bar.inc(bytes))
                .await?;
            return Ok(verdict);
        }
        let vault = Vault::open(release, store, &opener.keys).await?;
        vault.check_content(|bytes| bar.inc(bytes)).await?;
        Ok(format!("{verdict}; every entry opens"))
    }
}

/// Reads all of a directory, or of a JAR and what its `Class-Path` names.
async fn verify_roots(roots: &[Root], trust: &Trust) -> Result<String> {
    let mut verdicts = Vec::new();
    for root in roots {
        let entries = root.source.entries().await?;
        let sizes = entries.iter().map(|entry| entry.size);
        let bar = progress("verifying", sizes.fold(0, u64::saturating_add));
        let signers = jar::verify(&*root.source, &entries, |bytes| bar.inc(bytes))?;
        // Anybody can add a signature, so only the trusted ones are worth naming.
        let request = TrustRequest {
            location: root.source.location(),
            vault: None,
        };
        let trusted = signers.iter().filter(|it| trust.admit(it, request).is_ok());
        let signers: Signers = trusted.cloned().collect();
        let files = entries.iter().filter(|entry| !entry.is_directory());
        let files = counted(files.count(), "file", "files");
        let verdict = if signers.is_empty() {
            format!("{files}, pinned")
        } else {
            format!("{files}, {signers}")
        };
        verdicts.push(match verdicts[..] {
            [] => verdict,
            _ => format!("{}: {verdict}", root.name),
        });
    }
    Ok(verdicts.join("; "))
}
