use std::ffi::OsString;
use std::path::PathBuf;

use classvault::text::{Printable, redacted};
use classvault::{Error, ErrorKind, Result};
use classvault_providers::export::unpack;
use classvault_providers::location;
use pollster::block_on;

use crate::options::{Access, opener};
use crate::output::{print, progress};

/// Write a vault's members as JARs, in plaintext
#[derive(clap::Args)]
pub struct Unpack {
    /// The vault's path or URL
    vault: OsString,

    /// Where to write the JARs; none is overwritten
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,

    #[command(flatten)]
    access: Access,
}

impl Unpack {
    pub fn run(self) -> Result<()> {
        let location = location::parse(&self.vault)?;
        let opener = opener(&self.access.config_for(std::slice::from_ref(&self.vault))?)?;
        let Some(vault) = block_on(opener.open(&location))?.vault else {
            return Err(Error::new(
                ErrorKind::Usage,
                redacted(&location),
                "is not a vault",
                "use it as it is",
            ));
        };
        let bar = progress("unpacking", vault.content_size());
        let written = unpack(&vault, &self.output, |bytes| bar.inc(bytes))?;
        drop(bar);
        written
            .iter()
            .try_for_each(|path| print(Printable(&path.to_string_lossy())))
    }
}
