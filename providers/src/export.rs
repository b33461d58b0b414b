//! Any class source as a JAR.

mod cursors;
mod records;
mod virtual_file;

use std::collections::BTreeSet;
use std::error::Error as StdError;
use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use classvault::text::redacted;
use classvault::{ClassSource, Entry, Error, ErrorKind, MANIFEST_PATH, Result};
use flate2::Compression;
use flate2::write::DeflateEncoder;
use futures_util::TryStreamExt;
use libdeflater::Crc;
use pollster::block_on;

use crate::atomic::{Access, AtomicFile, Batch, check_vacant};
use crate::vault::{Vault, VaultMember};
use records::Storage;

pub use virtual_file::VirtualFile;

/// A larger entry could deflate to a size that needs ZIP64, and so a longer header than was planned.
const DEFLATED_SIZES: Range<u64> = 1..1 << 31;

/// Writes each member of a vault as a JAR in `folder`, and gives their paths. Nothing is
/// overwritten, and a failure leaves none of them. `progress` gets each entry's size.
pub fn unpack(vault: &Vault, folder: &Path, progress: impl Fn(u64)) -> Result<Vec<PathBuf>> {
    // The reader has refused any member whose name is not a plain file name.
    let paths: Vec<_> = vault
        .members()
        .iter()
        .map(|member| folder.join(&member.root.name))
        .collect();
    paths.iter().try_for_each(|path| check_vacant(path))?;
    fs::create_dir_all(folder).map_err(|error| Error::io(folder, error))?;
    let mut written = Batch::default();
    for (member, path) in vault.members().iter().zip(&paths) {
        let mut jar = AtomicFile::create(path, Access::Shared)?;
        write_jar(member, jar.file(), &progress)?;
        written.add(jar)?;
    }
    Ok(written.keep())
}

/// Writes a member's entries as a JAR, in bounded memory. `progress` gets the size of each entry.
fn write_jar(member: &VaultMember, output: &mut File, progress: impl Fn(u64)) -> Result<()> {
    let source = &*member.root.source;
    // What was a JAR keeps its order.
    let entries = match block_on(source.manifest())? {
        Some(_) => block_on(source.entries())?,
        None => block_on(in_jar_order(source))?,
    };
    let entries = entries.into_iter().map(|entry| (source, entry));
    write_entries(entries, &member.executables, output, progress).map_err(|error| {
        match error.downcast::<Error>() {
            Ok(error) => *error,
            Err(error) => Error::new(
                ErrorKind::Io,
                redacted(source.location()),
                format_args!("cannot be written as a JAR: {error}"),
                "check the destination",
            ),
        }
    })
}

/// Writes a ZIP archive of entries, each from its own source.
pub(crate) fn write_entries<'a>(
    entries: impl ExactSizeIterator<Item = (&'a dyn ClassSource, Entry)>,
    executables: &BTreeSet<String>,
    output: &mut File,
    progress: impl Fn(u64),
) -> Result<(), Box<dyn StdError>> {
    let (mut directory, count) = (Vec::new(), entries.len() as u64);
    for (source, entry) in entries {
        let start = output.stream_position()?;
        let storage = Storage {
            is_executable: executables.contains(&entry.path),
            ..write_entry(source, &entry, start, output)?
        };
        records::put_directory_record(&mut directory, &entry, storage, start);
        progress(entry.size);
    }
    records::put_end(&mut directory, count, output.stream_position()?);
    Ok(output.write_all(&directory)?)
}

async fn in_jar_order(source: &dyn ClassSource) -> Result<Vec<Entry>> {
    let mut entries = source.entries().await?;
    // `JarInputStream` looks for the manifest only at the start.
    entries.sort_by_key(|entry| match &entry.path {
        path if path.eq_ignore_ascii_case("META-INF/") => 0,
        path if path.eq_ignore_ascii_case(MANIFEST_PATH) => 1,
        _ => 2,
    });
    Ok(entries)
}

/// Writes the data, and then the header before it, which has the CRC and the sizes.
fn write_entry(
    source: &dyn ClassSource,
    entry: &Entry,
    start: u64,
    output: &mut File,
) -> Result<Storage, Box<dyn StdError>> {
    u16::try_from(entry.path.len()).map_err(|_| "an entry's name is too long")?;
    let data_start = start + records::local_header(entry, Storage::default()).len() as u64;
    output.seek(SeekFrom::Start(data_start))?;
    let mut crc = Crc::new();
    let mut copy = |target: &mut dyn Write| -> Result<(), Box<dyn StdError>> {
        let mut pieces = block_on(source.stream(&entry.path))?.ok_or("an entry has vanished")?;
        while let Some(piece) = block_on(pieces.try_next())? {
            crc.update(&piece);
            target.write_all(&piece)?;
        }
        Ok(())
    };
    let is_deflated = DEFLATED_SIZES.contains(&entry.size);
    if is_deflated {
        let mut encoder = DeflateEncoder::new(&mut *output, Compression::default());
        copy(&mut encoder)?;
        encoder.finish()?;
    } else if entry.size > 0 {
        copy(output)?;
    }
    let end = output.stream_position()?;
    let storage = Storage {
        deflated_size: is_deflated.then_some(end - data_start),
        ..Storage::plain(crc.sum())
    };
    output.seek(SeekFrom::Start(start))?;
    output.write_all(&records::local_header(entry, storage))?;
    output.seek(SeekFrom::Start(end))?;
    Ok(storage)
}
