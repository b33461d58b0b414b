//! The latest time seen, so that setting the clock back revives no licence.
//!
//! Each licence remembers from its first use on. So a new one mends a clock that once ran far ahead.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::Path;

use classvault::{Error, Result};
use jiff::Timestamp;

use super::License;
use crate::atomic::{Access, AtomicFile};
use crate::remote::directories::{create_private_folder, default_state_dir};

/// The record may lag by this many seconds, so that few starts wait for the disk. It never lags
/// behind the expiry of the licence in use.
const LAG: i64 = 3600;

/// Seconds since 1970, by the digest of each licence.
type Record = BTreeMap<String, i64>;

/// Records `now`, and gives the latest time seen. A record that is damaged or cannot be written
/// stops nothing, since whoever could cause that could also delete it.
pub(super) fn latest(state_dir: Option<&Path>, license: &License, now: Timestamp) -> Timestamp {
    let Some(folder) = state_dir.map(Path::to_owned).or_else(default_state_dir) else {
        return now;
    };
    let (path, name) = (folder.join("licenses.json"), hex::encode(license.digest));
    let seen = read(&path).get(&name).copied();
    let now_second = now.as_second();
    let expiry = license.terms.expires.map_or(i64::MAX, Timestamp::as_second);
    let is_due = seen.is_none_or(|seen| {
        now_second.saturating_sub(seen) >= LAG || (seen < expiry && expiry <= now_second)
    });
    if is_due && let Err(error) = record(&folder, &path, name, now_second) {
        log::debug!("the time is not recorded: {error}");
    }
    let seen = seen.and_then(|second| Timestamp::from_second(second).ok());
    seen.map_or(now, |seen| seen.max(now))
}

fn record(folder: &Path, path: &Path, name: String, now: i64) -> Result<()> {
    let failed = |error| Error::io(path, error);
    create_private_folder(folder).map_err(failed)?;
    let lock = File::create(path.with_extension("lock")).map_err(failed)?;
    lock.lock().map_err(failed)?;
    let mut all = read(path);
    all.entry(name).or_insert(now);
    all.values_mut().for_each(|seen| *seen = now.max(*seen));
    let json = serde_json::to_vec_pretty(&all).map_err(|error| failed(error.into()))?;
    AtomicFile::with(path, Access::Secret, &json)?.replace()
}

fn read(path: &Path) -> Record {
    let json = fs::read(path).unwrap_or_default();
    serde_json::from_slice(&json).unwrap_or_default()
}
