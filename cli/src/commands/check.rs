use classvault::{Error, ErrorKind, Result};

/// Not available yet
#[derive(clap::Args)]
pub struct Check {}

impl Check {
    pub fn run(self) -> Result<std::process::ExitCode> {
        Err(Error::new(
            ErrorKind::Usage,
            "check",
            "is not available yet",
            "use a later build",
        ))
    }
}
