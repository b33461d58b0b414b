use std::ffi::OsString;

use classvault::text::{Printable, shown};
use classvault::{Result, Url};
use classvault_providers::open::{Opener, Stored};
use classvault_providers::vault::Vault;
use pollster::block_on;

use crate::options::{Access, locations};
use crate::output::{print, progress};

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
        let opener = self.access.opener()?;
        for location in locations(&self.location)? {
            let verdict = block_on(self.verify(&opener, &location))?;
            print(Printable(&format!(
                "{}: verified: {verdict}",
                shown(&location)
            )))?;
        }
        Ok(())
    }

    async fn verify(&self, opener: &Opener, location: &Url) -> Result<String> {
        let Stored::Vault(front, store) = opener.look(location).await? else {
            return Err(classvault::Error::new(
                classvault::ErrorKind::Usage,
                shown(location),
                "is not a vault",
                "give a vault",
            ));
        };
        let bar = progress("verifying", front.vault_size());
        let release = front.verify(&opener.trust)?;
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
