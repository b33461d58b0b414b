use std::sync::Arc;

use classvault::{Bytes, ClassSource, Entry, Result};
use libdeflater::Crc;

use super::cursors::Cursors;
use super::records::Storage;
use super::{in_jar_order, records};

/// An entry, or a whole source as an uncompressed JAR, that is read by position in bounded memory.
pub struct VirtualFile {
    size: u64,
    cursors: Cursors,
    content: Backing,
}

enum Backing {
    Entry(Entry),
    Jar(Layout),
}

struct Layout {
    entries: Vec<Placed>,
    directory_start: u64,
    /// Made on first need, since its CRCs take reading every entry.
    directory: Option<Bytes>,
}

struct Placed {
    entry: Entry,
    header_start: u64,
    data_start: u64,
    crc: Option<u32>,
}

impl VirtualFile {
    /// The entry with this path, if the source has it.
    pub async fn entry(source: Arc<dyn ClassSource>, path: &str) -> Result<Option<Self>> {
        Ok(source.entry(path).await?.map(|entry| Self {
            size: entry.size,
            cursors: Cursors::new(source),
            content: Backing::Entry(entry),
        }))
    }

    /// The source as a JAR. No entry is read yet.
    pub async fn jar(source: Arc<dyn ClassSource>) -> Result<Self> {
        let mut end = 0;
        let place = |entry: Entry| {
            let header_start = end;
            let data_start =
                header_start + records::local_header(&entry, Storage::default()).len() as u64;
            end = data_start + entry.size;
            Placed {
                entry,
                header_start,
                data_start,
                crc: None,
            }
        };
        let entries = in_jar_order(&*source).await?;
        let layout = Layout {
            entries: entries.into_iter().map(place).collect(),
            directory_start: end,
            directory: None,
        };
        Ok(Self {
            size: end + layout.directory_as_known().len() as u64,
            cursors: Cursors::new(source),
            content: Backing::Jar(layout),
        })
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// At least one of the bytes from `position` on, unless that is at or past the end.
    pub async fn piece(&mut self, position: u64) -> Result<Option<Bytes>> {
        if position >= self.size {
            return Ok(None);
        }
        Ok(Some(match &mut self.content {
            Backing::Entry(entry) => self.cursors.piece(entry, position).await?,
            Backing::Jar(layout) => layout.piece(&mut self.cursors, position).await?,
        }))
    }
}

impl Layout {
    async fn piece(&mut self, cursors: &mut Cursors, position: u64) -> Result<Bytes> {
        if let Some(within) = position.checked_sub(self.directory_start) {
            return Ok(self.directory(cursors).await?.slice(within as usize..));
        }
        let after = self
            .entries
            .partition_point(|it| it.header_start <= position);
        let placed = &mut self.entries[after - 1];
        if let Some(within) = position.checked_sub(placed.data_start) {
            return cursors.piece(&placed.entry, within).await;
        }
        let crc = placed.crc(cursors).await?;
        let header = Bytes::from(records::local_header(&placed.entry, Storage::plain(crc)));
        Ok(header.slice((position - placed.header_start) as usize..))
    }

    async fn directory(&mut self, cursors: &mut Cursors) -> Result<Bytes> {
        if let Some(directory) = &self.directory {
            return Ok(directory.clone());
        }
        for placed in &mut self.entries {
            placed.crc(cursors).await?;
        }
        let directory = self.directory_as_known().into();
        Ok(self.directory.insert(directory).clone())
    }

    fn directory_as_known(&self) -> Vec<u8> {
        let mut directory = Vec::new();
        for placed in &self.entries {
            let storage = Storage::plain(placed.crc.unwrap_or(0));
            records::put_directory_record(
                &mut directory,
                &placed.entry,
                storage,
                placed.header_start,
            );
        }
        let count = self.entries.len() as u64;
        records::put_end(&mut directory, count, self.directory_start);
        directory
    }
}

impl Placed {
    async fn crc(&mut self, cursors: &mut Cursors) -> Result<u32> {
        if let Some(crc) = self.crc {
            return Ok(crc);
        }
        let (mut crc, mut position) = (Crc::new(), 0);
        while position < self.entry.size {
            let piece = cursors.piece(&self.entry, position).await?;
            crc.update(&piece);
            position += piece.len() as u64;
        }
        Ok(*self.crc.insert(crc.sum()))
    }
}

#[cfg(test)]
mod tests {
    use classvault::Url;
    use pollster::block_on;

    use super::*;
    use crate::jar::Jar;
    use crate::memory::MemorySource;
    use crate::transport::MemoryFile;

    #[test]
    fn a_jar_with_too_many_entries_for_plain_zip_reads_back() {
        let location = Url::parse("memory:many").unwrap();
        let entries = (0..66_000).map(|number| (format!("é{number}"), format!("<{number}>")));
        let source = Arc::new(MemorySource::new(location.clone(), entries));
        let mut file = block_on(VirtualFile::jar(source)).unwrap();
        let mut bytes = Vec::new();
        while let Some(piece) = block_on(file.piece(bytes.len() as u64)).unwrap() {
            bytes.extend(piece);
        }
        assert_eq!(bytes.len() as u64, file.size());
        assert_eq!(
            bytes[4..6],
            [20, 0],
            "the version that the first entry needs"
        );

        let jar = block_on(Jar::open(Arc::new(MemoryFile::new(location, bytes)))).unwrap();
        assert_eq!(jar.paths().unwrap().count(), 66_000);
        let content = block_on(jar.read("é65999")).unwrap().unwrap();
        assert_eq!(content.bytes(), "<65999>");
    }
}
