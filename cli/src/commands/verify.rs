use std::ffi::OsString;

use classvault::security::{Signers, Trust, TrustRequest};
use classvault::text::{Printable, redacted};
use classvault::{Result, Root, Url};
use classvault_providers::jar;
use classvault_providers::open::{Artifact, Opener};
use classvault_providers::vault::Vault;
use pollster::block_on;

use crate::options::{Access, opener};
use crate::output::{counted, print, progress};

/// Check every byte against its signature
#[derive(clap::Args)]
pub struct Verify {
    /// Paths or URLs of vaults, JARs and directories
    #[arg(required_unless_present = "config")]
    location: Vec<OsString>,

    #[command(flatten)]
    access: Access,
}

impl Verify {
    pub fn run(self) -> Result<()> {
        let config = self.access.config_for(&self.location)?;
        // What is not vouched for must never be called verified.
        let opener = Opener {
            allow_unsigned: false,
            ..opener(&config)?
        };
        for location in config.required_locations()? {
            let verdict = block_on(Self::verify(&opener, &location))?;
            print(Printable(&format!(
                "{}: verified: {verdict}",
                redacted(&location)
            )))?;
        }
        Ok(())
    }

    async fn verify(opener: &Opener, location: &Url) -> Result<String> {
        let (release, store) = match opener.fetch_to_verify(location).await? {
            Artifact::Vault(release, store) => (*release, store),
            Artifact::Jar(file) => {
                return verify_roots(&opener.rules().jar(file).await?, &opener.trust).await;
            }
            _ => {
                let roots = opener.rules().directory(location).await?;
                return verify_roots(&roots, &opener.trust).await;
            }
        };
        let bar = progress("verifying", release.signed_header().vault_size());
        let header = release.header();
        let verdict = format!(
            "{}, serial {}, signed by {}",
            header.name,
            header.serial,
            release.signer().certificate()
        );
        if header.is_encrypted() && !opener.keys.has_secret() {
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
