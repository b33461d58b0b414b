//! Where the cache and the rollback records are by default.

use std::env;
use std::path::{Path, PathBuf};

use classvault::{Error, ErrorKind, Setting};
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

pub(crate) use crate::os::create_private_folder;

pub fn default_cache_dir() -> Option<PathBuf> {
    let users = choose_native_strategy().ok().map(|it| it.cache_dir());
    choose(users, "CACHE_DIRECTORY")
}

pub fn default_state_dir() -> Option<PathBuf> {
    let base = choose_native_strategy().ok();
    // On Windows the data folder roams between computers, and the cache's does not.
    let other = |it: &dyn BaseStrategy| {
        if cfg!(windows) {
            it.cache_dir()
        } else {
            it.data_dir()
        }
    };
    let users = base.map(|it| it.state_dir().unwrap_or_else(|| other(&it)));
    choose(users, "STATE_DIRECTORY")
}

/// systemd's folder for the service, unless only the user's has been used so far.
fn choose(users: Option<PathBuf>, systemd_variable: &str) -> Option<PathBuf> {
    let listed = env::var_os(systemd_variable);
    let services = listed.and_then(|list| env::split_paths(&list).find(|it| it.is_absolute()));
    let [services, users] = [services, users].map(|base| Some(base?.join("classvault")));
    match services {
        Some(own) if own.exists() || !users.as_deref().is_some_and(Path::exists) => Some(own),
        _ => users,
    }
}

pub fn no_default_directory(setting: Setting) -> Error {
    let remedy = "set it, or name a folder";
    Error::new(ErrorKind::Io, "HOME", "is not set", remedy).with_setting(setting)
}
