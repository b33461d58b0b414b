//! JAR signatures, as one layer over any source that has a manifest.

mod complete;
mod digests;
mod files;
mod signature;
mod signatures;

use std::sync::Arc;

use classvault::security::{Attestor, Signers};
use classvault::text::redacted;
use classvault::{
    Bytes, ClassSource, Content, ContentStream, Directories, Entry, Error, Manifest, Result, Url,
    async_trait,
};
use foldhash::HashSet;
use futures_util::{StreamExt, stream};
use tokio::sync::OnceCell;

use super::expected::Expected;
use files::Role;
use signatures::Signatures;

/// A source whose entries are released only after they match the JAR signatures in it, and then
/// carry their signers.
pub struct Signed {
    source: Arc<dyn ClassSource>,
    listed: Vec<(Role, String)>,
    signatures: OnceCell<Signatures>,
    /// Present if an entry that nobody signed is refused. These are then its only directories.
    directories: Option<HashSet<Box<str>>>,
}

impl Signed {
    /// Checks as the JDK does, from the first read on. An entry that was added later is served as
    /// unsigned, and so is everything under a weak or unreadable signature. A source without
    /// signature files comes back as it is.
    pub async fn as_the_jdk(source: Arc<dyn ClassSource>) -> Result<Arc<dyn ClassSource>> {
        Ok(match Self::new(&source).await? {
            Some(signed) => Arc::new(signed),
            None => source,
        })
    }

    /// Checks now that every signature is right and that no file was added or removed. It also
    /// gives the signers who each cover everything, for [`Trust`](classvault::security::Trust) to
    /// judge. `None` means that the source has no signature files.
    pub async fn throughout(source: Arc<dyn ClassSource>) -> Result<Option<(Self, Signers)>> {
        let Some(mut signed) = Self::new(&source).await? else {
            return Ok(None);
        };
        let entries = source.entries().await?;
        let covering = complete::check(signed.signatures().await?, &entries);
        let covering = covering.map_err(|error| signed.within(error))?;
        signed.directories = Some(complete::directories(&entries));
        Ok(Some((signed, covering)))
    }

    async fn new(source: &Arc<dyn ClassSource>) -> Result<Option<Self>> {
        let listed = files::list(&**source).await?;
        Ok((!listed.is_empty()).then(|| Self {
            source: source.clone(),
            listed,
            signatures: OnceCell::new(),
            directories: None,
        }))
    }

    async fn signatures(&self) -> Result<&Signatures> {
        let verify = || async {
            let manifest = self.source.manifest().await?;
            let files = files::read(&*self.source, &self.listed).await?;
            Signatures::verify(manifest, &self.listed, files).map_err(|error| self.within(error))
        };
        self.signatures.get_or_try_init(verify).await
    }

    /// What an entry that exists must match, and its signers.
    fn expect(&self, signatures: &Signatures, path: &str) -> Result<(Expected, Attestor)> {
        match signatures.of_entry(path) {
            Ok(None) if self.directories.is_some() => Err(complete::added(path)),
            signed => signed.map(Option::unwrap_or_default),
        }
        .map_err(|error| self.within(error))
    }

    /// Whether `path` is a directory's, and the signed files decide whether that exists.
    fn decides_directory(&self, path: &str) -> bool {
        self.directories.is_some() && path.ends_with('/')
    }

    fn shows(&self, path: &str) -> bool {
        let asked = self.directories.as_ref().zip(path.strip_suffix('/'));
        asked.is_none_or(|(all, directory)| all.contains(directory))
    }

    fn within(&self, error: Error) -> Error {
        error.within(redacted(self.location()))
    }
}

#[async_trait]
impl ClassSource for Signed {
    fn location(&self) -> &Url {
        self.source.location()
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        if self.decides_directory(path) {
            return Ok(self
                .entry(path)
                .await?
                .map(|_| Content::unsigned(Bytes::new())));
        }
        if Role::of(path).is_some()
            && self.source.entry(path).await?.is_some()
            && let Some(held) = self.signatures().await?.held(path)
        {
            return Ok(Some(held.clone()));
        }
        let Some(content) = self.source.read(path).await? else {
            return Ok(None);
        };
        let (expected, attestor) = self.expect(self.signatures().await?, path)?;
        expected.check(&*self.source, path, content.bytes())?;
        Ok(Some(attestor.attest(content.into_bytes())))
    }

    async fn stream(&self, path: &str) -> Result<Option<ContentStream>> {
        if self.decides_directory(path) {
            return Ok(self.entry(path).await?.map(|_| stream::empty().boxed()));
        }
        if self.source.entry(path).await?.is_none() {
            return Ok(None);
        }
        let signatures = self.signatures().await?;
        if let Some(held) = signatures.held(path) {
            return Ok(Some(stream::iter([Ok(held.bytes().clone())]).boxed()));
        }
        let (expected, _) = self.expect(signatures, path)?;
        expected.stream(&*self.source, path).await
    }

    async fn entry(&self, path: &str) -> Result<Option<Entry>> {
        Ok(self.source.entry(path).await?.filter(|_| self.shows(path)))
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries = self.source.entries().await?;
        entries.retain(|entry| self.shows(&entry.path));
        Ok(entries)
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        Some(Box::new(self.source.paths()?.filter(|it| self.shows(it))))
    }

    fn directories(&self) -> Directories {
        match self.directories {
            Some(_) => Directories::Implied,
            None => self.source.directories(),
        }
    }

    async fn manifest(&self) -> Result<Option<Arc<Manifest>>> {
        let signatures = self.signatures().await?;
        if signatures.valid.is_empty() {
            return self.source.manifest().await;
        }
        Ok(Some(signatures.manifest.clone()))
    }
}
