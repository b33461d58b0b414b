//! The newest release seen at each URL, so that no server can go back to an older one.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use classvault::limits::network::MAX_REMEMBERED_QUERIES;
use classvault::security::{Certificate, Trust};
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Setting, Url};
use serde::{Deserialize, Serialize};

use super::RemoteOptions;
use super::address::{file_key, place_key};
use super::directories::{create_private_folder, default_state_dir, no_default_directory};
use super::retired_keys::RetiredKeys;
use crate::atomic::{Access, AtomicFile};
use crate::vault::{Release, lower_serial, rollback_cause};

/// One file for each URL without its query, and in it one entry for each vault name and signer.
pub struct RollbackStore {
    folder: Option<PathBuf>,
    pub retired_keys: RetiredKeys,
}

#[derive(Clone, Serialize, Deserialize)]
struct Seen {
    name: String,
    serial: u64,
    #[serde(with = "hex")]
    digest: [u8; 32],
    #[serde(with = "hex")]
    certificate: Vec<u8>,
    /// The certificates of the keys that handed over to it, in hexadecimal.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    predecessors: Vec<String>,
    /// The [`file_key`]s of the URLs that served this name.
    files: Vec<String>,
}

impl Seen {
    fn of(series: &Url, release: &Release) -> Self {
        let signed_header = release.signed_header();
        let handovers = release.lineage().handovers().iter();
        Self {
            name: signed_header.header().name.clone(),
            serial: signed_header.header().serial,
            digest: signed_header.digest(),
            certificate: release.signer().certificate().der().to_vec(),
            predecessors: Vec::from_iter(handovers.map(|it| hex::encode(it.predecessor().der()))),
            files: vec![file_key(series)],
        }
    }

    /// Otherwise a stolen key's highest serial would lock out the key that replaces it.
    fn is_still_trusted(&self, trust: &Trust) -> bool {
        let mut keys = self.signer().into_iter().chain(self.predecessors());
        keys.any(|leaf| trust.knows(&leaf, &self.name))
    }

    fn signer(&self) -> Option<Certificate> {
        Certificate::from_der(&self.certificate).ok()
    }

    fn predecessors(&self) -> impl Iterator<Item = Certificate> {
        let parse = |der: &String| Certificate::from_der(&hex::decode(der).ok()?).ok();
        self.predecessors.iter().filter_map(parse)
    }

    /// The serials of a key that has handed over do not count, since a thief may have set them.
    fn is_succeeded_by(&self, next: &Self) -> bool {
        let is_signer = |old: Certificate| {
            self.signer()
                .is_some_and(|it| it.public_key() == old.public_key())
        };
        next.predecessors().any(is_signer)
    }

    /// Why `next` may not follow this release.
    fn conflict(&self, next: &Self) -> Option<String> {
        let Self { name, serial, .. } = self;
        if *name != next.name {
            let same_url = self.files.contains(&next.files[0]);
            same_url.then(|| {
                format!(
                    "is the vault \"{}\", but this URL served \"{name}\" before",
                    next.name
                )
            })
        } else if self.is_succeeded_by(next) {
            None
        } else {
            rollback_cause((*serial, self.digest), (next.serial, next.digest))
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

impl RollbackStore {
    pub fn new(options: &RemoteOptions) -> Self {
        let state = options.state_dir.clone().or_else(default_state_dir);
        Self {
            retired_keys: RetiredKeys::new(state.as_deref()),
            folder: state.map(|state| state.join("releases")),
        }
    }

    fn path(&self, series: &Url) -> Option<PathBuf> {
        Some(self.folder.as_ref()?.join(place_key(series) + ".json"))
    }

    /// Refuses a release that may not follow those seen.
    pub fn check(&self, series: &Url, release: &Release, trust: &Trust) -> Result<()> {
        self.retired_keys.check(release)?;
        let next = Seen::of(series, release);
        self.read_unless(series, trust, |seen| seen.conflict(&next))
            .map(drop)
    }

    /// Refuses a JAR where a vault was, since a JAR has no serial to hold it to.
    pub fn check_jar(&self, series: &Url, trust: &Trust) -> Result<()> {
        let file = file_key(series);
        let conflict = |Seen { name, files, .. }: &Seen| {
            let cause =
                || format!("is not a vault, but this URL served the vault \"{name}\" before");
            files.contains(&file).then(cause)
        };
        self.read_unless(series, trust, conflict).map(drop)
    }

    /// Checks a release again and records it, waiting for the disk. After an error the release
    /// must not be used, since nothing would then stop a server from going back on it.
    pub fn record(&self, series: &Url, release: &Release, trust: &Trust) -> Result<()> {
        self.retired_keys.check(release)?;
        self.record_serial(series, release, trust)?;
        self.retired_keys.record(release)
    }

    fn record_serial(&self, series: &Url, release: &Release, trust: &Trust) -> Result<()> {
        let next = Seen::of(series, release);
        let saved = || self.read_unless(series, trust, |seen| seen.conflict(&next));
        let mut all = saved()?;
        let is_known = all
            .iter()
            .any(|seen| seen.has_name_and_signer_of(&next) && seen.serial >= next.serial);
        if !next.clone().merge_into(&mut all) {
            return Ok(());
        }
        let write = || {
            let place = self.folder.as_ref().zip(self.path(series));
            let (folder, path) = place.ok_or_else(|| no_default_directory(Setting::StateDir))?;
            let failed = |error: io::Error| unwritable(folder, &error).caused_by(error);
            create_private_folder(folder).map_err(failed)?;
            let lock = File::create(path.with_extension("lock")).map_err(failed)?;
            lock.lock().map_err(failed)?;
            let mut all = saved()?;
            next.clone().merge_into(&mut all);
            let json = serde_json::to_vec_pretty(&all).map_err(|error| failed(error.into()))?;
            AtomicFile::with(&path, Access::Secret, &json)
                .and_then(AtomicFile::replace)
                .map_err(|error| unwritable(folder, error.reason()).caused_by(error))
        };
        // If it is on record, only its URL's query is new.
        write().or_else(|error| if is_known { Ok(()) } else { Err(error) })
    }

    /// Gives what is saved, unless a release whose signer is still trusted is in conflict.
    fn read_unless(
        &self,
        series: &Url,
        trust: &Trust,
        conflict: impl Fn(&Seen) -> Option<String>,
    ) -> Result<Vec<Seen>> {
        let saved = read(&self.path(series).unwrap_or_default())?;
        let counted = |seen| conflict(seen).filter(|_| seen.is_still_trusted(trust));
        match saved.iter().find_map(counted) {
            Some(cause) => Err(refusal(series, cause)),
            None => Ok(saved),
        }
    }
}

pub fn rolled_back(location: &Url, serial: u64, seen: u64) -> Error {
    refusal(location, lower_serial(serial, seen))
}

fn refusal(location: &Url, cause: String) -> Error {
    let remedy = "ask the publisher to pack it again with the same name and a higher serial";
    Error::new(ErrorKind::Rollback, redacted(location), cause, remedy)
}

fn unwritable(folder: &Path, cause: impl Display) -> Error {
    Error::new(
        ErrorKind::Io,
        folder.display(),
        format_args!("cannot record the new release against a rollback: {cause}"),
        "make it writable, or name another folder",
    )
    .with_setting(Setting::StateDir)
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
