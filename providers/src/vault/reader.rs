//! Opening a vault, and decoding its content.

use std::ops::Range;
use std::sync::Arc;

use classvault::limits::vault::MAX_INDEX_BYTES;
use classvault::security::Trust;
use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result, Root, Setting, Url};
use zeroize::Zeroizing;

use super::chunk_cache::{BUSY_BYTES, ChunkCache};
use super::cipher::{IndexKey, SealingKey};
use super::index::Listing;
use super::member::Member;
use super::wire::{self, Malformed, Parsed};
use super::{Block, BlockStore, FileStore, Header, Release, SignedHeader};
use crate::keys::{Keyring, Secret};
use crate::transport::ReadAt;

/// With no profile, decoding more than this ahead would compete with the application for a core.
const UNPROFILED_AHEAD_BYTES: u64 = 32 << 20;

/// An open vault, whose members are class sources.
#[derive(Clone)]
pub struct Vault {
    release: Arc<Release>,
    content: Arc<Content>,
    roots: Vec<Root>,
}

/// What a vault's index says, for showing to people.
#[derive(Debug)]
pub struct Contents {
    /// The class that `run` starts.
    pub main_class: Option<String>,
    /// Each member's name and entries.
    pub members: Vec<(String, Vec<classvault::Entry>)>,
}

impl Vault {
    /// Verifies and opens a vault that is one file.
    pub async fn from_file(file: Arc<dyn ReadAt>, trust: &Trust, keys: &Keyring) -> Result<Self> {
        let release = SignedHeader::read(&*file).await?.verify(trust)?;
        Self::open(release, Arc::new(FileStore(file)), keys).await
    }

    /// Opens a verified release whose blocks are in `store`.
    pub async fn open(
        release: Release,
        store: Arc<dyn BlockStore>,
        keys: &Keyring,
    ) -> Result<Self> {
        let content = Arc::new(Content::open(release.signed_header(), store, keys).await?);
        let roots = content
            .listing
            .members
            .iter()
            .enumerate()
            .map(|(position, listed)| {
                let member = Member::new(content.clone(), position, release.attestor().clone())?;
                release.grant().check_source(&member)?;
                Ok(Root {
                    source: classvault::with_directories(Arc::new(member)),
                    name: listed.name.clone(),
                    grant: release.grant().clone(),
                    plain_file: false,
                })
            })
            .collect::<Result<_>>()?;
        Ok(Self {
            release: Arc::new(release),
            content,
            roots,
        })
    }

    /// Lists a vault whose signer need not be trusted. No entry can be read this way, and nobody
    /// is asked for a passphrase.
    pub async fn list(
        signed_header: &SignedHeader,
        store: Arc<dyn BlockStore>,
        keys: &Keyring,
    ) -> Result<Contents> {
        signed_header.signer()?;
        let keys = &keys.without_asking();
        let Listing {
            main_class,
            members,
            ..
        } = Content::open(signed_header, store, keys).await?.listing;
        let members = members
            .into_iter()
            .map(|member| (member.describe_all(), member.name));
        Ok(Contents {
            main_class,
            members: members.map(|(entries, name)| (name, entries)).collect(),
        })
    }

    /// The verified release.
    pub fn release(&self) -> &Release {
        &self.release
    }

    /// The class that `run` starts.
    pub fn main_class(&self) -> Option<&str> {
        self.content.listing.main_class.as_deref()
    }

    /// The members, in class path order.
    pub fn roots(&self) -> &[Root] {
        &self.roots
    }

    /// The paths in the start-up chunks, in order: the profile that it was packed with.
    pub fn profile(&self) -> Vec<String> {
        let mut placed = Vec::new();
        for member in &self.content.listing.members {
            let at_start = member
                .entries
                .iter()
                .filter(|entry| entry.size > 0 && entry.start < self.startup_size());
            placed.extend(at_start.map(|entry| (entry.start, member.path(entry))));
        }
        placed.sort_unstable();
        placed
            .into_iter()
            .map(|(_, path)| path.to_owned())
            .collect()
    }

    fn startup_size(&self) -> u64 {
        let chunks = self.release.header().startup_chunks;
        self.content.listing.chunk_ends[..chunks]
            .last()
            .copied()
            .unwrap_or(0)
    }

    /// The size of all entries, uncompressed.
    pub fn content_size(&self) -> u64 {
        self.content.listing.content_size()
    }

    /// Checks every block against its signed digest.
    pub async fn check_blocks(&self) -> Result<()> {
        self.release
            .check_blocks(&*self.content.store, |_| ())
            .await
    }

    /// Checks, decrypts and decompresses every chunk. `progress` gets the stored size of each.
    pub async fn check_content(&self, progress: impl Fn(u64)) -> Result<()> {
        for (chunk, block) in self.content.chunks.iter().enumerate() {
            self.content.decode(chunk).await?;
            progress(block.size());
        }
        Ok(())
    }

    /// Decodes the first chunks before they are asked for: the start-up ones, or in a vault that
    /// has none, the first 32 MiB. It downloads nothing itself. Run it on a spare thread.
    pub async fn decode_ahead(&self) {
        let Content {
            store,
            chunks,
            listing,
            ..
        } = &*self.content;
        let ends = &listing.chunk_ends;
        let wanted = match self.startup_size() {
            0 => UNPROFILED_AHEAD_BYTES,
            size => size,
        };
        let count = ends.partition_point(|end| *end <= wanted.min(BUSY_BYTES as u64));
        for (chunk, block) in chunks[..count].iter().enumerate() {
            // Whoever needs the chunk meets the same error, and can report it.
            if store.is_at_hand(block).await && self.content.chunk(chunk).await.is_err() {
                return;
            }
        }
    }
}

