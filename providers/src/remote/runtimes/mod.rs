//! The Java runtimes that vaults bring, unpacked in the cache's folder.
//!
//! A runtime lies in `runtimes/DIGEST/java`, and is used only once all of its files are in place.
//! Unlike a block it is not hashed on every read, so the folder must be closed to other users.

mod unpack;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use classvault::limits::network::RUNTIME_KEPT_FOR;
use classvault::{Error, ErrorKind, Result, Setting};
use pollster::block_on;
use walkdir::WalkDir;

use super::cache::Lease;
use super::directories::{create_private_folder, no_default_directory};
use super::{Cache, Cleaned, Remote, Usage};
use crate::jdk::JavaHome;
use crate::os;
use crate::vault::{VaultMember, runtime_digest};

const RUNTIMES: &str = "runtimes";
const JAVA: &str = "java";
/// Whoever unpacks holds its lock, and each start sets its time.
const LOCK: &str = "lock";

/// A runtime on disk. Nothing removes it while this lives.
pub struct Runtime {
    /// Where it is.
    pub home: JavaHome,
    _lease: Option<Lease>,
}

/// A runtime in the cache. Nothing in it has been verified.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CachedRuntime {
    /// Its folder.
    pub folder: PathBuf,
    /// Its feature version, unless too little of it has been unpacked to tell.
    pub java_version: Option<u16>,
    /// What it takes up.
    pub usage: Usage,
    /// When it was last started.
    pub used: SystemTime,
}

impl Remote {
    /// Unpacks a vault's runtime, or those of its files that are missing or changed. It blocks.
    pub fn unpack_runtime(&self, member: &VaultMember) -> Result<Runtime> {
        let (cache, files) = (&self.context().cache, block_on(member.runtime_files())?);
        let digest = runtime_digest(&files);
        let root = cache.root();
        let root = root.ok_or_else(|| no_default_directory(Setting::CacheDir))?;
        let folder = root.join(RUNTIMES).join(hex::encode(digest));
        let failed = |error| Error::io(&folder, error).with_setting(Setting::CacheDir);
        let lease = cache.lease(&[(digest, 0)]);
        create_private_folder(&folder).map_err(failed)?;
        folder.ancestors().take(3).try_for_each(require_own)?;

        let (java, lock) = (folder.join(JAVA), File::create(folder.join(LOCK)));
        if !unpack::survey(&java, &files).is_whole() {
            let lock = lock.map_err(failed)?;
            lock.lock().map_err(failed)?;
            log::debug!("unpacking the Java runtime into {}", java.display());
            // Another process may have done the work meanwhile.
            unpack::survey(&java, &files).mend(member, &self.context().options.progress)?;
            let is_forgotten = |it: &CachedRuntime| {
                let age = it.used.elapsed();
                age.is_ok_and(|age| age > RUNTIME_KEPT_FOR)
            };
            // A runtime that stays costs only space.
            let _ = cache.remove_runtimes(is_forgotten);
        }
        Ok(Runtime {
            home: JavaHome::find(Some(&java))?,
            _lease: lease,
        })
    }
}

fn require_own(folder: &Path) -> Result<()> {
    let metadata = fs::metadata(folder).map_err(|error| Error::io(folder, error))?;
    if os::is_closed_to_others(&metadata) {
        return Ok(());
    }
    let cause = "can be changed by another user, so no Java runtime is run from it";
    let remedy = "use a folder that only you or root can write to";
    let error = Error::new(ErrorKind::Io, folder.display(), cause, remedy);
    Err(error.with_setting(Setting::CacheDir))
}

impl Cache {
    /// The unpacked runtimes, the most recently used first.
    pub fn runtimes(&self) -> Result<Vec<CachedRuntime>> {
        let Some(store) = self.root().map(|root| root.join(RUNTIMES)) else {
            return Ok(Vec::new());
        };
        let entries = match fs::read_dir(&store) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries.map_err(|error| Error::io(&store, error))?,
        };
        let mut found = Vec::from_iter(entries.flatten().filter_map(|entry| {
            hex::decode_to_slice(entry.file_name().to_str()?, &mut [0; 32]).ok()?;
            describe(entry.path())
        }));
        found.sort_by_key(|runtime| std::cmp::Reverse(runtime.used));
        Ok(found)
    }

    /// Removes the chosen runtimes that nobody is using.
    pub(super) fn remove_runtimes(
        &self,
        is_chosen: impl Fn(&CachedRuntime) -> bool,
    ) -> Result<Cleaned> {
        let locked = self.lock();
        let leased = self.leased(locked.as_ref());
        let mut cleaned = Cleaned::default();
        for runtime in self.runtimes()?.into_iter().filter(is_chosen) {
            let folder = runtime.folder;
            if leased.iter().any(|name| folder.ends_with(name)) {
                cleaned.in_use += runtime.usage;
            } else {
                fs::remove_dir_all(&folder).map_err(|error| Error::io(&folder, error))?;
                cleaned.removed += runtime.usage;
            }
        }
        Ok(cleaned)
    }
}

fn describe(folder: PathBuf) -> Option<CachedRuntime> {
    let lock = fs::metadata(folder.join(LOCK)).or_else(|_| fs::metadata(&folder));
    let (java, mut usage) = (folder.join(JAVA), Usage::default());
    let all = WalkDir::new(&java).into_iter().flatten();
    for file in all.flat_map(|it| it.metadata()).filter(|it| it.is_file()) {
        usage += Usage {
            files: 1,
            bytes: file.len(),
        };
    }
    Some(CachedRuntime {
        java_version: JavaHome::find(Some(&java)).ok().map(|it| it.java_version()),
        used: lock.ok()?.modified().ok()?,
        usage,
        folder,
    })
}
