use std::ops::Range;

use classvault::{Bytes, Result, Url, async_trait};

use super::{ReadAt, check_range};

/// A file in memory.
pub struct MemoryFile {
    location: Url,
    bytes: Bytes,
}

impl MemoryFile {
    /// Wraps bytes that came from `location`.
    pub fn new(location: Url, bytes: impl Into<Bytes>) -> Self {
        Self {
            location,
            bytes: bytes.into(),
        }
    }
}

#[async_trait]
impl ReadAt for MemoryFile {
    fn location(&self) -> &Url {
        &self.location
    }

    fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    async fn read_at(&self, range: Range<u64>) -> Result<Bytes> {
        check_range(self, &range)?;
        Ok(self.bytes.slice(range.start as usize..range.end as usize))
    }
}
