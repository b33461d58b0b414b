use std::path::{Path, PathBuf};

use classvault::text::decode;
use classvault::{Result, Url};
use classvault_providers::keys::{Passphrase, ReaderKey};
use classvault_providers::open::Opener;

use super::network::Network;
use crate::secrets;

/// Whom to trust, and the secrets that open a vault.
#[derive(clap::Args)]
pub struct Access {
    /// A trusted signer's certificate, a keytool truststore or a TOML policy
    #[arg(long, value_name = "FILE")]
    pub trust: Vec<PathBuf>,

    /// A reader key [or its PEM text in CLASSVAULT_KEY]
    #[arg(long, value_name = "FILE")]
    pub key: Vec<PathBuf>,

    /// A file with the vault's passphrase [or CLASSVAULT_PASSPHRASE, or a prompt]
    #[arg(long, value_name = "FILE")]
    pub passphrase_file: Option<PathBuf>,

    #[command(flatten)]
    pub network: Network,
}

impl Access {
    /// Reads the files. A passphrase that was not given is asked for when a vault needs it.
    /// A login that names no server is for that of `locations`.
    pub fn opener_for(&self, locations: &[Url]) -> Result<Opener> {
        self.opener_at(locations, self.passphrase()?)
    }

    /// For a caller that has read the passphrase, since a pipe gives it only once.
    pub fn opener_at(&self, locations: &[Url], passphrase: Option<Passphrase>) -> Result<Opener> {
        let mut opener = Opener {
            remote: self.network.remote(locations)?,
            ..Opener::default()
        };
        let password = secrets::TRUSTSTORE_PASSWORD.get();
        let password = password
            .as_ref()
            .map(|bytes| decode(bytes, secrets::TRUSTSTORE_PASSWORD.0))
            .transpose()?;
        for path in &self.trust {
            opener.trust.add_file_with_password(path, password)?;
        }
        for path in &self.key {
            opener.keys.add_key(ReaderKey::read(path)?);
        }
        if let Some(pem) = secrets::KEY.get() {
            opener
                .keys
                .add_key(ReaderKey::from_pem(&pem, secrets::KEY.0)?);
        }
        match passphrase {
            Some(passphrase) => opener.keys.set_passphrase(passphrase),
            None if secrets::can_ask() => opener
                .keys
                .ask_for_passphrase(|| secrets::ask("Vault passphrase")),
            None => {}
        }
        Ok(opener)
    }

    /// The passphrase from the file or the environment.
    pub fn passphrase(&self) -> Result<Option<Passphrase>> {
        match &self.passphrase_file {
            Some(path) => Passphrase::read(path).map(Some),
            None => secrets::PASSPHRASE.passphrase(),
        }
    }

    /// The given files that hold a secret.
    pub fn secret_files(&self) -> impl Iterator<Item = &Path> {
        let own = self.key.iter().chain(&self.passphrase_file);
        own.map(PathBuf::as_path).chain(self.network.secret_files())
    }

    /// Whether a key or passphrase was given, for commands that can do without.
    pub fn has_secret(&self) -> bool {
        let in_environment = secrets::KEY.get().or(secrets::PASSPHRASE.get()).is_some();
        in_environment || !self.key.is_empty() || self.passphrase_file.is_some()
    }
}
