//! What lies at a location.

use std::sync::Arc;

use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Url};

use super::Opener;
use crate::location::{local_path, open_file};
use crate::remote::{Fetched, Freshness, is_http};
use crate::transport::{LocalFile, ReadAt};
use crate::vault::{BlockStore, FileStore, PROLOGUE_BYTES, Release, SignedHeader, is_vault};

/// A location's content, told by its first bytes. `V` is how far a vault has been checked.
pub enum Stored<V> {
    /// A vault, and where its blocks come from.
    Vault(Box<V>, Arc<dyn BlockStore>),
    /// Any other file, which should be a JAR.
    File(Arc<dyn ReadAt>),
    /// A directory.
    Directory,
}

impl Stored<SignedHeader> {
    pub(crate) fn verified(
        self,
        verify: impl FnOnce(SignedHeader) -> Result<Release>,
    ) -> Result<Stored<Release>> {
        Ok(match self {
            Self::Vault(signed_header, store) => {
                Stored::Vault(Box::new(verify(*signed_header)?), store)
            }
            Self::File(file) => Stored::File(file),
            Self::Directory => Stored::Directory,
        })
    }
}

impl Opener {
    /// Fetches a location for use. A remote one comes through the cache and the rollback state.
    pub async fn fetch(&self, location: &Url) -> Result<Stored<Release>> {
        Ok(self.poll(location).await?.0)
    }

    /// As [`fetch`](Self::fetch), and says whether it is a cached copy that no server confirmed.
    pub async fn poll(&self, location: &Url) -> Result<(Stored<Release>, Freshness)> {
        if !is_remote_file(location) {
            let stored = self
                .fetch_uncached(location)
                .await?
                .verified(|signed_header| signed_header.verify(&self.trust))?;
            return Ok((stored, Freshness::Current));
        }
        Ok(match self.remote.open(location, &self.trust).await? {
            (Fetched::Vault(release, store), freshness) => {
                (Stored::Vault(release, store), freshness)
            }
            (Fetched::File(file), freshness) => (Stored::File(file), freshness),
        })
    }

    /// Fetches a location as it is now, with nothing verified, and nothing cached or remembered.
    pub async fn fetch_uncached(&self, location: &Url) -> Result<Stored<SignedHeader>> {
        if is_remote_file(location) {
            return identify(self.remote.snapshot(location).await?).await;
        }
        match local_path(location) {
            _ if location.path().ends_with('/') => Ok(Stored::Directory),
            Some(path) if path.is_dir() => Ok(Stored::Directory),
            Some(path) => {
                let file = open_file(&path)?;
                identify(Arc::new(LocalFile::new(file, &path, location.clone())?)).await
            }
            None => Err(Error::new(
                ErrorKind::Usage,
                redacted(location),
                "is neither on this computer nor on a web server",
                "give a path, or an http or https URL",
            )),
        }
    }

    /// As [`fetch_uncached`](Self::fetch_uncached), but downloads only what is read.
    pub async fn fetch_lazily(&self, location: &Url) -> Result<Stored<SignedHeader>> {
        if is_remote_file(location) {
            return identify(self.remote.ranged(location).await?).await;
        }
        self.fetch_uncached(location).await
    }
}

fn is_remote_file(location: &Url) -> bool {
    is_http(location) && !location.path().ends_with('/')
}

async fn identify(file: Arc<dyn ReadAt>) -> Result<Stored<SignedHeader>> {
    let start = file
        .read_at(0..file.size().min(PROLOGUE_BYTES as u64))
        .await?;
    if !is_vault(&start) {
        return Ok(Stored::File(file));
    }
    let signed_header = SignedHeader::read(&*file).await?;
    Ok(Stored::Vault(
        Box::new(signed_header),
        Arc::new(FileStore(file)),
    ))
}
