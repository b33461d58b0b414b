use std::ffi::OsString;

use classvault::Result;
use classvault::text::{Printable, redacted};
use classvault_providers::config::Config;
use pollster::block_on;

use crate::options::{Access, opener};
use crate::output::print;

/// Download, verify and cache, without running
#[derive(clap::Args)]
pub struct Fetch {
    /// The URLs of vaults and JARs
    #[arg(required_unless_present = "config")]
    location: Vec<OsString>,

    /// Admit JARs that nobody has signed or pinned; never a bad signature
    #[arg(long)]
    allow_unsigned: bool,

    #[command(flatten)]
    access: Access,
}

impl Fetch {
    pub fn run(self) -> Result<()> {
        let config = self.access.config(Config {
            locations: self.location,
            allow_unsigned: self.allow_unsigned,
            ..Config::default()
        })?;
        let opener = opener(&config)?;
        for location in config.required_locations()? {
            let release = block_on(opener.download(&location))?;
            let header = release.as_ref().map(|release| release.header());
            let vault = header.map(|it| format!("{}, serial {}, ", it.name, it.serial));
            let line = format!(
                "{}: {}ready to run offline",
                redacted(&location),
                vault.unwrap_or_default()
            );
            print(Printable(&line))?;
        }
        Ok(())
    }
}
