//! The newest release seen at each URL, so that no server can go back to an older one.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use classvault::limits::network::MAX_REMEMBERED_QUERIES;
use classvault::security::{Certificate, Trust};
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Url};
use serde::{Deserialize, Serialize};

use super::RemoteOptions;
use super::address::{file_key, place_key};
use super::cache::create_private_folder;
use super::failure::homeless;
use crate::atomic::{Access, AtomicFile};
use crate::vault::Release;

/// One file for each URL without its query, and in it one entry for each vault name and signer.
pub struct Ledger {
    folder: Option<PathBuf>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Seen {
    name: String,
    serial: u64,
    #[serde(with = "crate::remote::as_hex")]
    digest: [u8; 32],
    #[serde(with = "crate::remote::as_hex")]
    certificate: Vec<u8>,
    /// The [`file_key`]s of the URLs that served this name.
    files: Vec<String>,
}

impl Seen {
    fn of(release: &Release) -> Self {
        let signed_header = release.signed_header();
        Self {
            name: signed_header.header().name.clone(),
            serial: signed_header.header().serial,
            digest: signed_header.digest(),
            certificate: release.signer().certificate().der().to_vec(),
            files: vec![file_key(signed_header.location())],
        }
    }

    /// Otherwise a stolen key's highest serial would lock out the key that replaces it.
    fn is_still_trusted(&self, trust: &Trust) -> bool {
        Certificate::from_der(&self.certificate).is_ok_and(|leaf| trust.knows(&leaf, &self.name))
    }

    /// Why `next` may not follow this release.
    fn objection(&self, next: &Self) -> Option<String> {
        let Self { name, serial, .. } = self;
        if *name != next.name {
            let same_url = self.files.contains(&next.files[0]);
            same_url.then(|| {
                format!(
                    "is the vault \"{}\", but this URL served \"{name}\" before",
                    next.name
                )
            })
        } else if next.serial < *serial {
            Some(format!(
                "is rolled back: it has serial {}, and {serial} was seen before",
                next.serial
            ))
        } else if next.serial == *serial && next.digest != self.digest {
            Some(format!(
                "differs from the release with serial {serial} that was seen before"
            ))
        } else {
            None
        }
    }

    fn has_name_and_signer_of(&self, other: &Self) -> bool {
        self.name == other.name && self.certificate == other.certificate
    }

    /// Adds it to `all`, and says whether that changed anything.
    fn merge_into(mut self, all: &mut Vec<Self>) -> bool {
        let same = all
            .iter_mut()
            .find(|seen| seen.has_name_and_signer_of(&self));
        let Some(known) = same else {
            all.push(self);
            return true;
        };
        self.files.retain(|file| !known.files.contains(file));
        let changed = self.serial > known.serial || !self.files.is_empty();
        self.files.append(&mut known.files);
        self.files.truncate(MAX_REMEMBERED_QUERIES);
        if self.serial > known.serial {
            *known = self;
        } else {
            known.files = self.files;
        }
        changed
    }
}

/// What an accepted release adds to the record of its URL.
pub struct Addition {
    url: Url,
    seen: Seen,
    /// Otherwise the release is on record, and only its URL's query is new.
    is_new_release: bool,
}

impl Ledger {
    pub fn new(options: &RemoteOptions) -> Self {
        let usual = || {
            Some(
                dirs::state_dir()
                    .or_else(dirs::data_local_dir)?
                    .join("classvault"),
            )
        };
        Self {
            folder: options
                .state_dir
                .clone()
                .or_else(usual)
                .map(|state| state.join("releases")),
        }
    }

    fn path(&self, url: &Url) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(place_key(url) + ".json"))
    }

    /// Refuses a release that may not follow those seen. It gives what is to be [saved](Self::save).
    pub fn accept(&self, release: &Release, trust: &Trust) -> Result<Option<Addition>> {
        let (url, next) = (release.signed_header().location(), Seen::of(release));
        let mut saved = self.check(url, |seen| {
            seen.objection(&next)
                .filter(|_| seen.is_still_trusted(trust))
        })?;
        let is_new_release = !saved
            .iter()
            .any(|seen| seen.has_name_and_signer_of(&next) && seen.serial >= next.serial);
        Ok(next.clone().merge_into(&mut saved).then(|| Addition {
            url: url.clone(),
            seen: next,
            is_new_release,
        }))
    }

    /// Refuses a JAR where a vault was, since a JAR has no serial to hold it to.
    pub fn accept_jar(&self, url: &Url, trust: &Trust) -> Result<()> {
        let file = file_key(url);
        let objection = |seen: &Seen| {
            (seen.files.contains(&file) && seen.is_still_trusted(trust)).then(|| {
                format!(
                    "is not a vault, but this URL served the vault \"{}\" before",
                    seen.name
                )
            })
        };
        self.check(url, objection).map(drop)
    }

    /// Gives what is saved for `url`, unless there is an objection.
    fn check(&self, url: &Url, objection: impl Fn(&Seen) -> Option<String>) -> Result<Vec<Seen>> {
        let path = self.path(url).unwrap_or_default();
        let saved = read(&path)?;
        let Some(cause) = saved.iter().find_map(objection) else {
            return Ok(saved);
        };
        let remedy = format_args!(
            "ask the publisher to pack it again with the same name and a higher serial, or delete {} to accept it",
            path.display()
        );
        Err(Error::new(
            ErrorKind::Rollback,
            redacted(url),
            cause,
            remedy,
        ))
    }

    /// Waits for the disk. After an error the release must not be used, since nothing would then
    /// stop a server from going back on it.
    pub fn save(&self, addition: Addition) -> Result<()> {
        let written = self.write(&addition.url, addition.seen);
        if addition.is_new_release {
            written
        } else {
            Ok(())
        }
    }

    fn write(&self, url: &Url, seen: Seen) -> Result<()> {
        let (folder, path) = self
            .folder
            .as_ref()
            .zip(self.path(url))
            .ok_or_else(|| homeless("--state-dir"))?;
        let failed = |error: io::Error| unwritable(folder, error);
        create_private_folder(folder).map_err(failed)?;
        let lock = File::create(path.with_extension("lock")).map_err(failed)?;
        lock.lock().map_err(failed)?;
        let mut all = read(&path)?;
        if !seen.merge_into(&mut all) {
            return Ok(());
        }
        let json = serde_json::to_vec_pretty(&all).map_err(|error| failed(error.into()))?;
        AtomicFile::with(&path, Access::Secret, &json)
            .and_then(AtomicFile::replace)
            .map_err(|error| unwritable(folder, error.reason()))
    }
}

fn unwritable(folder: &Path, cause: impl Display) -> Error {
    Error::new(
        ErrorKind::Io,
        folder.display(),
        format_args!("cannot record the new release against a rollback: {cause}"),
        "make it writable, or name another folder with --state-dir",
    )
}

/// A record that cannot be read is an error: going on without it would allow a rollback.
fn read(path: &Path) -> Result<Vec<Seen>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let json = match fs::read(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(Vec::new()),
        json => json.map_err(|error| Error::io(path, error))?,
    };
    serde_json::from_slice(&json).map_err(|_| {
        Error::new(
            ErrorKind::Damaged,
            path.display(),
            "this record of seen releases is damaged",
            "delete it, which accepts the server's current release",
        )
    })
}
