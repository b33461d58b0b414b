//! Starting this process over, when it needs another JVM than the one that is booting.

use std::env;
use std::ffi::OsString;
use std::process::Command;

use classvault::Error;
use classvault_jvm::Restart;
use classvault_providers::config::Config;

use crate::{os, secrets};

/// What starts over with the same arguments, folder and secrets, and with `variables`. There is none
/// if a secret came from a pipe, or if the process has started over already.
pub fn prepare(config: &Config, variables: Vec<(OsString, OsString)>) -> Option<Restart> {
    if secrets::RESTARTED.get().is_some() || !config.secret_files().all(|path| path.is_file()) {
        return None;
    }
    let (program, folder) = (env::current_exe().ok()?, env::current_dir().ok()?);
    let secrets = secrets::variables();
    Some(Box::new(move |more| {
        let mut command = Command::new(&program);
        command.args(env::args_os().skip(1)).current_dir(folder);
        command.envs(variables).envs(more);
        for (name, value) in &secrets {
            command.env(name, &*String::from_utf8_lossy(value));
        }
        command.env(secrets::RESTARTED.0, "1");
        Error::io(&program, os::replace_process(&mut command))
    }))
}
