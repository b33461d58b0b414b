//! Finds and reads a ZIP archive's table of contents.

use std::io;
use std::ops::Range;

use classvault::limits::jar::{MAX_CENTRAL_DIRECTORY_BYTES, MAX_ENTRY_DEPTH};
use classvault::security::FileKind;
use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result};
use parking_lot::Mutex;
use rawzip::{MAX_CENTRAL_DIRECTORY_RECORD_SIZE, ReaderAt, ZipArchive, ZipLocator};

use super::index::Index;
use crate::directory::excess_depth;
use crate::transport::ReadAt;

/// The end record and the longest comment, which is as far back as the JDK looks.
const END_SEARCH_BYTES: u64 = 22 + 65_535;
/// Enough for the end records of an archive without a long comment.
const TAIL_BYTES: u64 = 4 << 10;
/// The fixed part of a local header.
pub(super) const LOCAL_HEADER_BYTES: u64 = 30;

/// The parts of a file fetched so far. rawzip reads synchronously, so a read outside them fails
/// and is noted; the caller fetches that range and lets rawzip start again.
struct PartialFile {
    size: u64,
    parts: Vec<(u64, Bytes)>,
    wanted: Mutex<Option<Range<u64>>>,
}

impl PartialFile {
    async fn fetch(&mut self, file: &dyn ReadAt, range: Range<u64>) -> Result<()> {
        let part = (range.start, file.read_at(range).await?);
        self.parts.insert(0, part);
        Ok(())
    }
}

impl ReaderAt for PartialFile {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        if offset >= self.size {
            return Ok(0);
        }
        let available = self.parts.iter().find_map(|(start, bytes)| {
            let rest = bytes.get(usize::try_from(offset.checked_sub(*start)?).ok()?..)?;
            (!rest.is_empty()).then_some(rest)
        });
        let Some(available) = available else {
            let end = self.size.min(offset + buffer.len() as u64);
            self.wanted.lock().get_or_insert(offset..end);
            return Err(io::ErrorKind::WouldBlock.into());
        };
        let count = available.len().min(buffer.len());
        buffer[..count].copy_from_slice(&available[..count]);
        Ok(count)
    }
}

/// Reads the index of `file`.
pub(super) async fn read(file: &dyn ReadAt) -> Result<Index> {
    let mut archive = locate(file).await?;
    let range = archive.directory_offset()..archive.eocd_offset();
    let length = range.end - range.start;
    if length > MAX_CENTRAL_DIRECTORY_BYTES {
        return Err(Error::new(
            ErrorKind::OverLimit,
            redacted(file.location()),
            format_args!(
                "its list of entries has {length} bytes, over the limit of {MAX_CENTRAL_DIRECTORY_BYTES}"
            ),
            "split it into several JARs",
        ));
    }
    archive.get_mut().fetch(file, range.clone()).await?;
    let index = index(&archive, range).map_err(|cause| damaged(file, cause))?;
    if index.iter().any(|(path, _)| excess_depth(path).is_some()) {
        return Err(Error::new(
            ErrorKind::OverLimit,
            redacted(file.location()),
            format_args!("has an entry more than {MAX_ENTRY_DEPTH} directories deep"),
            "build it without that entry",
        ));
    }
    Ok(index)
}

async fn locate(file: &dyn ReadAt) -> Result<ZipArchive<PartialFile>> {
    let size = file.size();
    let mut fetched = PartialFile {
        size,
        parts: Vec::new(),
        wanted: Mutex::new(Some(size.saturating_sub(TAIL_BYTES)..size)),
    };
    let locator = ZipLocator::new().max_search_space(END_SEARCH_BYTES);
    let mut buffer = vec![0; 4 * TAIL_BYTES as usize];
    loop {
        if let Some(range) = fetched.wanted.get_mut().take() {
            fetched.fetch(file, range).await?;
        }
        fetched = match locator.locate_in_reader(fetched, &mut buffer, size) {
            Ok(archive) if archive.get_ref().wanted.lock().is_none() => return Ok(archive),
            Ok(archive) => archive.into_inner(),
            Err((fetched, _)) if fetched.wanted.lock().is_some() => fetched,
            Err(_) => break,
        };
    }
    let start = file.read_at(0..size.min(END_SEARCH_BYTES)).await?;
    let cause = match FileKind::of(&start) {
        FileKind::Archive | FileKind::Empty | FileKind::OtherData | FileKind::OtherText => {
            "is not a JAR, or is cut short".into()
        }
        kind => format!("is not a JAR, but {kind}"),
    };
    Err(damaged(file, cause))
}

fn index(archive: &ZipArchive<PartialFile>, directory: Range<u64>) -> Result<Index, String> {
    let length = (directory.end - directory.start) as usize;
    let mut buffer = vec![0; length.min(MAX_CENTRAL_DIRECTORY_RECORD_SIZE)];
    let mut records = archive.entries(&mut buffer);
    let mut index = Index::with_room(archive.entries_hint(), length);
    // Entries that share their data would let a small file unpack without bound.
    let mut room = directory.start;
    while let Some(record) = records
        .next_entry()
        .map_err(|error| format!("its list of entries is damaged ({error})"))?
    {
        room = room
            .checked_sub(LOCAL_HEADER_BYTES)
            .and_then(|room| room.checked_sub(record.compressed_size_hint()))
            .ok_or("its entries overlap or are cut short")?;
        index.push(&record)?;
    }
    Ok(index)
}

fn damaged(file: &dyn ReadAt, cause: String) -> Error {
    Error::new(
        ErrorKind::Damaged,
        redacted(file.location()),
        cause,
        "check that it is the right file, and copy or download it again",
    )
}
