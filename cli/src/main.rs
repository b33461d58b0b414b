//! The `classvault` executable. It parses flags, calls the libraries and prints.

mod commands;
mod options;
mod output;
mod restart;
mod secrets;

use std::process::ExitCode;

use classvault::ErrorKind;

fn main() -> ExitCode {
    secrets::take_from_environment();
    // As `java` does, since each JAR stays open. If it fails, opening one too many says so.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    commands::Cli::from_arguments()
        .run()
        .unwrap_or_else(|error| {
            output::report(&error);
            ExitCode::from(match error.kind() {
                ErrorKind::Usage | ErrorKind::ClassNotFound => 2,
                ErrorKind::Io | ErrorKind::Unreachable | ErrorKind::Replaced => 4,
                _ => 3,
            })
        })
}
