//! What lies at a location.

use std::sync::Arc;

use classvault::{Error, ErrorKind, Result, Url};

use super::Opener;
use crate::location::local_path;
use crate::transport::{LocalFile, ReadAt};
use crate::vault::{BlockStore, FileStore, Front, PROLOGUE_BYTES, Release, is_vault};

/// A location's content, told by its first bytes. `V` is how far a vault has been checked.
pub enum Stored<V> {
    /// A vault, and where its blocks come from.
    Vault(Box<V>, Arc<dyn BlockStore>),
    /// Any other file, which should be a JAR.
    File(Arc<dyn ReadAt>),
    /// A directory.
    Directory,
}

impl Stored<Front> {
    pub(crate) fn verified(
        self,
        verify: impl FnOnce(Front) -> Result<Release>,
    ) -> Result<Stored<Release>> {
        Ok(match self {
            Self::Vault(front, store) => Stored::Vault(Box::new(verify(*front)?), store),
            Self::File(file) => Stored::File(file),
            Self::Directory => Stored::Directory,
        })
    }
}

impl Opener {
    /// Fetches a location for use. A remote vault comes through the cache and the rollback state.
    pub(super) async fn fetch(&self, location: &Url) -> Result<Stored<Release>> {
        self.look(location)
            .await?
            .verified(|front| front.verify(&self.trust))
    }

    /// Fetches a location as it is now, with nothing verified, and nothing cached or remembered.
    pub async fn look(&self, location: &Url) -> Result<Stored<Front>> {
        if location.path().ends_with('/') {
            return Ok(Stored::Directory);
        }
        let file: Arc<dyn ReadAt> = match local_path(location) {
            Some(path) if path.is_dir() => return Ok(Stored::Directory),
            Some(path) => {
                let file = std::fs::File::open(&path).map_err(|error| Error::io(&path, error))?;
                Arc::new(LocalFile::new(file, &path, location.clone())?)
            }
            None => {
                return Err(Error::new(
                    ErrorKind::Usage,
                    classvault::text::shown(location),
                    "is remote",
                    "download it",
                ));
            }
        };
        if !is_vault(
            &file
                .read_at(0..file.size().min(PROLOGUE_BYTES as u64))
                .await?,
        ) {
            return Ok(Stored::File(file));
        }
        Ok(Stored::Vault(
            Box::new(Front::read(&*file).await?),
            Arc::new(FileStore(file)),
        ))
    }
}
