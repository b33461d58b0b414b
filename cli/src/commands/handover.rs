use std::path::PathBuf;

use clap::ArgGroup;
use classvault::security::{Certificate, KeyAlgorithm};
use classvault::text::Printable;
use classvault::{Error, ErrorKind, Result};
use classvault_providers::atomic::{Access, AtomicFile, Batch, check_vacant};
use classvault_providers::vault;

use crate::options::{SIGNERS, Signing};
use crate::output::print;

/// Sign, with the old key, that a new key signs a vault from now on
#[derive(clap::Args)]
#[command(group(ArgGroup::new("identity").required(true).args(SIGNERS)))]
pub struct Handover {
    /// The new key's certificate
    #[arg(long, value_name = "FILE")]
    to: PathBuf,

    /// The vault's name. Repeat it for each vault that the new key takes over
    #[arg(long, required = true)]
    name: Vec<String>,

    /// The file to write, for `pack --handover`; none is overwritten
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    #[command(flatten)]
    signing: Signing,
}

impl Handover {
    pub fn run(self) -> Result<()> {
        let successor = &Certificate::read_all(&self.to)?[0];
        if KeyAlgorithm::of(successor).is_none() {
            let cause = "has a kind of key that cannot sign vaults";
            let remedy = "give the certificate of an Ed25519, EC or RSA key";
            return Err(Error::new(
                ErrorKind::Usage,
                self.to.display(),
                cause,
                remedy,
            ));
        }
        check_vacant(&self.output)?;
        let key = self.signing.open(&self.output)?;
        let sign = |name: &String| Ok(vault::Handover::sign(&*key, name, successor)?.to_pem());
        let text: String = self.name.iter().map(sign).collect::<Result<_>>()?;
        let mut batch = Batch::default();
        batch.add(AtomicFile::with(
            &self.output,
            Access::Shared,
            text.as_bytes(),
        )?)?;
        batch.keep();
        print(Printable(&format!(
            "{}: {} hands {} over to {successor}",
            self.output.display(),
            key.chain()[0],
            self.name.join(", "),
        )))
    }
}
