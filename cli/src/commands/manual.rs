use std::fs;
use std::path::PathBuf;

use clap::{Command, CommandFactory};
use clap_complete::Shell;
use clap_mangen::Man;
use classvault::text::Printable;
use classvault::{Error, Result};
use classvault_providers::atomic::{Access, AtomicFile};

use super::Cli;
use crate::output::print;

const COMPLETIONS: [(Shell, &str, &str); 3] = [
    (Shell::Bash, "bash-completion/completions", "classvault"),
    (Shell::Fish, "fish/vendor_completions.d", "classvault.fish"),
    (Shell::Zsh, "zsh/site-functions", "_classvault"),
];

/// Write the man pages, and completions for bash, fish and zsh
#[derive(clap::Args)]
pub struct Manual {
    /// A share folder, such as ~/.local/share
    dir: PathBuf,
}

impl Manual {
    pub fn run(self) -> Result<()> {
        for (shell, folder, name) in COMPLETIONS {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "classvault", &mut script);
            self.write(folder, name, &script)?;
        }
        let mut command = Cli::command().disable_help_subcommand(true);
        command.build();
        self.write_pages(&command)
    }

    fn write_pages(&self, command: &Command) -> Result<()> {
        let (man, mut page) = (Man::new(command.clone()), Vec::new());
        let name = man.get_filename();
        man.render(&mut page)
            .map_err(|error| Error::io(&name, error))?;
        self.write("man/man1", &name, &page)?;
        command
            .get_subcommands()
            .try_for_each(|it| self.write_pages(it))
    }

    fn write(&self, folder: &str, name: &str, bytes: &[u8]) -> Result<()> {
        let folder = self.dir.join(folder);
        fs::create_dir_all(&folder).map_err(|error| Error::io(&folder, error))?;
        let path = folder.join(name);
        AtomicFile::with(&path, Access::Shared, bytes)?.replace()?;
        print(Printable(&path.to_string_lossy()))
    }
}
