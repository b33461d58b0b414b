use std::collections::BTreeMap;
use std::sync::Arc;

use classvault::{ClassSource, Content, ContentStream, Entry, Manifest, Result, Url, async_trait};

/// Some of a source's entries, under other paths.
pub(crate) struct Renamed {
    source: Arc<dyn ClassSource>,
    location: Url,
    manifest: Option<Arc<Manifest>>,
    /// The source's entries, by their new paths.
    entries: BTreeMap<String, Entry>,
}

impl Renamed {
    pub(crate) fn new(
        source: Arc<dyn ClassSource>,
        location: Url,
        manifest: Option<Arc<Manifest>>,
        entries: Vec<(String, Entry)>,
    ) -> Self {
        Self {
            source,
            location,
            manifest,
            entries: entries.into_iter().collect(),
        }
    }
}

fn describe((path, original): (&String, &Entry)) -> Entry {
    Entry {
        path: path.clone(),
        ..*original
    }
}

#[async_trait]
impl ClassSource for Renamed {
    fn location(&self) -> &Url {
        &self.location
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        match self.entries.get(path) {
            Some(original) => self.source.read(&original.path).await,
            None => Ok(None),
        }
    }

    async fn stream(&self, path: &str) -> Result<Option<ContentStream>> {
        match self.entries.get(path) {
            Some(original) => self.source.stream(&original.path).await,
            None => Ok(None),
        }
    }

    async fn entry(&self, path: &str) -> Result<Option<Entry>> {
        Ok(self.entries.get_key_value(path).map(describe))
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        Ok(self.entries.iter().map(describe).collect())
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        Some(Box::new(self.entries.keys().map(String::as_str)))
    }

    async fn manifest(&self) -> Result<Option<Arc<Manifest>>> {
        Ok(self.manifest.clone())
    }
}
