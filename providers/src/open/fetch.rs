//! What lies at a location.

use std::sync::Arc;

use classvault::text::redacted;
use classvault::{ClassSource, Error, ErrorKind, Result, Setting, Url};

use super::Opener;
use crate::location::{local_path, open_file};
use crate::remote::{Freshness, Purpose, Uncached, Update};
use crate::transport::{LocalFile, ReadAt};
use crate::vault::{BlockStore, FileStore, PROLOGUE_BYTES, Release, SignedHeader, is_vault};

/// What a location holds, told by its first bytes. `V` is how far a vault has been checked.
pub enum Artifact<V = Release> {
    /// A vault, and where its blocks come from.
    Vault(Box<V>, Arc<dyn BlockStore>),
    /// Any other file. Nothing has vouched for it yet.
    Jar(Arc<dyn ReadAt>),
    /// A directory. Nothing has vouched for it yet.
    Directory,
    /// What a [`Scheme`](super::Scheme) supplies itself.
    Sources(Vec<Arc<dyn ClassSource>>),
}

impl Artifact<SignedHeader> {
    /// Has `verify` check a vault's header.
    pub fn verified(
        self,
        verify: impl FnOnce(SignedHeader) -> Result<Release>,
    ) -> Result<Artifact> {
        Ok(match self {
            Self::Vault(header, store) => Artifact::Vault(Box::new(verify(*header)?), store),
            Self::Jar(file) => Artifact::Jar(file),
            Self::Directory => Artifact::Directory,
            Self::Sources(sources) => Artifact::Sources(sources),
        })
    }
}

impl Opener {
    /// Fetches a location and gives it to `open`, which usually calls [`admit`](Self::admit).
    ///
    /// A remote release is recorded, and displaces the cached one, only if `open` succeeds.
    /// Otherwise `open` may be called again, with the cached release.
    pub async fn fetch<T, F: Future<Output = Result<T>>>(
        &self,
        location: &Url,
        purpose: Purpose,
        open: impl Fn(Artifact) -> F,
    ) -> Result<(T, Freshness)> {
        if !self.is_download(location)? {
            let artifact = self.fetch_uncached(location).await?;
            let verified = artifact.verified(|header| self.verify(header))?;
            let handed_over = match &verified {
                Artifact::Vault(it, _) if !it.lineage().handovers().is_empty() => Some(it.clone()),
                _ => None,
            };
            let opened = open(verified).await?;
            if let Some(release) = handed_over {
                self.remote.remember_signer(&release);
            }
            return Ok((opened, Freshness::Current));
        }
        let update = Update {
            remote: &self.remote,
            location,
            scheme: self.schemes.of(location),
            trust: &self.trust,
            purpose,
            absent: None,
            open,
        };
        update.run().await
    }

    /// Fetches a location as it is now, with nothing verified, and nothing cached or remembered.
    pub async fn fetch_uncached(&self, location: &Url) -> Result<Artifact<SignedHeader>> {
        self.fetch_directly(location, false).await
    }

    /// As [`fetch_uncached`](Self::fetch_uncached), but downloads only what is read.
    pub async fn fetch_lazily(&self, location: &Url) -> Result<Artifact<SignedHeader>> {
        self.fetch_directly(location, true).await
    }

    /// As [`fetch_uncached`](Self::fetch_uncached), for a caller who will call it verified. So even
    /// a local JAR needs a trusted signer or a pin.
    pub async fn fetch_to_verify(&self, location: &Url) -> Result<Artifact> {
        let refuse = |remedy| {
            let cause = "has nothing to be verified against";
            Error::new(ErrorKind::Untrusted, redacted(location), cause, remedy)
        };
        match self.fetch_uncached(location).await? {
            Artifact::Sources(_) => Err(refuse("give a vault, a JAR or a directory")),
            Artifact::Jar(_) | Artifact::Directory
                if self.trust.is_empty() && location.fragment().is_none() =>
            {
                let remedy = "trust its signer's certificate, or end its URL with #sha256=";
                Err(refuse(remedy).with_setting(Setting::Trust))
            }
            artifact => artifact.verified(|header| self.verify(header)),
        }
    }

    /// Checks a vault's signer against the trust and the hand-overs that were seen, and its expiry.
    pub fn verify(&self, signed_header: SignedHeader) -> Result<Release> {
        let release = signed_header.verify(&self.trust)?;
        self.remote.check_signer(&release)?;
        Ok(release)
    }

    async fn fetch_directly(
        &self,
        location: &Url,
        is_lazy: bool,
    ) -> Result<Artifact<SignedHeader>> {
        if self.is_download(location)? {
            let scheme = self.schemes.of(location).cloned();
            return match self.remote.uncached(location, scheme, is_lazy).await? {
                Uncached::File(file) => identify(file).await,
                Uncached::Sources(sources) => Ok(Artifact::Sources(sources)),
            };
        }
        if let Some(file) = self.files.iter().find(|file| file.location() == location) {
            return identify(file.clone()).await;
        }
        match local_path(location) {
            Some(path) if !location.path().ends_with('/') && !path.is_dir() => {
                let file = open_file(&path)?;
                identify(Arc::new(LocalFile::new(file, &path, location.clone())?)).await
            }
            _ => Ok(Artifact::Directory),
        }
    }

    /// Whether it is neither a local file nor a directory. An unknown scheme is an error.
    fn is_download(&self, location: &Url) -> Result<bool> {
        if self.schemes.of(location).is_some() {
            return Ok(true);
        }
        self.remote.has_transport(location)?;
        Ok(location.scheme() != "file" && !location.path().ends_with('/'))
    }
}

async fn identify(file: Arc<dyn ReadAt>) -> Result<Artifact<SignedHeader>> {
    let start = file
        .read_at(0..file.size().min(PROLOGUE_BYTES as u64))
        .await?;
    if !is_vault(&start) {
        return Ok(Artifact::Jar(file));
    }
    let header = SignedHeader::read(&*file).await?;
    Ok(Artifact::Vault(Box::new(header), Arc::new(FileStore(file))))
}
