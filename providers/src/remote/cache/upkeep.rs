//! Listing, bounding and emptying the cache.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use classvault::limits::network::ABANDONED_AFTER;
use classvault::{Error, ErrorKind, Result};

use super::{BLOCKS, Cache, PARTIAL, PARTIAL_PREFIX, RECORDS, Record, Served, read_record};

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

struct Stored {
    path: PathBuf,
    size: u64,
    used: SystemTime,
}

impl Stored {
    fn record(&self) -> Option<Record> {
        read_record(&File::open(&self.path).ok()?)
    }

    fn remove(&self) -> Result<()> {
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
        let describe = |stored: Stored| {
            let record = stored
                .record()
                .filter(|record| record.served != Served::Nothing)?;
            let (parts, signed_header) = (record.parts(), record.listed_signed_header());
            let cached = parts
                .iter()
                .filter(|(digest, size)| self.has(digest, *size));
            Some(CachedItem {
                url: record.url,
                vault: signed_header.map(|signed_header| {
                    (
                        signed_header.header().name.clone(),
                        signed_header.header().serial,
                    )
                }),
                size: parts.iter().map(|(_, size)| size).sum(),
                cached: cached.map(|(_, size)| size).sum(),
                used: stored.used,
            })
        };
        let mut items: Vec<_> = self
            .scan(&[RECORDS])?
            .into_iter()
            .filter_map(describe)
            .collect();
        items.sort_by_key(|item| std::cmp::Reverse(item.used));
        Ok(items)
    }

    /// What it takes up, with the blocks of releases that have been replaced.
    pub fn usage(&self) -> Result<Usage> {
        Ok(usage(&self.scan(&[RECORDS, BLOCKS, PARTIAL])?))
    }

    /// Removes its files and no others, and says how much that was.
    pub fn clean(&self) -> Result<Usage> {
        let all = self.scan(&[RECORDS, BLOCKS, PARTIAL])?;
        all.iter().try_for_each(Stored::remove)?;
        Ok(usage(&all))
    }

    /// Makes sure that `size` more bytes stay within the limit.
    pub(super) fn make_room(&self, root: &Path, size: u64) -> Result<()> {
        if size > self.limit {
            let cause = format_args!("may hold {} bytes, and {size} do not fit", self.limit);
            return Err(Error::new(
                ErrorKind::OverLimit,
                root.display(),
                cause,
                "raise --cache-limit",
            ));
        }
        let mut allowance = self.allowance.lock();
        if *allowance < size {
            let room = size.max(self.limit / MEASUREMENTS_PER_FILL);
            self.shrink_to(root, self.limit - room)?;
            *allowance = room;
        }
        *allowance -= size;
        Ok(())
    }

    /// Removes the least recently used files. A block counts as used with any URL that needs it,
    /// whether it was read or not, so that what stays is whole releases.
    fn shrink_to(&self, root: &Path, target: u64) -> Result<()> {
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
        if total <= target {
            return Ok(());
        }
        let mut needed = HashMap::new();
        for stored in &records {
            for (digest, _) in stored.record().iter().flat_map(Record::parts) {
                let path = root.join(BLOCKS).join(hex::encode(digest));
                let used = needed.entry(path).or_insert(stored.used);
                *used = stored.used.max(*used);
            }
        }
        for block in &mut files {
            block.used = needed
                .get(&block.path)
                .copied()
                .unwrap_or(SystemTime::UNIX_EPOCH);
        }
        files.extend(records);
        files.sort_by_key(|file| file.used);
        for file in files {
            if total <= target {
                break;
            }
            file.remove()?;
            total -= file.size;
        }
        Ok(())
    }

    /// Only files with the names that the cache gives, since a user may point it at any folder.
    fn scan(&self, folders: &[&str]) -> Result<Vec<Stored>> {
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
                Some(Stored {
                    path: entry.path(),
                    size: file.len(),
                    used: file.modified().ok()?,
                })
            }));
        }
        Ok(found)
    }
}

fn usage(files: &[Stored]) -> Usage {
    Usage {
        files: files.len(),
        bytes: files.iter().map(|file| file.size).sum(),
    }
}
