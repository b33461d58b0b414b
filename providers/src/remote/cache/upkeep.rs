//! Listing, bounding and emptying the cache.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::time::SystemTime;

use classvault::limits::network::ABANDONED_AFTER;
use classvault::{Error, ErrorKind, Result, Setting};

use super::{BLOCKS, Cache, PARTIAL, PARTIAL_PREFIX, RECORDS, Record, Stored, read_record};

/// The folder is measured again after this fraction of its limit has been written.
const MEASUREMENTS_PER_FILL: u64 = 16;

/// What the cache has of one URL. Nothing in it has been verified.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CachedItem {
    /// The URL, without credentials or query.
    pub url: String,
    /// The name and serial, if it is a vault.
    pub vault: Option<(String, u64)>,
    /// The size of all its blocks.
    pub size: u64,
    /// The size of those that are in the cache.
    pub cached: u64,
    /// When it was last opened.
    pub used: SystemTime,
}

/// An amount of the cache's files.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    /// How many there are.
    pub files: usize,
    /// Their total size.
    pub bytes: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.files += more.files;
        self.bytes += more.bytes;
    }
}

/// What [`Cache::clean`] did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Cleaned {
    /// What it removed.
    pub removed: Usage,
    /// What it left, because a running process uses it.
    pub in_use: Usage,
}

pub(super) struct CacheFile {
    pub path: PathBuf,
    size: u64,
    used: SystemTime,
}

impl CacheFile {
    fn record(&self) -> Option<Record> {
        read_record(&File::open(&self.path).ok()?)
    }

    fn name(&self) -> String {
        self.path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    /// Whether it is one of these parts, or the record of a release that starts with one.
    fn is_among(&self, leased: &HashSet<String>) -> bool {
        let is_record =
            !leased.is_empty() && self.path.parent().is_some_and(|it| it.ends_with(RECORDS));
        let first_part = || self.record()?.parts().first().map(|it| hex::encode(it.0));
        leased.contains(
            &is_record
                .then(first_part)
                .flatten()
                .unwrap_or_else(|| self.name()),
        )
    }

    pub fn remove(&self) -> Result<()> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Error::io(&self.path, error))
            }
            _ => Ok(()),
        }
    }
}

impl Cache {
    /// The cached vaults and JARs, the most recently used first.
    pub fn list(&self) -> Result<Vec<CachedItem>> {
        let mut items = Vec::new();
        for file in self.scan(&[RECORDS])? {
            let Some((url, record)) = file.record().and_then(|it| Some((it.location()?, it)))
            else {
                continue;
            };
            for version in record.versions().filter(|it| it.served != Stored::Nothing) {
                let (parts, vault) = (version.required_parts(&url), version.signed_header(&url));
                let cached = parts
                    .iter()
                    .filter(|(digest, size)| self.has(digest, *size));
                items.push(CachedItem {
                    url: record.url.clone(),
                    vault: vault.map(|it| (it.header().name.clone(), it.header().serial)),
                    size: parts.iter().map(|(_, size)| size).sum(),
                    cached: cached.map(|(_, size)| size).sum(),
                    used: file.used,
                });
            }
        }
        items.sort_by_key(|item| std::cmp::Reverse(item.used));
        Ok(items)
    }

    /// What it takes up, with the blocks of releases that have been replaced, and the runtimes.
    pub fn usage(&self) -> Result<Usage> {
        let mut total = usage(&self.scan(&[RECORDS, BLOCKS, PARTIAL])?);
        self.runtimes()?.iter().for_each(|it| total += it.usage);
        Ok(total)
    }

