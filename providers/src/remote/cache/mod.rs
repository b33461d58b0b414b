//! Downloaded blocks and JARs by digest, and a record of what each URL last served.
//!
//! Nothing here is trusted: a block is hashed on every read, and a record's signed header is
//! verified again. So any file may vanish or be damaged, at the cost of a download.

mod lease;
mod record;
mod upkeep;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use classvault::limits::network::MAX_REMOTE_JAR_BYTES;
use classvault::limits::vault::MAX_HEADER_BYTES;
use classvault::{Bytes, Error, ErrorKind, Result, Setting, Url};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};

pub(super) use lease::Lease;
pub(super) use record::{Part, Record, Stored, Version, parts_of};
pub use upkeep::{CachedItem, Cleaned, Usage};

use super::RemoteOptions;
use super::address::{family_key, file_key};
use super::directories::{create_private_folder, default_cache_dir, no_default_directory};
use crate::atomic::{Access, AtomicFile, sync_folder};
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
        Self {
            root: options.cache_dir.clone().or_else(default_cache_dir),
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
        self.make_room(bytes.len() as u64)?;
        self.write(BLOCKS, &hex::encode(digest), bytes)
    }

    /// Waits until these parts would outlive a power cut.
    pub(super) fn sync(&self, parts: impl Iterator<Item = Part>) -> Result<()> {
        let folder = self.usable_root()?.join(BLOCKS);
        for path in parts.map(|(digest, _)| folder.join(hex::encode(digest))) {
            let file = File::options().write(true).open(&path);
            let synced = file.and_then(|file| file.sync_data());
            synced.map_err(|error| Error::io(&path, error))?;
        }
        sync_folder(&folder);
        Ok(())
    }

    /// What `url` last served. Asking marks it, and all its blocks, as recently used.
    pub(super) fn record(&self, url: &Url) -> Result<Option<Record>> {
        let root = self.usable_root()?;
        let path = root.join(RECORDS).join(record_name(url));
        match File::open(&path) {
            Ok(file) => {
                let _ = crate::os::touch(&file, &path);
                Ok(read_record(&file))
            }
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                let cause = "is a cache that this user may not read";
                let remedy = "run as the user who filled it, or hand it over with chown -R";
                let unreadable = Error::new(ErrorKind::Io, root.display(), cause, remedy);
                Err(unreadable.with_setting(Setting::CacheDir).caused_by(error))
            }
            Err(_) => Ok(None),
        }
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

    /// Replaces the `known` record, but not a newer release that another process has put there.
    /// It keeps what the record on disk says of the server's speed.
    pub(super) fn store_record(
        &self,
        url: &Url,
        record: &Record,
        known: Option<&Record>,
    ) -> Result<()> {
        self.make_room(to_json(record)?.len() as u64)?;
        self.change_record(url, |found| {
            let serial = found.as_ref().and_then(Record::serial);
            let is_overtaken = serial != known.and_then(Record::serial) && serial > record.serial();
            let is_slow = found.is_some_and(|found| found.is_slow);
            (!is_overtaken).then(|| Record {
                is_slow,
                ..record.clone()
            })
        })
    }

    /// Notes in the record of `url`, if it has one, whether its server is slow.
    pub(super) fn note_speed(&self, url: &Url, is_slow: bool) -> Result<()> {
        self.change_record(url, |found| Some(Record { is_slow, ..found? }))
    }

    fn change_record(
        &self,
        url: &Url,
        change: impl FnOnce(Option<Record>) -> Option<Record>,
    ) -> Result<()> {
        let _locked = self.lock();
        let found = self.record(url)?;
        let Some(record) = change(found.clone()).filter(|it| Some(it) != found.as_ref()) else {
            return Ok(());
        };
        let (name, json) = (record_name(url), to_json(&record)?);
        match self.path(RECORDS, &name).filter(|_| found.is_some()) {
            // A power cut must not take both this record and the one before it.
            Some(path) => AtomicFile::with(&path, Access::Secret, &json)?.replace(),
            None => self.write(RECORDS, &name, &json),
        }
    }

    fn usable_root(&self) -> Result<&Path> {
        self.root()
            .ok_or_else(|| no_default_directory(Setting::CacheDir))
    }

    fn write(&self, folder: &str, name: &str, bytes: &[u8]) -> Result<()> {
        let root = self.usable_root()?;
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
    // Its two signed headers are in hexadecimal, and the rest is small.
    file.take(5 * MAX_HEADER_BYTES as u64)
        .read_to_end(&mut json)
        .ok()?;
    serde_json::from_slice(&json).ok()
}

fn to_json(record: &Record) -> Result<Vec<u8>> {
    serde_json::to_vec(record).map_err(|error| Error::io(RECORDS, error.into()))
}
