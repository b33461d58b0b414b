use std::path::PathBuf;
use std::sync::Arc;

use classvault::Result;
use classvault_providers::config::{Config, Input};
use classvault_providers::open::Opener;
use classvault_providers::remote::RemoteOptions;

use super::network::Network;
use crate::{output, secrets};

/// Whom to trust, the secrets that open a vault, and how servers are reached.
#[derive(clap::Args)]
#[command(next_help_heading = "Opening vaults")]
pub struct Access {
    /// A TOML file of settings, named as these flags are. The flags add to it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// A trusted signer's certificate, a keytool truststore or a TOML policy
    #[arg(long, value_name = "FILE")]
    trust: Vec<PathBuf>,

    /// A file with a PKCS#12 truststore's password [or CLASSVAULT_TRUSTSTORE_PASSWORD]
    #[arg(long, value_name = "FILE")]
    truststore_password_file: Option<PathBuf>,

    /// A reader key's file or pkcs11: URI [or its PEM text in CLASSVAULT_KEY]
    #[arg(long, value_name = "FILE")]
    key: Vec<PathBuf>,

    /// A shell command that prints a reader key, run once a trusted vault needs it
    #[arg(long, value_name = "COMMAND")]
    key_command: Option<String>,

    /// A licence, which the reader key opens
    #[arg(long, value_name = "FILE")]
    license: Vec<PathBuf>,

    /// A file with the vault's passphrase [or CLASSVAULT_PASSPHRASE, or a prompt]
    #[arg(long, value_name = "FILE")]
    passphrase_file: Option<PathBuf>,

    /// Say what is fetched, from where, and how long it takes
    #[arg(short, long)]
    verbose: bool,

    #[command(flatten)]
    network: Network,
}

impl Access {
    /// The file's settings, with these flags and a command's `own` on top. Locations on the command
    /// line replace the file's.
    pub fn config(&self, own: Config) -> Result<Config> {
        if self.verbose {
            output::be_verbose();
        }
        let file = self.config.as_deref().map(Config::read).transpose()?;
        let mut file = file.unwrap_or_default();
        if !own.locations.is_empty() {
            file.locations.clear();
        }
        let flags = Config {
            trust: self.trust.iter().cloned().map(Input::File).collect(),
            truststore_password_file: self.truststore_password_file.clone(),
            key: self.key.iter().cloned().map(Input::File).collect(),
            key_command: self.key_command.clone(),
            license: self.license.iter().cloned().map(Input::File).collect(),
            passphrase_file: self.passphrase_file.clone(),
            ..self.network.config()
        };
        Ok(file.overlaid_with(flags).overlaid_with(own))
    }

    /// The same for a command that has only locations of its own.
    pub fn config_for(&self, locations: &[std::ffi::OsString]) -> Result<Config> {
        self.config(Config {
            locations: locations.to_vec(),
            ..Config::default()
        })
    }
}

/// Reads the files, and adds the environment's secrets and the terminal.
pub fn opener(config: &Config) -> Result<Opener> {
    let defaults = RemoteOptions {
        notify: Arc::new(|line| output::notice(line)),
        progress: output::download_progress("downloading".into()),
        ..RemoteOptions::default()
    };
    config.opener_with(secrets::for_opening()?, defaults)
}
