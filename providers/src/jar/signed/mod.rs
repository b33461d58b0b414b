//! JAR signatures, as one layer over any source that has a manifest.

mod complete;
mod digests;
mod files;
mod signature;
mod signatures;

use std::sync::Arc;

use classvault::security::Signers;
use classvault::text::shown;
use classvault::{
    ClassSource, Content, ContentStream, Entry, Error, Manifest, Result, Url, async_trait,
};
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
    /// Whether an entry that nobody signed is refused.
    is_complete: bool,
}

impl Signed {
    /// Checks as the JDK does, from the first read on. An entry that was added later is served as
    /// unsigned, and so is everything under a weak or unreadable signature. A source without
    /// signature files comes back as it is.
    pub async fn as_the_jdk(source: Arc<dyn ClassSource>) -> Result<Arc<dyn ClassSource>> {
        Ok(match Self::new(&source, false).await? {
            Some(signed) => Arc::new(signed),
            None => source,
        })
    }

    /// Checks now that every signature is right and that no file was added or removed. It also
    /// gives the signers who each cover everything, for [`Trust`](classvault::security::Trust) to
    /// judge. `None` means that the source has no signature files.
    pub async fn throughout(source: Arc<dyn ClassSource>) -> Result<Option<(Self, Signers)>> {
        let Some(signed) = Self::new(&source, true).await? else {
            return Ok(None);
        };
        let covering = complete::check(signed.signatures().await?, &source.entries().await?);
        let covering = covering.map_err(|error| signed.within(error))?;
        Ok(Some((signed, covering)))
    }

    async fn new(source: &Arc<dyn ClassSource>, is_complete: bool) -> Result<Option<Self>> {
        let listed = files::list(&**source).await?;
        Ok((!listed.is_empty()).then(|| Self {
            source: source.clone(),
            listed,
            signatures: OnceCell::new(),
            is_complete,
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
    fn expect(&self, signatures: &Signatures, path: &str) -> Result<(Expected, Signers)> {
        match signatures.of_entry(path) {
            Ok(None) if self.is_complete && !path.ends_with('/') => Err(complete::added(path)),
            signed => signed.map(Option::unwrap_or_default),
        }
        .map_err(|error| self.within(error))
    }

    fn within(&self, error: Error) -> Error {
        error.within(shown(self.location()))
    }
}

#[async_trait]
impl ClassSource for Signed {
    fn location(&self) -> &Url {
        self.source.location()
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        let Some(content) = self.source.read(path).await? else {
            return Ok(None);
        };
        let signatures = self.signatures().await?;
        if let Some(held) = signatures.held(path) {
            return Ok(Some(held.clone()));
        }
        let (expected, signers) = self.expect(signatures, path)?;
        expected.check(&*self.source, path, content.bytes())?;
        Ok(Some(Content::signed(content.into_bytes(), signers)))
    }

    async fn stream(&self, path: &str) -> Result<Option<ContentStream>> {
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
        self.source.entry(path).await
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        self.source.entries().await
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        self.source.paths()
    }

    async fn manifest(&self) -> Result<Option<Arc<Manifest>>> {
        let signatures = self.signatures().await?;
        if signatures.valid.is_empty() {
            return self.source.manifest().await;
        }
        Ok(Some(signatures.manifest.clone()))
    }
}
