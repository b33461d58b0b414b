//! Starting this process over, for an update that needs another JVM than the one that is booting.

use std::env;
use std::process::Command;

use classvault::Error;
use classvault_providers::config::Config;

use crate::secrets;

/// What starts over with the same arguments, folder and secrets. There is none if a secret came
/// from a pipe, or if the process has started over already.
pub fn prepare(config: &Config) -> Option<impl FnOnce() -> Error + use<>> {
    if secrets::RESTARTED.get().is_some() || !config.secret_files().all(|path| path.is_file()) {
        return None;
    }
    let (program, folder) = (env::current_exe().ok()?, env::current_dir().ok()?);
    let variables = secrets::variables();
    Some(move || {
        let mut command = Command::new(&program);
        command.args(env::args_os().skip(1)).current_dir(folder);
        for (name, value) in &variables {
            command.env(name, &*String::from_utf8_lossy(value));
        }
        Error::io(
            &program,
            replace_process(command.env(secrets::RESTARTED.0, "1")),
        )
    })
}

#[cfg(unix)]
fn replace_process(command: &mut Command) -> std::io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn replace_process(command: &mut Command) -> std::io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
