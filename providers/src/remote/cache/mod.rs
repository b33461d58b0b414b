//! Downloaded blocks and JARs by digest, and a record of what each URL last served.
//!
//! Nothing here is trusted: a block is hashed on every read and a record's signed header is verified again.
//! So files need no lock and no `fsync`, and any of them may vanish or be damaged at any time.

mod record;
mod upkeep;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use classvault::limits::network::MAX_REMOTE_JAR_BYTES;
use classvault::limits::vault::MAX_HEADER_BYTES;
use classvault::{Bytes, Error, Result, Url};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

pub(super) use record::{Record, Served};
pub use upkeep::{CachedItem, Usage};

use super::RemoteOptions;
use super::address::{family_key, file_key};
use crate::vault::{Block, Checked};

const BLOCKS: &str = "blocks";
const RECORDS: &str = "records";
const PARTIAL: &str = "partial";
const PARTIAL_PREFIX: &str = "classvault-";

/// A cache folder, which any number of processes may share.
pub struct Cache {
    root: Option<PathBuf>,
    limit: u64,
    /// What this process may still write before it measures the folder again.
    allowance: Mutex<u64>,
}

impl Cache {
    /// The cache that these options name. Nothing is created until something is stored.
    pub fn new(options: &RemoteOptions) -> Self {
        let usual = || Some(dirs::cache_dir()?.join("classvault"));
        Self {
            root: options.cache_dir.clone().or_else(usual),
            limit: options.cache_limit,
            allowance: Mutex::new(0),
        }
    }

    /// Its folder. There is none for a user without a home directory.
    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    fn path(&self, folder: &str, name: &str) -> Option<PathBuf> {
        Some(self.root()?.join(folder).join(name))
    }

    /// Whether something is stored under this digest with the right size.
    pub(super) fn has(&self, digest: &[u8; 32], size: u64) -> bool {
        let path = self.path(BLOCKS, &hex::encode(digest));
        path.is_some_and(|path| fs::metadata(path).is_ok_and(|file| file.len() == size))
    }

    pub(super) fn block(&self, block: &Block, location: &Url) -> Option<Checked> {
        self.checked(block.digest(), block.size(), |bytes| {
            block.check(bytes, location).ok()
        })
    }

    pub(super) fn file(&self, digest: &[u8; 32], size: u64) -> Option<Bytes> {
        self.checked(digest, size.min(MAX_REMOTE_JAR_BYTES), |bytes| {
            (Sha256::digest(&bytes)[..] == *digest).then_some(bytes)
        })
    }

    /// Removes what fails its check, so that it is downloaded again.
    fn checked<T>(
        &self,
        digest: &[u8; 32],
        size: u64,
        check: impl FnOnce(Bytes) -> Option<T>,
    ) -> Option<T> {
        let path = self.path(BLOCKS, &hex::encode(digest))?;
        let mut bytes = Vec::with_capacity(size as usize);
        File::open(&path)
            .ok()?
            .take(size + 1)
            .read_to_end(&mut bytes)
            .ok()?;
        let checked = check(bytes.into());
        if checked.is_none() {
            let _ = fs::remove_file(path);
        }
        checked
    }

    pub(super) fn store(&self, digest: &[u8; 32], bytes: &[u8]) -> Result<()> {
        self.write(BLOCKS, &hex::encode(digest), bytes)
    }

    /// What `url` last served. Asking marks it, and all its blocks, as recently used.
    pub(super) fn record(&self, url: &Url) -> Option<Record> {
        let file = File::open(self.path(RECORDS, &record_name(url))?).ok()?;
        let _ = file.set_modified(SystemTime::now());
        read_record(&file)
    }

    /// The record of a URL that looks like another release of the same thing.
    pub(super) fn related_record(&self, url: &Url) -> Option<Record> {
        let family = family_key(url);
        let related = fs::read_dir(self.root()?.join(RECORDS))
            .ok()?
            .flatten()
            .find(|entry| {
                entry
                    .file_name()
                    .as_encoded_bytes()
                    .starts_with(family.as_bytes())
            })?;
        read_record(&File::open(related.path()).ok()?)
    }

    pub(super) fn store_record(&self, url: &Url, record: &Record) -> Result<()> {
        let json = serde_json::to_vec(record).map_err(|error| Error::io(RECORDS, error.into()))?;
        self.write(RECORDS, &record_name(url), &json)
    }

    fn write(&self, folder: &str, name: &str, bytes: &[u8]) -> Result<()> {
        let root = self
            .root()
            .ok_or_else(|| super::failure::homeless("--cache-dir"))?;
        self.make_room(root, bytes.len() as u64)?;
        let place = || {
            let mut file = tempfile::Builder::new()
                .prefix(PARTIAL_PREFIX)
                .tempfile_in(root.join(PARTIAL))?;
            file.as_file_mut().write_all(bytes)?;
            file.persist(root.join(folder).join(name))?;
            io::Result::Ok(())
        };
        let placed = place().or_else(|_| {
            create_private_folder(&root.join(PARTIAL))?;
            create_private_folder(&root.join(folder))?;
            place()
        });
        placed.map_err(|error| Error::io(root, error.kind().into()))
    }
}

fn record_name(url: &Url) -> String {
    family_key(url) + &file_key(url)
}

fn read_record(file: &File) -> Option<Record> {
    let mut json = Vec::new();
    // The signed header is in hexadecimal, and the rest is small.
    file.take(3 * MAX_HEADER_BYTES as u64)
        .read_to_end(&mut json)
        .ok()?;
    serde_json::from_slice(&json).ok()
}

/// Creates a folder, and any above it, for its owner alone.
pub(super) fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}
