//! Making a folder hold exactly a runtime's files.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use classvault::{Error, Result};
use futures_util::TryStreamExt;
use pollster::block_on;
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::atomic::{Access, AtomicFile, folder_of};
use crate::remote::Progress;
use crate::remote::directories::create_private_folder;
use crate::vault::{RuntimeFile, VaultMember};

/// A file gets this time once it has matched its digest, and any write takes it away.
fn checked_time() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
}

/// How a folder differs from a runtime.
pub(super) struct Survey<'a> {
    missing: HashMap<PathBuf, &'a RuntimeFile>,
    /// What has been changed or added.
    foreign: Vec<walkdir::DirEntry>,
}

pub(super) fn survey<'a>(folder: &Path, files: &'a [RuntimeFile]) -> Survey<'a> {
    let mut missing = HashMap::from_iter(files.iter().map(|it| (folder.join(&it.path), it)));
    let mut found = Vec::from_iter(WalkDir::new(folder).into_iter().flatten());
    found.retain(|found| {
        let Some(wanted) = missing.get(found.path()) else {
            return !found.file_type().is_dir();
        };
        let is_intact = found.metadata().is_ok_and(|file| {
            file.is_file()
                && file.len() == wanted.size
                && file.modified().ok() == Some(checked_time())
        });
        !(is_intact && missing.remove(found.path()).is_some())
    });
    Survey {
        missing,
        foreign: found,
    }
}

impl Survey<'_> {
    pub(super) fn is_whole(&self) -> bool {
        self.missing.is_empty() && self.foreign.is_empty()
    }

    /// Each file appears whole or not at all, so work that was killed goes on where it stopped.
    pub(super) fn mend(self, member: &VaultMember, progress: &Progress) -> Result<()> {
        for found in self.foreign.iter().rev() {
            let removed = if found.file_type().is_dir() {
                fs::remove_dir_all(found.path())
            } else {
                fs::remove_file(found.path())
            };
            removed.map_err(|error| Error::io(found.path(), error))?;
        }
        let mut missing = Vec::from_iter(self.missing);
        // That is the order in which they are downloaded.
        missing.sort_unstable_by_key(|(_, file)| &file.path);
        let (done, total) = (AtomicU64::new(0), missing.iter().map(|it| it.1.size).sum());
        let advance = |bytes| {
            // Only the last call may say that all is done.
            let done = done.fetch_add(bytes, Ordering::Relaxed);
            progress(done, total);
        };
        let outcome = (missing.iter().par_bridge())
            .try_for_each(|(path, file)| block_on(write(member, file, path, advance)));
        progress(total, total);
        outcome
    }
}

async fn write(
    member: &VaultMember,
    file: &RuntimeFile,
    path: &Path,
    advance: impl Fn(u64),
) -> Result<()> {
    let failed = |error| Error::io(path, error);
    create_private_folder(folder_of(path)).map_err(failed)?;
    let access = if file.is_executable {
        Access::Program
    } else {
        Access::Shared
    };
    let (mut output, mut digest) = (AtomicFile::create(path, access)?, Sha256::new());
    if let Some(mut pieces) = member.root.source.stream(&file.path).await? {
        while let Some(piece) = pieces.try_next().await? {
            digest.update(&piece);
            output.file().write_all(&piece).map_err(failed)?;
            advance(piece.len() as u64);
        }
    }
    // Otherwise one publisher could put files under the digest of another's runtime.
    if digest.finalize()[..] != file.digest {
        let cause = format_args!("has another {} than its digest says", file.path);
        return Err(member.damaged_runtime(cause));
    }
    output.file().set_modified(checked_time()).map_err(failed)?;
    output.replace()
}
