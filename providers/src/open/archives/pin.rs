//! `#sha256=…` at the end of a URL.

use std::ops::Range;
use std::sync::Arc;

use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result, Url, async_trait};
use sha2::{Digest, Sha256};

use crate::directory::PIECE_BYTES;
use crate::jar::expected::tampered;
use crate::transport::{ReadAt, check_range};

/// A few compressed classes, so that checking a read costs little more than the read.
const BLOCK_BYTES: u64 = 8 << 10;

/// The SHA-256 that a location demands.
pub struct DigestPin([u8; 32]);

impl DigestPin {
    /// Any other fragment is refused, since it is most likely a mistyped pin.
    pub fn of(location: &Url) -> Result<Option<Self>> {
        let Some(fragment) = location.fragment() else {
            return Ok(None);
        };
        let mut digest = [0; 32];
        let lower = fragment.to_ascii_lowercase();
        match lower.strip_prefix("sha256=") {
            Some(digits) if hex::decode_to_slice(digits, &mut digest).is_ok() => {
                Ok(Some(Self(digest)))
            }
            _ => Err(Error::new(
                ErrorKind::Usage,
                redacted(location),
                "what follows its # is not a pin",
                "write #sha256= and 64 hexadecimal digits",
            )),
        }
    }

    /// Compares the pin with the SHA-256 of the file at `location`.
    pub fn check(&self, location: &Url, found: &[u8]) -> Result<()> {
        if found == self.0 {
            return Ok(());
        }
        let [found, pinned] = [found, &self.0].map(hex::encode);
        let cause = format!("its SHA-256 is {found}, but the pin is {pinned}");
        Err(tampered(redacted(location), cause))
    }

    /// Checks a whole file now, and each later read against what was seen then.
    pub async fn hold(&self, file: Arc<dyn ReadAt>) -> Result<Arc<dyn ReadAt>> {
        let (mut whole, mut blocks) = (Sha256::new(), Vec::new());
        for start in (0..file.size()).step_by(PIECE_BYTES as usize) {
            let piece = file
                .read_at(start..file.size().min(start + PIECE_BYTES))
                .await?;
            whole.update(&piece);
            blocks.extend(block_digests(&piece));
        }
        self.check(file.location(), &whole.finalize())?;
        Ok(Arc::new(Held { file, blocks }))
    }
}

fn block_digests(bytes: &[u8]) -> impl Iterator<Item = [u8; 32]> {
    let blocks = bytes.chunks(BLOCK_BYTES as usize);
    blocks.map(|block| Sha256::digest(block).into())
}

struct Held {
    file: Arc<dyn ReadAt>,
    blocks: Vec<[u8; 32]>,
}

#[async_trait]
impl ReadAt for Held {
    fn location(&self) -> &Url {
        self.file.location()
    }

    fn size(&self) -> u64 {
        self.file.size()
    }

    async fn read_at(&self, range: Range<u64>) -> Result<Bytes> {
        check_range(self, &range)?;
        let (first, end) = (range.start / BLOCK_BYTES, range.end.div_ceil(BLOCK_BYTES));
        let start = first * BLOCK_BYTES;
        let wider = start..self.size().min(end * BLOCK_BYTES);
        let bytes = self.file.read_at(wider).await?;
        if !block_digests(&bytes).eq(self.blocks[first as usize..end as usize].iter().copied()) {
            let cause = "has changed since it matched its pin";
            return Err(tampered(redacted(self.location()), cause));
        }
        Ok(bytes.slice((range.start - start) as usize..(range.end - start) as usize))
    }
}
