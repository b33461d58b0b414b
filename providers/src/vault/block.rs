//! The sealed index and the chunks, as stored.

use std::ops::Range;
use std::sync::Arc;

use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result, Url, async_trait};
use sha2::{Digest, Sha256};

use crate::transport::ReadAt;

/// Where a block lies in the vault, and what it must hash to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Block {
    pub(super) number: usize,
    pub(super) range: Range<u64>,
    pub(super) digest: [u8; 32],
}

/// A block's bytes that match its digest. Only [`Block::check`] makes one.
#[derive(Debug, Clone)]
pub struct Checked {
    digest: [u8; 32],
    bytes: Bytes,
}

impl Block {
    /// The position in the header's table: 0 for the index, and then the chunks.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The byte range in the vault.
    pub fn range(&self) -> Range<u64> {
        self.range.clone()
    }

    /// The length in bytes.
    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// The SHA-256 of its bytes.
    pub fn digest(&self) -> &[u8; 32] {
        &self.digest
    }

    /// Checks bytes that came from `location`.
    pub fn check(&self, bytes: Bytes, location: &Url) -> Result<Checked> {
        let digest: [u8; 32] = Sha256::digest(&bytes).into();
        if digest == self.digest {
            return Ok(Checked { digest, bytes });
        }
        let Range { start, end } = self.range;
        Err(Error::new(
            ErrorKind::BadSignature,
            redacted(location),
            format_args!(
                "bytes {start} to {end} changed after signing: they hash to {:.16}, not {:.16}",
                hex::encode(digest),
                hex::encode(self.digest)
            ),
            "copy or download it again",
        ))
    }
}

impl Checked {
    /// The bytes, still sealed.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The bytes, provided that the store gave the block that was asked for.
    pub(super) fn into_bytes_of(self, block: &Block) -> Option<Bytes> {
        (self.digest == block.digest).then_some(self.bytes)
    }
}

/// Where a vault's blocks come from: a file, or a cache in front of a server.
#[async_trait]
pub trait BlockStore: Send + Sync {
    /// Gets one block.
    async fn fetch(&self, block: &Block) -> Result<Checked>;

    /// Whether a block can be had at once, with no request.
    fn is_here(&self, _block: &Block) -> bool {
        true
    }

    /// Waits for a block without asking for it, and says whether it can then be had with no request.
    async fn is_at_hand(&self, _block: &Block) -> bool {
        true
    }
}

/// The blocks of a vault that is one file.
pub struct FileStore(pub Arc<dyn ReadAt>);

#[async_trait]
impl BlockStore for FileStore {
    async fn fetch(&self, block: &Block) -> Result<Checked> {
        block.check(self.0.read_at(block.range()).await?, self.0.location())
    }
}
