use std::path::PathBuf;

use classvault::Result;
use classvault::text::Printable;
use classvault_providers::keys;

use crate::output::print;

/// Make a signing key and a reader key
#[derive(clap::Args)]
pub struct Keygen {
    /// Where to write signer.key, signer.crt, reader.key and reader.pub; none is overwritten
    dir: PathBuf,

    /// The publisher's name in the certificate
    #[arg(long, default_value = "classvault signer", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: String,
}

impl Keygen {
    pub fn run(self) -> Result<()> {
        let reader = keys::generate(&self.dir, &self.name)?;
        let path = |name| Printable(&self.dir.join(name).to_string_lossy()).to_string();
        print(format_args!(
            "{}  secret: signs vaults\n{}  public: what readers pass to --trust\n\
             {}  secret: opens vaults\n{}  public: reader {reader}, for pack --reader",
            path("signer.key"),
            path("signer.crt"),
            path("reader.key"),
            path("reader.pub"),
        ))
    }
}
