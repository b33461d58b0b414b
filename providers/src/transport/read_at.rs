//! Positional reads, so that one parser serves a container wherever it lies.

use std::ops::Range;

use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result, Url, async_trait};

/// A file of known size that is read by range. It moves bytes and decides nothing.
#[async_trait]
pub trait ReadAt: Send + Sync {
    /// Where the file is.
    fn location(&self) -> &Url;

    /// The size in bytes.
    fn size(&self) -> u64;

    /// Reads exactly this range. A range past the end is [damage](ErrorKind::Damaged), since only
    /// a container's own records ask for one.
    async fn read_at(&self, range: Range<u64>) -> Result<Bytes>;
}

/// Refuses a range that is not within `file`, before anything is allocated for it.
pub fn check_range(file: &dyn ReadAt, range: &Range<u64>) -> Result<()> {
    if range.start <= range.end && range.end <= file.size() {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Damaged,
        redacted(file.location()),
        format_args!(
            "is cut short: it has {} bytes and needs {}",
            file.size(),
            range.end
        ),
        "copy or download it again",
    ))
}
