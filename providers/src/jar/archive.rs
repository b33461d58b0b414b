use std::sync::Arc;

use classvault::limits::MAX_WHOLE_ENTRY_BYTES;
use classvault::text::redacted;
use classvault::{
    ClassSource, Content, ContentStream, Directories, Entry, Error, MANIFEST_PATH, Manifest,
    Result, Url, async_trait,
};
use futures_util::{StreamExt, stream};
use tokio::sync::OnceCell;

use super::data::Data;
use super::index::{Index, Record};
use super::{Signed, central_directory};
use crate::directory::{PIECE_BYTES, too_large};
use crate::location::without_secrets;
use crate::transport::ReadAt;

/// A JAR or other ZIP archive. It ignores signatures, so all its entries are unsigned.
pub struct Jar {
    file: Arc<dyn ReadAt>,
    location: Url,
    index: Index,
    manifest: OnceCell<Arc<Manifest>>,
}

impl Jar {
    /// Reads the list of entries. Their data is read on demand.
    pub async fn open(file: Arc<dyn ReadAt>) -> Result<Self> {
        Ok(Self {
            index: central_directory::read(&*file).await?,
            location: without_secrets(file.location()),
            manifest: OnceCell::new(),
            file,
        })
    }

    /// This JAR with its signatures checked [as the JDK does](Signed::as_the_jdk).
    pub async fn checked(self) -> Result<Arc<dyn ClassSource>> {
        let jar = Arc::new(self);
        // The JDK takes a JAR with two manifests for unsigned, and merged JARs rely on that.
        let is_merged = jar
            .duplicates()
            .any(|it| it.eq_ignore_ascii_case(MANIFEST_PATH));
        if is_merged {
            return Ok(jar);
        }
        Signed::as_the_jdk(jar).await
    }

    /// The paths that several entries have. The last entry of each is the one served.
    pub fn duplicates(&self) -> impl Iterator<Item = &str> {
        self.index.duplicates()
    }

    /// The paths of the files that have an execute bit.
    pub fn executables(&self) -> impl Iterator<Item = &str> {
        let marked = self.index.iter().filter(|(_, record)| record.executable);
        marked.map(|(path, _)| path)
    }

    fn data<'a>(&'a self, path: &'a str) -> Option<Data<'a>> {
        Some(Data {
            file: &self.file,
            path,
            record: self.index.get(path)?,
        })
    }

    async fn whole(&self, data: &Data<'_>) -> Result<classvault::Bytes> {
        if data.record.size.max(data.record.compressed_size) > MAX_WHOLE_ENTRY_BYTES {
            return Err(too_large(data.path).within(redacted(&self.location)));
        }
        data.whole().await
    }
}

fn describe((path, record): (&str, &Record)) -> Entry {
    Entry {
        path: path.to_owned(),
        size: record.size,
        modified: record.modified(),
    }
}

#[async_trait]
impl ClassSource for Jar {
    fn location(&self) -> &Url {
        &self.location
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        let Some(data) = self.data(path) else {
            return Ok(None);
        };
        Ok(Some(Content::unsigned(self.whole(&data).await?)))
    }

    async fn stream(&self, path: &str) -> Result<Option<ContentStream>> {
        Ok(match self.data(path) {
            Some(data) if data.record.size <= PIECE_BYTES => {
                Some(stream::iter([Ok(self.whole(&data).await?)]).boxed())
            }
            Some(data) => Some(data.pieces().await?),
            None => None,
        })
    }

    async fn entry(&self, path: &str) -> Result<Option<Entry>> {
        Ok(self.index.get(path).map(|record| describe((path, record))))
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        Ok(self.index.iter().map(describe).collect())
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        Some(Box::new(self.index.iter().map(|(path, _)| path)))
    }

    /// `URLClassLoader` finds only the directories that a JAR has entries for.
    fn directories(&self) -> Directories {
        Directories::Own
    }

    async fn manifest(&self) -> Result<Option<Arc<Manifest>>> {
        let Some(data) = self.index.manifest().and_then(|path| self.data(path)) else {
            return Ok(None);
        };
        let manifest = self.manifest.get_or_try_init(|| async {
            let within = |error: Error| error.within(redacted(&self.location));
            Manifest::check_size(data.record.size).map_err(within)?;
            let manifest = Manifest::parse(self.whole(&data).await?).map_err(within)?;
            Result::<_>::Ok(Arc::new(manifest))
        });
        Ok(Some(manifest.await?.clone()))
    }
}
