//! A vault's index and chunks, decoded.

use std::ops::Range;
use std::sync::Arc;

use classvault::limits::vault::MAX_INDEX_BYTES;
use classvault::{Bytes, Result, Url};
use parking_lot::Mutex;
use zeroize::Zeroizing;
use zstd::bulk::Decompressor;

use super::chunk_cache::{ChunkCache, Purpose};
use super::cipher::SealingKey;
use super::index::Listing;
use super::tables::{ListingBytes, TableChunks};
use super::wire::{self, Malformed, Parsed};
use super::{Block, BlockStore, Extension, Header, IndexKey, SignedHeader};
use crate::keys::Secret;

/// The plaintext of all chunks, decoded on demand.
pub(super) struct Plaintext {
    pub(super) location: Url,
    pub(super) listing: Listing,
    pub(super) store: Arc<dyn BlockStore>,
    pub(super) chunks: Vec<Block>,
    /// One for each block after the index; none if the vault is not encrypted.
    keys: Vec<SealingKey>,
    cache: ChunkCache,
}

impl Plaintext {
    pub(super) async fn open(
        signed_header: &SignedHeader,
        store: Arc<dyn BlockStore>,
        key: Option<IndexKey>,
    ) -> Result<Self> {
        let (header, location) = (signed_header.header(), signed_header.location());
        let key = key.map(|key| key.sealing_key());
        let index =
            Zeroizing::new(unseal(&*store, &header.blocks[0], key.as_ref(), location).await?);
        let in_vault = |malformed: Malformed| malformed.in_vault(location);
        let mut index = &index[..];
        let keys = parse_keys(&mut index, header).map_err(in_vault)?;
        let mut tables = Vec::new();
        for block in &header.index_blocks()[1..] {
            tables.append(&mut unseal(&*store, block, keys.get(block.number - 1), location).await?);
        }
        let listing = parse_listing(index, &tables, header).map_err(in_vault)?;
        Extension::check_skippable(&listing.extensions, location)?;
        for member in &listing.members {
            Extension::check_skippable(&member.placement.extensions, location)?;
        }
        let chunks = header.blocks[header.index_blocks().len()..].to_vec();
        Ok(Self {
            location: location.clone(),
            listing,
            store,
            cache: ChunkCache::new(chunks.len()),
            chunks,
            keys,
        })
    }

    /// The start of a non-empty range of the content, as far as one chunk reaches.
    pub(super) async fn piece(&self, range: Range<u64>, purpose: Purpose) -> Result<Bytes> {
        let chunk = self
            .listing
            .chunk_ends
            .partition_point(|end| *end <= range.start);
        let held = self.listing.chunk_range(chunk);
        // A chunk with only this entry in it is no use to the next reader, and a large entry's
        // would push out all the others.
        let bytes = if range.start > held.start || range.end < held.end {
            self.chunk(chunk, purpose).await?
        } else if let Some(bytes) = self.cache.get(chunk) {
            bytes
        } else {
            self.decode(chunk, Vec::new()).await?
        };
        Ok(bytes.slice(
            (range.start - held.start) as usize..(range.end.min(held.end) - held.start) as usize,
        ))
    }

    /// The chunks that hold a range of the content.
    pub(super) fn chunks_of(&self, range: Range<u64>) -> Range<usize> {
        let holding = |position| {
            self.listing
                .chunk_ends
                .partition_point(|end| *end <= position)
        };
        match range.is_empty() {
            true => 0..0,
            false => holding(range.start)..holding(range.end - 1) + 1,
        }
    }

    /// In order.
    pub(super) fn chunks_with_classes(&self) -> Vec<usize> {
        let mut chunks = Vec::new();
        for member in &self.listing.members {
            for entry in &member.entries {
                if Purpose::of(member.path(entry)) == Purpose::Class {
                    chunks.extend(self.chunks_of(entry.range()));
                }
            }
        }
        chunks.sort_unstable();
        chunks.dedup();
        chunks
    }

