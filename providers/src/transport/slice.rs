use std::ops::Range;
use std::sync::Arc;

use classvault::{Bytes, Result, Url, async_trait};

use super::{ReadAt, check_range};

/// A part of another file, such as a JAR stored inside a JAR.
pub struct Slice {
    outer: Arc<dyn ReadAt>,
    range: Range<u64>,
    location: Url,
}

impl Slice {
    /// Presents `range` of `outer` as the file at `location`.
    pub fn new(outer: Arc<dyn ReadAt>, range: Range<u64>, location: Url) -> Result<Self> {
        check_range(&*outer, &range)?;
        Ok(Self {
            outer,
            range,
            location,
        })
    }
}

#[async_trait]
impl ReadAt for Slice {
    fn location(&self) -> &Url {
        &self.location
    }

    fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    async fn read_at(&self, range: Range<u64>) -> Result<Bytes> {
        check_range(self, &range)?;
        let base = self.range.start;
        self.outer
            .read_at(base + range.start..base + range.end)
            .await
    }
}
