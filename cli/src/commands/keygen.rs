use std::path::PathBuf;

use clap::ArgGroup;
use classvault::text::Printable;
use classvault::{Error, ErrorKind, Result};
use classvault_providers::keys::{self, PackingSecret};

use crate::options::{SIGNERS, Signing};
use crate::output::print;

/// Make a signing key, a reader key and a packing secret
#[derive(clap::Args)]
#[command(group(ArgGroup::new("identity").args(SIGNERS).requires("packing_secret_only")))]
pub struct Keygen {
    /// Where to write signer.key, signer.crt, reader.key, reader.pub and packing.secret; none is overwritten
    dir: PathBuf,

    /// The publisher's name in the certificate
    #[arg(long, default_value = "classvault signer", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    name: String,

    /// Write only reader.key and reader.pub, as for a customer or a product
    #[arg(long, conflicts_with = "name")]
    reader_only: bool,

    /// Write only packing.secret: a new one, or the one that follows from the signing key given
    #[arg(long, conflicts_with_all = ["name", "reader_only"])]
    packing_secret_only: bool,

    #[command(flatten)]
    signing: Signing,
}

impl Keygen {
    pub fn run(self) -> Result<()> {
        let line = |name, what: &str| {
            let path = self.dir.join(name);
            print(format_args!(
                "{}  {what}",
                Printable(&path.to_string_lossy())
            ))
        };
        let secret = || {
            line(
                "packing.secret",
                "secret: keeps updates small when the signing key changes",
            )
        };
        if self.packing_secret_only {
            let path = self.dir.join("packing.secret");
            let made = if self.signing.is_given() {
                self.signing.open(&path)?.packing_secret()?.ok_or_else(|| {
                    let cause = "cannot follow from a key that is not in a file";
                    let remedy = "name no signing key, and a new one is made";
                    Error::new(ErrorKind::Usage, path.display(), cause, remedy)
                })?
            } else {
                PackingSecret::generate()?
            };
            keys::write_packing_secret(&self.dir, &made)?;
            return secret();
        }
        let reader = if self.reader_only {
            keys::generate_reader(&self.dir)?
        } else {
            let reader = keys::generate(&self.dir, &self.name)?;
            line("signer.key", "secret: signs vaults")?;
            line("signer.crt", "public: what readers pass to --trust")?;
            secret()?;
            reader
        };
        line("reader.key", "secret: opens vaults")?;
        line(
            "reader.pub",
            &format!("public: reader {reader}, for pack --reader or license --for"),
        )
    }
}
