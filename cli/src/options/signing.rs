use std::path::{Path, PathBuf};

use classvault::{Error, ErrorKind, Result};
use classvault_providers::keys::{Passphrase, SigningConfig, SigningKey};

use crate::secrets;

/// The flags of which one says where the signing key is.
pub const SIGNERS: [&str; 3] = ["sign_key", "keystore", "sign_command"];

/// Which key signs.
#[derive(clap::Args)]
#[command(next_help_heading = "Signing")]
pub struct Signing {
    /// The signing key's file, or a pkcs11: URI
    #[arg(long, value_name = "FILE")]
    sign_key: Option<PathBuf>,

    /// A shell command that signs its standard input, as `openssl dgst -sign` does
    #[arg(long, value_name = "COMMAND", requires = "sign_cert")]
    sign_command: Option<String>,

    /// The signing key's certificate, followed by its issuers
    #[arg(long, value_name = "FILE", conflicts_with = "keystore")]
    sign_cert: Option<PathBuf>,

    /// A PKCS#12 or JKS keystore with the signing key
    #[arg(long, value_name = "FILE")]
    keystore: Option<PathBuf>,

    /// Which of the keystore's keys signs
    #[arg(long, conflicts_with_all = ["sign_key", "sign_command"])]
    alias: Option<String>,

    /// A file with the password of the keystore or key, or the token's PIN [or CLASSVAULT_KEYSTORE_PASSWORD, or a prompt]
    #[arg(long, value_name = "FILE", conflicts_with = "sign_command")]
    keystore_password_file: Option<PathBuf>,
}

impl Signing {
    pub fn config(self) -> SigningConfig {
        SigningConfig {
            sign_key: self.sign_key,
            sign_command: self.sign_command,
            sign_cert: self.sign_cert,
            keystore: self.keystore,
            alias: self.alias,
            keystore_password_file: self.keystore_password_file,
        }
    }

    pub fn is_given(&self) -> bool {
        self.sign_key.is_some() || self.keystore.is_some() || self.sign_command.is_some()
    }

    /// Finds the key that is to sign `output`.
    pub fn open(self, output: &Path) -> Result<Box<dyn SigningKey>> {
        self.config().open(output, &keystore_password)
    }
}

/// The password of a keystore or key file, or a token's PIN, from the environment or the terminal.
pub fn keystore_password(wanted_by: &Path) -> Result<Passphrase> {
    match secrets::KEYSTORE_PASSWORD.passphrase()? {
        Some(password) => Ok(password),
        None if secrets::can_ask() => secrets::ask("Password or PIN of the signing key"),
        None => Err(Error::new(
            ErrorKind::Usage,
            wanted_by.display(),
            "needs its password",
            "give it with --keystore-password-file or in CLASSVAULT_KEYSTORE_PASSWORD",
        )),
    }
}
