//! Keeping a release in the cache while a process uses it.
//!
//! A lease is a file of digests on which each user holds a shared lock, so it ends with the last
//! of them, however they end. The folder's own lock is taken first: shared to take a lease, and
//! exclusive to remove files or change a record.

use std::collections::HashSet;
use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::path::Path;

use sha2::{Digest, Sha256};

use super::{Cache, Part};
use crate::remote::directories::create_private_folder;

pub(super) const LEASES: &str = "leases";
const LOCK: &str = "lock";

/// A locked file.
pub struct Lease(File);

impl Drop for Lease {
    fn drop(&mut self) {
        // A child process that is being started has a copy of the descriptor.
        let _ = self.0.unlock();
    }
}

impl Cache {
    /// Spares these parts, cached or still to come. There is no lease in an unusable cache.
    pub(in crate::remote) fn lease(&self, parts: &[Part]) -> Option<Lease> {
        let digests = Vec::from_iter(parts.iter().flat_map(|(digest, _)| *digest));
        let path = self.path(LEASES, &hex::encode(Sha256::digest(&digests)))?;
        create_private_folder(path.parent()?).ok()?;
        let folder = Lease(open(&self.root()?.join(LOCK))?);
        folder.0.lock_shared().ok()?;
        let mut lease = Lease(open(&path)?);
        if lease.0.metadata().ok()?.len() != digests.len() as u64 {
            lease.0.write_all(&digests).ok()?;
        }
        lease.0.lock_shared().ok()?;
        Some(lease)
    }

    /// Keeps other processes from taking leases and changing records.
    pub(in crate::remote) fn lock(&self) -> Option<Lease> {
        let folder = Lease(open(&self.root()?.join(LOCK))?);
        folder.0.lock().ok().map(|()| folder)
    }

    /// The file names of all parts that are in use. It removes the leases that have ended.
    pub(in crate::remote) fn leased(&self, _locked: Option<&Lease>) -> HashSet<String> {
        let mut names = HashSet::new();
        for lease in self.scan(&[LEASES]).unwrap_or_default() {
            let is_held =
                |file: File| matches!(Lease(file).0.try_lock(), Err(TryLockError::WouldBlock));
            if open(&lease.path).is_some_and(is_held) {
                let digests = fs::read(&lease.path).unwrap_or_default();
                names.extend(digests.chunks(32).map(hex::encode));
            } else {
                let _ = lease.remove();
            }
        }
        names
    }
}

fn open(path: &Path) -> Option<File> {
    let mut options = File::options();
    let writable = options.read(true).write(true).create(true).truncate(false);
    writable.open(path).or_else(|_| File::open(path)).ok()
}
