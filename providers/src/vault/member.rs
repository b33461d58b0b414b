//! One JAR or directory of a vault, as a class source.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use classvault::limits::MAX_WHOLE_ENTRY_BYTES;
use classvault::security::Attestor;
use classvault::text::redacted;
use classvault::{
    Bytes, ClassSource, ContentStream, Directories, Entry, Error, ErrorKind, Manifest, Result, Url,
    async_trait,
};
use foldhash::fast::RandomState;
use futures_util::{StreamExt, TryStreamExt, stream};
use hashbrown::HashTable;
use hashbrown::hash_table::Entry::{Occupied, Vacant};

use super::chunk_cache::Purpose;
use super::index::{ListedEntry, ListedMember};
use super::plaintext::Plaintext;
use super::wire::Malformed;
use crate::location;

pub(super) struct Member {
    content: Arc<Plaintext>,
    position: usize,
    location: Url,
    attestor: Attestor,
    /// Positions in the listing, by the hash of their path.
    by_path: HashTable<u32>,
    hasher: RandomState,
    manifest: OnceLock<Result<Arc<Manifest>>>,
}

impl Member {
    pub(super) fn new(
        content: Arc<Plaintext>,
        position: usize,
        attestor: Attestor,
    ) -> Result<Self> {
        let listed = &content.listing.members[position];
        let hasher = RandomState::default();
        let path = |position: &u32| listed.path(&listed.entries[*position as usize]);
        let hash = |position: &u32| hasher.hash_one(path(position));
        let mut by_path = HashTable::with_capacity(listed.entries.len());
        for new in 0..listed.entries.len() as u32 {
            match by_path.entry(hash(&new), |old| path(old) == path(&new), hash) {
                Vacant(vacancy) => vacancy.insert(new),
                Occupied(_) => {
                    return Err(
                        Malformed::Invalid("two entries have one path").in_vault(&content.location)
                    );
                }
            };
        }
        Ok(Self {
            location: location::inside(&content.location, &listed.name),
            content,
            position,
            attestor,
            by_path,
            hasher,
            manifest: OnceLock::new(),
        })
    }

    fn listed(&self) -> &ListedMember {
        &self.content.listing.members[self.position]
    }

    fn find(&self, path: &str) -> Option<&ListedEntry> {
        let listed = self.listed();
        let entry = |position: &u32| &listed.entries[*position as usize];
        let found = self.by_path.find(self.hasher.hash_one(path), |position| {
            listed.path(entry(position)) == path
        });
        found.map(entry)
    }

    /// The range of the content that a path names.
    fn range(&self, path: &str) -> Option<Range<u64>> {
        self.find(path).map(ListedEntry::range)
    }

    fn pieces(&self, path: &str, range: Range<u64>) -> ContentStream {
        let purpose = Purpose::of(path);
        let pieces = stream::try_unfold(
            (self.content.clone(), range),
            move |(content, range)| async move {
                if range.is_empty() {
                    return Ok(None);
                }
                let piece = content.piece(range.clone(), purpose).await?;
                let rest = range.start + piece.len() as u64..range.end;
                Ok(Some((piece, (content, rest))))
            },
        );
        pieces.boxed()
    }

    async fn whole(&self, path: &str, range: Range<u64>) -> Result<Bytes> {
        let size = range.end - range.start;
        if size == 0 {
            return Ok(Bytes::new());
        }
        if size > MAX_WHOLE_ENTRY_BYTES {
            let cause = format!(
                "{path} has {size} bytes, and at most {MAX_WHOLE_ENTRY_BYTES} are read whole"
            );
            return Err(Error::new(
                ErrorKind::OverLimit,
                redacted(&self.location),
                cause,
                "read it as a stream",
            ));
        }
        let first = self.content.piece(range.clone(), Purpose::of(path)).await?;
        if first.len() as u64 == size {
            return Ok(first);
        }
        let mut whole = Vec::with_capacity(size as usize);
        whole.extend_from_slice(&first);
        let mut rest = self.pieces(path, range.start + first.len() as u64..range.end);
        while let Some(piece) = rest.try_next().await? {
            whole.extend_from_slice(&piece);
        }
        Ok(whole.into())
    }
}

impl ListedMember {
    fn describe(&self, entry: &ListedEntry) -> Entry {
        Entry {
            path: self.path(entry).to_owned(),
            size: entry.size,
            modified: entry.modified(),
        }
    }

    pub(super) fn describe_all(&self) -> Vec<Entry> {
        self.entries
            .iter()
            .map(|entry| self.describe(entry))
            .collect()
    }
}

#[async_trait]
impl ClassSource for Member {
    fn location(&self) -> &Url {
        &self.location
    }

    async fn read(&self, path: &str) -> Result<Option<classvault::Content>> {
        let Some(range) = self.range(path) else {
            return Ok(None);
        };
        Ok(Some(self.attestor.attest(self.whole(path, range).await?)))
    }

    async fn stream(&self, path: &str) -> Result<Option<ContentStream>> {
        Ok(self.range(path).map(|range| self.pieces(path, range)))
    }

    async fn stream_from(&self, path: &str, position: u64) -> Result<Option<(u64, ContentStream)>> {
        Ok(self.range(path).map(|range| {
            let start = position.min(range.end - range.start);
            (start, self.pieces(path, range.start + start..range.end))
        }))
    }

    async fn entry(&self, path: &str) -> Result<Option<Entry>> {
        Ok(self.find(path).map(|entry| self.listed().describe(entry)))
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        Ok(self.listed().describe_all())
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        let listed = self.listed();
        Some(Box::new(
            listed.entries.iter().map(|entry| listed.path(entry)),
        ))
    }

    /// The application's root is the first member, and those that were directories.
    fn directories(&self) -> Directories {
        if self.position == 0 || self.listed().manifest.is_empty() {
            Directories::ImpliedWithRoot
        } else {
            Directories::Implied
        }
    }

    async fn manifest(&self) -> Result<Option<Arc<Manifest>>> {
        let bytes = &self.listed().manifest;
        let parse = || {
            Manifest::parse(bytes.clone())
                .map(Arc::new)
                .map_err(|error| error.within(redacted(&self.location)))
        };
        (!bytes.is_empty())
            .then(|| self.manifest.get_or_init(parse).clone())
            .transpose()
    }
}
