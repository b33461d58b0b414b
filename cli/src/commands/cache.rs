use classvault::{Error, ErrorKind, Result};

/// Not available yet
#[derive(clap::Args)]
pub struct Cache {}

impl Cache {
    pub fn run(self) -> Result<()> {
        Err(Error::new(
            ErrorKind::Usage,
            "cache",
            "is not available yet",
            "use a later build",
        ))
    }
}
