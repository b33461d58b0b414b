//! One module for each command.

mod cache;
mod check;
mod fetch;
#[cfg(test)]
mod flag_reference;
mod handover;
mod inspect;
mod keygen;
mod launcher;
mod license;
mod manual;
mod pack;
mod run;
mod serve;
mod unpack;
mod verify;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use classvault::Result;

const AFTER_HELP: &str = "\
A first vault:
  classvault keygen keys
  classvault pack app.jar -o app.vault \\
      --sign-key keys/signer.key --sign-cert keys/signer.crt --reader keys/reader.pub
  classvault run app.vault --trust keys/signer.crt --key keys/reader.key

Exit codes: 0 done, 1 check found problems, 2 usage, 3 refused, 4 could not read or reach.
`run` passes on the application's own.";

/// Runs Java applications from encrypted, signed vaults, on disk or over HTTP.
#[derive(Parser)]
#[command(name = "classvault", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Keygen(keygen::Keygen),
    Pack(Box<pack::Pack>),
    Run(run::Run),
    Launcher(launcher::Launcher),
    Fetch(fetch::Fetch),
    Verify(verify::Verify),
    Inspect(inspect::Inspect),
    Check(check::Check),
    Unpack(unpack::Unpack),
    License(license::License),
    Handover(handover::Handover),
    Serve(serve::Serve),
    Cache(cache::Cache),
    Manual(manual::Manual),
}

impl Cli {
    /// Parses the process's arguments, or exits with a message.
    pub fn from_arguments() -> Self {
        Self::try_parse().unwrap_or_else(|mut error| {
            let tips = Vec::from_iter(tips(&error).into_iter().map(Into::into));
            if !tips.is_empty() {
                error.insert(ContextKind::Suggested, ContextValue::StyledStrs(tips));
            }
            error.exit()
        })
    }

    /// Runs the command.
    pub fn run(self) -> Result<ExitCode> {
        let done = match self.command {
            Command::Run(command) => return command.run(),
            Command::Check(command) => return command.run(),
            Command::Keygen(command) => command.run(),
            Command::Pack(command) => command.run(),
            Command::Launcher(command) => command.run(),
            Command::Fetch(command) => command.run(),
            Command::Verify(command) => command.run(),
            Command::Inspect(command) => command.run(),
            Command::Unpack(command) => command.run(),
            Command::License(command) => command.run(),
            Command::Handover(command) => command.run(),
            Command::Serve(command) => command.run(),
            Command::Cache(command) => command.run(),
            Command::Manual(command) => command.run(),
        };
        done.map(|()| ExitCode::SUCCESS)
    }
}

/// What to do about a newcomer's likely mistakes, where clap would say nothing or mislead.
fn tips(error: &clap::Error) -> Vec<&'static str> {
    let command = std::env::args_os().nth(1).unwrap_or_default();
    match error.kind() {
        // clap's own tip would hand -Xmx1g to the application.
        ErrorKind::UnknownArgument if command == "run" => {
            let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string);
            run::tips(&argument.unwrap_or_default()).into()
        }
        ErrorKind::InvalidSubcommand if Path::new(&command).extension().is_some() => {
            vec!["to start an application, use `classvault run`"]
        }
        _ => Vec::new(),
    }
}
