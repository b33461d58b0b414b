//! Entries in memory.

use std::collections::BTreeMap;

use classvault::{Bytes, ClassSource, Content, Result, Url, async_trait};

/// A fixed set of unsigned entries, such as generated classes.
pub struct MemorySource {
    location: Url,
    entries: BTreeMap<String, Bytes>,
}

impl MemorySource {
    /// Serves these paths and bytes as coming from `location`.
    pub fn new<P: Into<String>, B: Into<Bytes>>(
        location: Url,
        entries: impl IntoIterator<Item = (P, B)>,
    ) -> Self {
        let entries = entries
            .into_iter()
            .map(|(path, bytes)| (path.into(), bytes.into()));
        Self {
            location,
            entries: entries.collect(),
        }
    }
}

#[async_trait]
impl ClassSource for MemorySource {
    fn location(&self) -> &Url {
        &self.location
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        Ok(self.entries.get(path).cloned().map(Content::unsigned))
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        Some(Box::new(self.entries.keys().map(String::as_str)))
    }
}