    pub(super) async fn chunk(&self, chunk: usize, purpose: Purpose) -> Result<Bytes> {
        let decode = |buffer| self.decode(chunk, buffer);
        self.cache.get_or(chunk, purpose, decode).await
    }

    async fn decode(&self, chunk: usize, mut buffer: Vec<u8>) -> Result<Bytes> {
        self.decode_into(chunk, &mut buffer).await?;
        buffer.shrink_to_fit();
        Ok(buffer.into())
    }

    /// Leaves the chunk in `plain`, which can serve for the next one too.
    pub(super) async fn decode_into(&self, chunk: usize, plain: &mut Vec<u8>) -> Result<()> {
        let block = &self.chunks[chunk];
        let compressed = unseal(
            &*self.store,
            block,
            self.keys.get(block.number - 1),
            &self.location,
        )
        .await?;
        let held = self.listing.chunk_range(chunk);
        decompress_into(plain, &compressed, (held.end - held.start) as usize)
            .map_err(|malformed| malformed.in_vault(&self.location))
    }
}

/// Fetches a block and, once it has matched its digest, decrypts it.
async fn unseal(
    store: &dyn BlockStore,
    block: &Block,
    key: Option<&SealingKey>,
    location: &Url,
) -> Result<Vec<u8>> {
    let sealed = store
        .fetch(block)
        .await?
        .into_bytes_of(block)
        .map(Vec::from);
    let plain = match key {
        Some(key) => sealed.and_then(|sealed| key.open(sealed)),
        None => sealed,
    };
    plain.ok_or_else(|| Malformed::Invalid("a block does not open with its key").in_vault(location))
}

fn parse_keys(index: &mut &[u8], header: &Header) -> Parsed<Vec<SealingKey>> {
    let chunks = header.blocks.len() - 1;
    let key_count = if header.is_encrypted() { chunks } else { 0 };
    let (keys, _) = wire::take(index, key_count * 32)?.as_chunks();
    Ok(Vec::from_iter(
        keys.iter().map(|key| SealingKey(Secret::new(*key))),
    ))
}

/// `tables` is the table chunks, joined and still compressed.
fn parse_listing(mut index: &[u8], tables: &[u8], header: &Header) -> Parsed<Listing> {
    let TableChunks {
        count,
        size: tables_size,
    } = header.table_chunks;
    let size = wire::count(&mut index, MAX_INDEX_BYTES, "bytes of index")?;
    wire::at_most(size + tables_size, MAX_INDEX_BYTES, "bytes of index")?;
    let tables = (count > 0)
        .then(|| decompress(tables, tables_size))
        .transpose()?;
    let bytes = ListingBytes {
        listing: &decompress(index, size)?[..],
        tables: tables.as_deref(),
    };
    let listing = Listing::parse(bytes, header.format, header.blocks.len() - 1 - count)?;
    wire::ensure(
        header.affects_boot || !listing.affects_boot(),
        "its header hides that it has a say in how the JVM boots",
    )?;
    Ok(listing)
}

fn decompress(compressed: &[u8], size: usize) -> Parsed<Vec<u8>> {
    let mut plain = Vec::new();
    decompress_into(&mut plain, compressed, size).map(|()| plain)
}

fn decompress_into(plain: &mut Vec<u8>, compressed: &[u8], size: usize) -> Parsed<()> {
    // A new context asks the processor for its features, which is slow in a virtual machine.
    static SPARE: Mutex<Vec<Decompressor<'static>>> = Mutex::new(Vec::new());
    const MOST_SPARE: usize = 8;
    let spare = SPARE.lock().pop();
    let mut context = spare.unwrap_or_default();
    plain.clear();
    plain.reserve_exact(size);
    let found = context.decompress_to_buffer(compressed, plain);
    let mut spare = SPARE.lock();
    if spare.len() < MOST_SPARE {
        spare.push(context);
    }
    wire::ensure(
        found.is_ok_and(|found| found == size),
        "a block does not decompress to its stated size",
    )
}
