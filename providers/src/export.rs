//! Any class source as a JAR.

mod cursors;
mod records;
mod virtual_file;

use std::error::Error as StdError;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use classvault::text::redacted;
use classvault::{ClassSource, Entry, Error, ErrorKind, MANIFEST_PATH, Modified, Result};
use flate2::Compression;
use flate2::write::DeflateEncoder;
use futures_util::TryStreamExt;
use jiff::tz::TimeZone;
use pollster::block_on;
use rawzip::path::EntryPath;
use rawzip::time::UtcDateTime;
use rawzip::{CompressionMethod, ZipArchiveWriter};

use crate::atomic::{Access, AtomicFile, Batch, check_vacant};
use crate::vault::{Vault, VaultMember};

pub use virtual_file::VirtualFile;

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

/// Writes a member's entries as a JAR that `JarInputStream` can read, in bounded memory.
/// `progress` gets the size of each entry.
fn write_jar(member: &VaultMember, output: impl Write, progress: impl Fn(u64)) -> Result<()> {
    let source = &*member.root.source;
    let entries = block_on(in_jar_order(source))?;
    let write = || -> Result<(), Box<dyn StdError>> {
        let mut archive = ZipArchiveWriter::new(io::BufWriter::with_capacity(64 << 10, output));
        for entry in &entries {
            let is_executable = member.executables.contains(&entry.path);
            write_entry(source, entry, is_executable, &mut archive)?;
            progress(entry.size);
        }
        Ok(archive.finish()?.flush()?)
    };
    write().map_err(|error| match error.downcast::<Error>() {
        Ok(error) => *error,
        Err(error) => Error::new(
            ErrorKind::Io,
            redacted(source.location()),
            format_args!("cannot be written as a JAR: {error}"),
            "check the destination",
        ),
    })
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

fn write_entry(
    source: &dyn ClassSource,
    entry: &Entry,
    is_executable: bool,
    archive: &mut ZipArchiveWriter<impl Write>,
) -> Result<(), Box<dyn StdError>> {
    // Only rawzip's normalising form marks a name as UTF-8; any other name is kept exactly.
    let path = if entry.path.is_ascii() {
        EntryPath::verbatim(entry.path.as_bytes())
    } else {
        EntryPath::conformant(&entry.path)
    };
    let time = UtcDateTime::from_unix(entry.modified.and_then(unix_time).unwrap_or(0));
    if entry.path.ends_with('/') {
        archive.new_dir(path).last_modified(time).create()?;
        return Ok(());
    }
    // Sizes follow the data, which `ZipInputStream` allows only for deflated entries.
    let mut file = archive.new_file(path).last_modified(time);
    if is_executable {
        file = file.unix_permissions(0o755);
    }
    let (mut file, config) = file
        .compression_method(CompressionMethod::DEFLATE)
        .start()?;
    let mut writer = config.wrap(DeflateEncoder::new(&mut file, Compression::default()));
    let mut pieces = block_on(source.stream(&entry.path))?.ok_or("an entry has vanished")?;
    while let Some(piece) = block_on(pieces.try_next())? {
        writer.write_all(&piece)?;
    }
    let (encoder, descriptor) = writer.finish()?;
    encoder.finish()?;
    file.finish(descriptor)?;
    Ok(())
}

fn unix_time(modified: Modified) -> Option<i64> {
    match modified {
        Modified::At(instant) => Some(instant.as_second()),
        Modified::Local(time) => Some(TimeZone::system().to_timestamp(time).ok()?.as_second()),
    }
}
