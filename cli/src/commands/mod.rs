//! One module for each command.

mod cache;
mod check;
mod inspect;
mod keygen;
mod manual;
mod pack;
mod run;
mod serve;
mod unpack;
mod verify;

use std::process::ExitCode;

use classvault::Result;

/// Runs Java applications from encrypted, signed vaults, on disk or over HTTP.
#[derive(clap::Parser)]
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
    Pack(pack::Pack),
    Run(run::Run),
    Verify(verify::Verify),
    Inspect(inspect::Inspect),
    Check(check::Check),
    Unpack(unpack::Unpack),
    Serve(serve::Serve),
    Cache(cache::Cache),
    Manual(manual::Manual),
}

impl Cli {
    /// Runs the command.
    pub fn run(self) -> Result<ExitCode> {
        let done = match self.command {
            Command::Run(command) => return command.run(),
            Command::Check(command) => return command.run(),
            Command::Keygen(command) => command.run(),
            Command::Pack(command) => command.run(),
            Command::Verify(command) => command.run(),
            Command::Inspect(command) => command.run(),
            Command::Unpack(command) => command.run(),
            Command::Serve(command) => command.run(),
            Command::Cache(command) => command.run(),
            Command::Manual(command) => command.run(),
        };
        done.map(|()| ExitCode::SUCCESS)
    }
}
