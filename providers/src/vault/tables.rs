//! The entry tables of a large vault, which lie in chunks of their own. The index is new in every
//! release, and with the tables in it, it would be most of what an update downloads.

use bytes::BufMut;
use classvault::limits::vault::{MAX_CHUNKS, MAX_INDEX_BYTES};

use super::Extension;
use super::wire::{self, Parsed};

/// With fewer entries, the whole index is no larger than a chunk.
pub(super) const MIN_ENTRIES_FOR_TABLE_CHUNKS: usize = 2_000;

/// The first chunks of a vault, which hold its entry tables and are no part of its content.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct TableChunks {
    /// It is 0 if the tables are in the listing.
    pub(super) count: usize,
    /// Their bytes in all, uncompressed.
    pub(super) size: usize,
}

impl TableChunks {
    /// Removes their description from a header's extensions.
    pub(super) fn take_from(extensions: &mut Vec<Extension>) -> Parsed<Self> {
        let is_own = |it: &mut Extension| it.kind == Extension::TABLE_CHUNKS;
        let Some(extension) = extensions.extract_if(.., is_own).next() else {
            return Ok(Self::default());
        };
        let input = &mut &extension.body[..];
        let count = wire::count(input, MAX_CHUNKS, "chunks")?;
        let size = wire::count(input, MAX_INDEX_BYTES, "bytes of index")?;
        wire::ensure(
            count > 0 && input.is_empty(),
            "its table chunks are wrongly described",
        )?;
        Ok(Self { count, size })
    }

    pub(super) fn to_extension(self) -> Option<Extension> {
        let mut body = Vec::new();
        body.put_u32(self.count as u32);
        body.put_u32(self.size as u32);
        (self.count > 0).then(|| Extension {
            kind: Extension::TABLE_CHUNKS,
            critical: true,
            body: body.into(),
        })
    }
}

/// The bytes of a listing, as they are read or written.
pub(super) struct ListingBytes<T> {
    pub(super) listing: T,
    pub(super) tables: Option<T>,
}

impl<T> ListingBytes<T> {
    /// Where the fields go that are the same in each release of an unchanged member.
    pub(super) fn table(&mut self) -> &mut T {
        self.tables.as_mut().unwrap_or(&mut self.listing)
    }
}
