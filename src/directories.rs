//! The directories that a source has only because entries lie in them.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use bytes::Bytes;
use foldhash::HashSet;
use futures_util::{StreamExt, stream};
use url::Url;

use crate::name::{ancestors, directory_of};
use crate::{ClassSource, Content, ContentStream, Entry, Manifest, Result};

/// Which directories a source has on a class path. Those that are implied follow from its
/// [`paths`](ClassSource::paths). They are found as empty entries, and are not listed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Directories {
    /// Only those that it serves itself.
    Own,
    /// Also each that an entry lies in.
    Implied,
    /// Also the root, whose path is empty, as a folder on the class path has.
    ImpliedWithRoot,
}

/// The directories that these paths lie in, without their final slashes and without the root.
pub fn implied_directories<'a>(paths: impl IntoIterator<Item = &'a str>) -> HashSet<Box<str>> {
    let mut all = HashSet::<Box<str>>::default();
    for path in paths {
        // A directory that is already there came with its ancestors.
        ancestors(directory_of(path)).all(|it| !all.contains(it) && all.insert(it.into()));
    }
    all
}

/// The source with its implied [`Directories`], as a class path's `Root` has it.
pub fn with_directories(source: Arc<dyn ClassSource>) -> Arc<dyn ClassSource> {
    if source.directories() == Directories::Own || source.paths().is_none() {
        return source;
    }
    Arc::new(WithDirectories::new(source))
}

pub(crate) struct WithDirectories<S> {
    source: S,
    /// Gathered on first need, which most starts never have.
    implied: OnceLock<HashSet<Box<str>>>,
}

impl<S: Deref<Target: ClassSource>> WithDirectories<S> {
    pub(crate) fn new(source: S) -> Self {
        Self {
            source,
            implied: OnceLock::new(),
        }
    }

    fn implies(&self, path: &str) -> bool {
        let gather = || implied_directories(self.source.paths().into_iter().flatten());
        match (self.source.directories(), path.strip_suffix('/')) {
            (Directories::Own, _) => false,
            (_, Some(directory)) => self.implied.get_or_init(gather).contains(directory),
            (kind, None) => path.is_empty() && kind == Directories::ImpliedWithRoot,
        }
    }
}

#[async_trait]
impl<S: Deref<Target: ClassSource> + Send + Sync> ClassSource for WithDirectories<S> {
    fn location(&self) -> &Url {
        self.source.location()
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        let implied = || self.implies(path).then(|| Content::unsigned(Bytes::new()));
        Ok(self.source.read(path).await?.or_else(implied))
    }

    async fn stream(&self, path: &str) -> Result<Option<ContentStream>> {
        let implied = || self.implies(path).then(|| stream::empty().boxed());
        Ok(self.source.stream(path).await?.or_else(implied))
    }

    async fn stream_from(&self, path: &str, position: u64) -> Result<Option<(u64, ContentStream)>> {
        let implied = || self.implies(path).then(|| (0, stream::empty().boxed()));
        Ok(self
            .source
            .stream_from(path, position)
            .await?
            .or_else(implied))
    }

    async fn entry(&self, path: &str) -> Result<Option<Entry>> {
        let implied = || self.implies(path).then(|| Entry::directory(path));
        Ok(self.source.entry(path).await?.or_else(implied))
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        self.source.entries().await
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        self.source.paths()
    }

    fn directories(&self) -> Directories {
        Directories::Own
    }

    async fn manifest(&self) -> Result<Option<Arc<Manifest>>> {
        self.source.manifest().await
    }
}
