//! The `classvault` executable. It parses flags, calls the libraries and prints.

mod commands;
mod options;
mod output;

use std::process::ExitCode;

use classvault_launcher::{exit_code, prepare_process, restart, secrets};

classvault_jvm::export_file_hooks!();

fn main() -> ExitCode {
    prepare_process();
    commands::Cli::from_arguments()
        .run()
        .unwrap_or_else(|error| {
            output::report(&error);
            exit_code(&error)
        })
}
