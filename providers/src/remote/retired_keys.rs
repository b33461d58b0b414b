//! The signing keys that have handed a vault over, so that they cannot take it back.

use std::path::{Path, PathBuf};
use std::{fs, io};

use classvault::security::Certificate;
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Setting};
use sha2::{Digest, Sha256};

use super::Remote;
use super::directories::{create_private_folder, no_default_directory};
use crate::atomic::{Access, AtomicFile};
use crate::vault::Release;

/// One file for each vault name and key, with the digest of the successor's key. It holds wherever
/// the vault comes from.
pub struct RetiredKeys {
    folder: Option<PathBuf>,
}

impl RetiredKeys {
    pub fn new(state_dir: Option<&Path>) -> Self {
        Self {
            folder: state_dir.map(|state| state.join("handovers")),
        }
    }

    /// Refuses a release that a retired key signs, or whose signer is trusted only because such a
    /// key has handed over a second time.
    pub fn check(&self, release: &Release) -> Result<()> {
        let name = &release.header().name;
        let refuse = |cause: String| {
            let origin = redacted(release.signed_header().location());
            let remedy = "get the current release from the publisher, and tell them of this one";
            Err(Error::new(ErrorKind::Untrusted, origin, cause, remedy))
        };
        let signer = release.signer().certificate();
        if self.successor(name, signer)?.is_some() {
            return refuse(format!(
                "is signed by {signer}, who has handed {name} over to a new key"
            ));
        }
        for handover in release.admitting_handovers() {
            let old = handover.predecessor();
            let known = self.successor(name, old)?;
            if known.is_some_and(|it| it != hex::encode(handover.successor())) {
                return refuse(format!(
                    "is signed by {signer}, but {old} has handed {name} over to another key"
                ));
            }
        }
        Ok(())
    }

    /// Records a release's hand-overs, waiting for the disk. The first successor of a key stays.
    pub fn record(&self, release: &Release) -> Result<()> {
        for handover in release.lineage().handovers() {
            let (name, old) = (handover.vault(), handover.predecessor());
            if self.successor(name, old)?.is_some() {
                continue;
            }
            let place = self.folder.as_ref().zip(self.path(name, old));
            let (folder, path) = place.ok_or_else(|| no_default_directory(Setting::StateDir))?;
            let successor = hex::encode(handover.successor());
            create_private_folder(folder)
                .map_err(|error| Error::io(folder, error))
                .and_then(|()| AtomicFile::with(&path, Access::Secret, successor.as_bytes()))
                .and_then(AtomicFile::replace)
                .map_err(|error| error.with_setting(Setting::StateDir))?;
        }
        Ok(())
    }

    fn path(&self, vault: &str, key: &Certificate) -> Option<PathBuf> {
        let digest = Sha256::digest([vault.as_bytes(), b"\0", key.public_key()].concat());
        Some(self.folder.as_ref()?.join(hex::encode(digest)))
    }

    fn successor(&self, vault: &str, key: &Certificate) -> Result<Option<String>> {
        use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
        let path = self.path(vault, key).unwrap_or_default();
        match fs::read_to_string(&path) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => Ok(None),
            // A folder that cannot be reached, as in another user's home, has had nothing recorded.
            Err(error) if error.kind() == PermissionDenied && !self.has_folder() => Ok(None),
            text => text.map(Some).map_err(|error| Error::io(&path, error)),
        }
    }

    fn has_folder(&self) -> bool {
        self.folder.as_deref().is_some_and(Path::exists)
    }
}

impl Remote {
    /// Holds a release that does not pass through the cache to the hand-overs that were seen.
    pub(crate) fn check_signer(&self, release: &Release) -> Result<()> {
        self.context().rollback.retired_keys.check(release)
    }

    /// Records the hand-overs of such a release. It runs even where nothing can be written.
    pub(crate) fn remember_signer(&self, release: &Release) {
        if let Err(error) = self.context().rollback.retired_keys.record(release) {
            self.notify(format_args!(
                "cannot record that the old signing key is retired: {error}"
            ));
        }
    }
}
