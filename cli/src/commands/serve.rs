use classvault::{Error, ErrorKind, Result};

/// Not available yet
#[derive(clap::Args)]
pub struct Serve {}

impl Serve {
    pub fn run(self) -> Result<()> {
        Err(Error::new(
            ErrorKind::Usage,
            "serve",
            "is not available yet",
            "use a later build",
        ))
    }
}
