//! An application's own executable: a copy of `classvault-launcher`, with [`Settings`] and perhaps
//! the vault attached. `classvault run` shares its handling of the process and the terminal.

mod attachment;
mod customer;
mod operator;
mod os;
mod policy;
mod program_file;
pub mod restart;
mod run;
mod screen;
pub mod secrets;
mod settings;
pub mod terminal;

use std::process::ExitCode;

use classvault::{Error, ErrorKind};

pub use attachment::{Blueprint, LauncherFile};
pub use run::main;
pub use settings::Settings;

/// What `main` does first, while it is the only thread.
pub fn prepare_process() {
    secrets::take_from_environment();
    // As `java` does, since each JAR stays open. If it fails, opening one too many says so.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
}

/// 2 for usage, 3 for a refusal, and 4 for what could not be read or reached.
pub fn exit_code(error: &Error) -> ExitCode {
    ExitCode::from(match error.kind() {
        ErrorKind::Usage | ErrorKind::ClassNotFound => 2,
        ErrorKind::Io | ErrorKind::Unreachable | ErrorKind::Replaced => 4,
        _ => 3,
    })
}
