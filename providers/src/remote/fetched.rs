//! Vaults and JARs for use, through the cache.

use std::sync::Arc;

use classvault::security::Trust;
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Url};

use super::Remote;
use super::failure::refused;
use super::opening::{Found, Opening};
use crate::transport::{MemoryFile, ReadAt};
use crate::vault::{BlockStore, Release};

/// What a URL holds.
pub enum Fetched {
    /// A verified release, and its blocks.
    Vault(Box<Release>, Arc<dyn BlockStore>),
    /// Any other file, whole. Nothing has vouched for it yet.
    File(Arc<dyn ReadAt>),
}

/// Whether the server had a say in what was opened.
#[derive(Debug, Clone)]
pub enum Freshness {
    /// The server sent it, or confirmed the cached copy.
    Current,
    /// It is the cached copy, because the network is not to be used.
    Offline,
    /// It is the cached copy, because of this outage.
    Unreachable(Error),
}

impl Remote {
    /// Opens a vault, under the trust, expiry and rollback rules, or else downloads a whole file.
    /// Each call asks the server again.
    pub async fn open(&self, url: &Url, trust: &Trust) -> Result<(Fetched, Freshness)> {
        let found = self.find(url, trust.clone(), false).await?;
        found.ok_or_else(|| refused(url, "is not on the server", "check the URL"))
    }

    /// Downloads a whole JAR, or revalidates the cached copy. 404 and 410 give `None`, and go on
    /// doing so offline.
    pub async fn file_if_present(&self, url: &Url) -> Result<Option<Arc<dyn ReadAt>>> {
        match self.find(url, Trust::default(), true).await {
            Ok(None) => Ok(None),
            Ok(Some((Fetched::File(file), _))) => Ok(Some(file)),
            Err(error) if error.kind() != ErrorKind::Untrusted => Err(error),
            // Only a vault is asked for a trusted signer here.
            _ => Err(Error::new(
                ErrorKind::Damaged,
                redacted(url),
                "is a vault, not a JAR",
                "give it as a location of its own",
            )),
        }
    }

    async fn find(
        &self,
        url: &Url,
        trust: Trust,
        is_optional: bool,
    ) -> Result<Option<(Fetched, Freshness)>> {
        let opening = self.run(url, |context, url| {
            Opening {
                context,
                url,
                trust,
                is_optional,
            }
            .run()
        });
        let (found, freshness) = opening.await?;
        let fetched = match found {
            Found::Absent => return Ok(None),
            Found::File(bytes) => Fetched::File(Arc::new(MemoryFile::new(url.clone(), bytes))),
            Found::Vault(vault) => {
                let (release, delivery) = *vault;
                Fetched::Vault(Box::new(release), delivery.into_store(self.clone()))
            }
        };
        Ok(Some((fetched, freshness)))
    }
}