/// The plaintext of all chunks, decoded on demand.
pub(super) struct Content {
    pub(super) location: Url,
    pub(super) listing: Listing,
    store: Arc<dyn BlockStore>,
    chunks: Vec<Block>,
    /// One for each chunk; none if the vault is not encrypted.
    keys: Vec<SealingKey>,
    cache: ChunkCache,
}

impl Content {
    async fn open(
        signed_header: &SignedHeader,
        store: Arc<dyn BlockStore>,
        keyring: &Keyring,
    ) -> Result<Self> {
        let (header, location) = (signed_header.header(), signed_header.location());
        let key = header
            .is_encrypted()
            .then(|| unlock(header, keyring, location))
            .transpose()?;
        let key = key.map(|key| key.sealing_key());
        let index =
            Zeroizing::new(unseal(&*store, &header.blocks[0], key.as_ref(), location).await?);
        let (keys, listing) =
            parse_index(&index, header).map_err(|malformed| malformed.in_vault(location))?;
        let chunks = header.blocks[1..].to_vec();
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
    pub(super) async fn piece(&self, range: Range<u64>) -> Result<Bytes> {
        let chunk = self
            .listing
            .chunk_ends
            .partition_point(|end| *end <= range.start);
        let held = self.listing.chunk_range(chunk);
        // A chunk with only this entry in it is no use to the next reader, and a large entry's
        // would push out all the others.
        let bytes = if range.start > held.start || range.end < held.end {
            self.chunk(chunk).await?
        } else if let Some(bytes) = self.cache.get(chunk) {
            bytes
        } else {
            self.decode(chunk).await?
        };
        Ok(bytes.slice(
            (range.start - held.start) as usize..(range.end.min(held.end) - held.start) as usize,
        ))
    }

    async fn chunk(&self, chunk: usize) -> Result<Bytes> {
        self.cache.get_or(chunk, self.decode(chunk)).await
    }

    async fn decode(&self, chunk: usize) -> Result<Bytes> {
        let compressed = unseal(
            &*self.store,
            &self.chunks[chunk],
            self.keys.get(chunk),
            &self.location,
        )
        .await?;
        let held = self.listing.chunk_range(chunk);
        let plain = decompress(&compressed, (held.end - held.start) as usize);
        plain
            .map(Bytes::from)
            .map_err(|malformed| malformed.in_vault(&self.location))
    }
}

/// Finds the index key in the slot of one of the keyring's secrets.
fn unlock(header: &Header, keyring: &Keyring, location: &Url) -> Result<IndexKey> {
    let signer = &header.chain[0];
    let committed = |key: &IndexKey| key.commitment() == header.commitment;
    let refusal = |cause: &str, remedy| {
        Err(Error::new(
            ErrorKind::WrongKey,
            redacted(location),
            cause,
            remedy,
        ))
    };
    let slot_of = |reader| header.slots.iter().find(|slot| slot.reader() == reader);

    let mut given = Vec::new();
    for key in keyring.keys() {
        let id = key.public().id();
        if let Some(slot) = slot_of(Some(id)) {
            return match slot.open_with_key(key, signer).filter(committed) {
                Some(key) => Ok(key),
                None => refusal(
                    "its reader slot was not made by its signer",
                    "get the vault from its publisher",
                ),
            };
        }
        given.push(id.to_string());
    }
    match slot_of(None) {
        Some(slot) => match keyring.passphrase()? {
            Some(passphrase) => match slot
                .open_with_passphrase(&passphrase, signer)?
                .filter(committed)
            {
                Some(key) => Ok(key),
                None => refusal("the passphrase is wrong", "check it with the publisher"),
            },
            None => refusal("is encrypted with a passphrase", "give it")
                .map_err(|error| error.with_setting(Setting::PassphraseFile)),
        },
        None if given.is_empty() => refusal("is encrypted", "give a reader key")
            .map_err(|error| error.with_setting(Setting::Key)),
        None => refusal(
            &format!("was not packed for the reader key {}", given.join(" or ")),
            "give one of its readers' keys, or send the publisher your reader.pub",
        ),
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

fn parse_index(mut index: &[u8], header: &Header) -> Parsed<(Vec<SealingKey>, Listing)> {
    let chunks = header.blocks.len() - 1;
    let key_count = if header.is_encrypted() { chunks } else { 0 };
    let (keys, _) = wire::take(&mut index, key_count * 32)?.as_chunks();
    let keys = keys
        .iter()
        .map(|key| SealingKey(Secret::new(*key)))
        .collect();
    let size = wire::count(&mut index, MAX_INDEX_BYTES, "bytes of index")?;
    Ok((keys, Listing::parse(&decompress(index, size)?, chunks)?))
}

fn decompress(compressed: &[u8], size: usize) -> Parsed<Vec<u8>> {
    let plain = zstd::bulk::decompress(compressed, size)
        .ok()
        .filter(|plain| plain.len() == size);
    plain.ok_or(Malformed::Invalid(
        "a block does not decompress to its stated size",
    ))
}
