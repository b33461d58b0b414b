//! The interface that providers implement.

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use jiff::Timestamp;
use url::Url;

use crate::text::redacted;
use crate::{Directories, Error, ErrorKind, Manifest, Result};

/// An entry's bytes, in pieces. An item that is an error ends the stream.
pub type ContentStream = BoxStream<'static, Result<Bytes>>;

/// One JAR's or directory's worth of classes and resources.
///
/// Only [`location`](Self::location) and [`read`](Self::read) are required. Paths are relative and
/// use `/`, as in a JAR; a directory's path ends with `/`.
///
/// `Ok(None)` means that the source provably has no such entry, and lets the next source supply it.
/// Damage, a failed check and an outage are errors. [`contract`](crate::contract) tests the rules.
#[async_trait]
pub trait ClassSource: Send + Sync {
    /// Where the entries come from. It becomes their [`CodeSource`](crate::CodeSource)'s location.
    fn location(&self) -> &Url;

    /// Reads a whole entry, once it has passed every check that the source makes.
    async fn read(&self, path: &str) -> Result<Option<Content>>;

    /// Reads an entry in pieces. Override it where entries may not fit in memory.
    async fn stream(&self, path: &str) -> Result<Option<ContentStream>> {
        let content = self.read(path).await?;
        Ok(content.map(|content| stream::iter([Ok(content.bytes)]).boxed()))
    }

    /// Reads an entry from `position` or before, and says from where. Override it where skipping is
    /// cheaper than reading, so that Java can seek in a large entry.
    async fn stream_from(
        &self,
        path: &str,
        _position: u64,
    ) -> Result<Option<(u64, ContentStream)>> {
        Ok(self.stream(path).await?.map(|pieces| (0, pieces)))
    }

    /// Describes an entry. Override it where that is cheaper than reading.
    async fn entry(&self, path: &str) -> Result<Option<Entry>> {
        Ok(self.read(path).await?.map(|content| Entry {
            path: path.to_owned(),
            size: content.bytes.len() as u64,
            modified: None,
        }))
    }

    /// Lists the entries, each path once, in the source's own order. By default it describes each
    /// of its [`paths`](Self::paths) with [`entry`](Self::entry).
    async fn entries(&self) -> Result<Vec<Entry>> {
        let failure =
            |kind, cause: &str, remedy| Error::new(kind, redacted(self.location()), cause, remedy);
        let Some(paths) = self.paths().map(Vec::from_iter) else {
            let remedy = "use a directory, a JAR, a vault or a source that gives its paths";
            return Err(failure(ErrorKind::Usage, "cannot list its entries", remedy));
        };
        let mut entries = Vec::with_capacity(paths.len());
        for path in paths {
            let directory = || path.ends_with('/').then(|| Entry::directory(path));
            entries.push(self.entry(path).await?.or_else(directory).ok_or_else(|| {
                let cause = format!("lists {path}, but does not have it");
                failure(
                    ErrorKind::Damaged,
                    &cause,
                    "make its paths agree with its entries",
                )
            })?);
        }
        Ok(entries)
    }

    /// Every entry's path, if the set is known and never changes. With it, a class path asks this
    /// source only for paths in directories that it has, and it gets directories and a listing.
    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        None
    }

    /// Which directories it has besides those that it serves itself. The default suits a source
    /// that knows only files: package scanners need directories, so they follow from its paths.
    fn directories(&self) -> Directories {
        Directories::ImpliedWithRoot
    }

    /// The manifest that seals and describes this source's packages and may make it multi-release.
    /// As in the JDK, a directory has none.
    async fn manifest(&self) -> Result<Option<Arc<Manifest>>> {
        Ok(None)
    }
}

/// An entry's bytes, and who signed them. Only a `security::Attestor` can attach signers.
#[derive(Debug, Clone)]
pub struct Content {
    pub(crate) bytes: Bytes,
    #[cfg(feature = "loader")]
    pub(crate) signers: crate::security::Signers,
}

impl Content {
    /// Bytes that nobody vouches for.
    pub fn unsigned(bytes: impl Into<Bytes>) -> Self {
        Self {
            bytes: bytes.into(),
            #[cfg(feature = "loader")]
            signers: Default::default(),
        }
    }

    /// The bytes.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The bytes, without their signers.
    pub fn into_bytes(self) -> Bytes {
        self.bytes
    }
}

/// What a listing says of a file or directory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    /// The path, which for a directory ends with `/`.
    pub path: String,
    /// The size in bytes, uncompressed.
    pub size: u64,
    /// When it last changed, if the source records that.
    pub modified: Option<Modified>,
}

impl Entry {
    pub(crate) fn directory(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            size: 0,
            modified: None,
        }
    }

    /// Whether the entry is a directory.
    pub fn is_directory(&self) -> bool {
        self.path.is_empty() || self.path.ends_with('/')
    }
}

/// An entry's time, in the form that its source records.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Modified {
    /// An instant, as file systems and ZIP's extended timestamps give.
    At(Timestamp),
    /// A ZIP entry's MS-DOS time, which the JDK reads in the time zone of whoever runs it.
    Local(jiff::civil::DateTime),
}
