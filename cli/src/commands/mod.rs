//! One module for each command.

mod cache;
mod check;
mod fetch;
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

use std::process::ExitCode;

use clap::Parser;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use classvault::Result;

/// Runs Java applications from encrypted, signed vaults, on disk or over HTTP.
#[derive(Parser)]
#[command(
    name = "classvault",
    version,
    after_help = "Exit codes: 0 done, 1 check found problems, 2 usage, 3 refused, 4 could not read or reach.\n\
                  `run` passes on the application's own."
)]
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
            let is_run = std::env::args_os().nth(1).is_some_and(|it| it == "run");
            if is_run && error.kind() == ErrorKind::UnknownArgument {
                // clap's own tip would hand -Xmx1g to the application.
                let argument = error.get(ContextKind::InvalidArg).map(ToString::to_string);
                let tips = run::tips(&argument.unwrap_or_default())
                    .map(Into::into)
                    .into();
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