    /// Removes its files and no others, but for those of releases that are running.
    pub fn clean(&self) -> Result<Cleaned> {
        let mut cleaned = self.remove_runtimes(|_| true)?;
        let locked = self.lock();
        let leased = self.leased(locked.as_ref());
        let all = self.scan(&[RECORDS, BLOCKS, PARTIAL])?.into_iter();
        // A file that is being written belongs to a process with a lease.
        let is_in_use = |file: &CacheFile| {
            file.is_among(&leased) || !leased.is_empty() && file.name().starts_with(PARTIAL_PREFIX)
        };
        let (in_use, removed): (Vec<_>, Vec<_>) = all.partition(is_in_use);
        removed.iter().try_for_each(CacheFile::remove)?;
        cleaned.removed += usage(&removed);
        cleaned.in_use += usage(&in_use);
        Ok(cleaned)
    }

    /// Makes sure that `size` more bytes stay within the limit.
    pub(super) fn make_room(&self, size: u64) -> Result<()> {
        let (root, mut allowance) = (self.usable_root()?, self.allowance.lock());
        if *allowance < size && size <= self.limit {
            let room = size.max(self.limit / MEASUREMENTS_PER_FILL);
            let total = self.shrink_to(self.limit - room)?;
            *allowance = room.min(self.limit.saturating_sub(total));
        }
        *allowance = allowance.checked_sub(size).ok_or_else(|| {
            let cause = format_args!(
                "the cache may hold {} bytes, and needs more for what is in use",
                self.limit
            );
            Error::new(
                ErrorKind::OverLimit,
                root.display(),
                cause,
                "raise its limit",
            )
            .with_setting(Setting::CacheLimit)
        })?;
        Ok(())
    }

    /// Removes the least recently used files that are not in use, and gives the size of the rest.
    /// A block counts as used with any URL that needs it, so that what stays is whole releases.
    fn shrink_to(&self, target: u64) -> Result<u64> {
        for partial in self.scan(&[PARTIAL])? {
            if partial
                .used
                .elapsed()
                .is_ok_and(|age| age > ABANDONED_AFTER)
            {
                partial.remove()?;
            }
        }
        let (mut files, records) = (self.scan(&[BLOCKS])?, self.scan(&[RECORDS])?);
        let mut total = usage(&files).bytes + usage(&records).bytes;
        let locked = self.lock();
        let leased = self.leased(locked.as_ref());
        if total <= target {
            return Ok(total);
        }
        let mut needed = HashMap::new();
        for file in &records {
            for (digest, _) in file.record().iter().flat_map(Record::parts) {
                let used = needed.entry(hex::encode(digest)).or_insert(file.used);
                *used = file.used.max(*used);
            }
        }
        for block in &mut files {
            block.used = *needed.get(&block.name()).unwrap_or(&SystemTime::UNIX_EPOCH);
        }
        files.extend(records);
        files.sort_by_key(|file| file.used);
        for file in files.iter().filter(|file| !file.is_among(&leased)) {
            if total <= target {
                break;
            }
            file.remove()?;
            total -= file.size;
        }
        Ok(total)
    }

    /// Only files with the names that the cache gives, since a user may point it at any folder.
    pub(super) fn scan(&self, folders: &[&str]) -> Result<Vec<CacheFile>> {
        let mut found = Vec::new();
        for folder in folders
            .iter()
            .filter_map(|folder| Some(self.root()?.join(folder)))
        {
            let entries = match fs::read_dir(&folder) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
                entries => entries.map_err(|error| Error::io(&folder, error))?,
            };
            found.extend(entries.flatten().filter_map(|entry| {
                let name = entry.file_name().into_string().ok()?;
                let is_digest = hex::decode_to_slice(&name, &mut [0; 32]).is_ok();
                let is_partial = folder.ends_with(PARTIAL) && name.starts_with(PARTIAL_PREFIX);
                let file = entry
                    .metadata()
                    .ok()
                    .filter(|file| file.is_file() && (is_digest || is_partial))?;
                Some(CacheFile {
                    path: entry.path(),
                    size: file.len(),
                    used: file.modified().ok()?,
                })
            }));
        }
        Ok(found)
    }
}

fn usage(files: &[CacheFile]) -> Usage {
    Usage {
        files: files.len(),
        bytes: files.iter().map(|file| file.size).sum(),
    }
}
