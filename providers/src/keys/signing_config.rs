//! Which key signs.

use std::fmt;
use std::path::{Path, PathBuf};

use classvault::security::Certificate;
use classvault::{Error, ErrorKind, Result, Setting};

use super::{Passphrase, SigningCommand, SigningIdentity, SigningKey, TokenSigningKey, TokenUri};

/// Where the signing key is, as plain data. Its fields are the signing flags.
#[derive(Clone, Default)]
pub struct SigningConfig {
    /// A key file, or a `pkcs11:` URI.
    pub sign_key: Option<PathBuf>,
    /// A shell command that signs.
    pub sign_command: Option<String>,
    /// The key's certificate, followed by its issuers.
    pub sign_cert: Option<PathBuf>,
    /// A PKCS#12 or JKS keystore with the key.
    pub keystore: Option<PathBuf>,
    /// Which of the keystore's keys signs.
    pub alias: Option<String>,
    /// A file with the password of the keystore or key file, or the token's PIN.
    pub keystore_password_file: Option<PathBuf>,
}

impl SigningConfig {
    /// Finds the key that is to sign `output`. `ask` gets the password that no file holds, and is
    /// given what it is for.
    pub fn open(
        &self,
        output: &Path,
        ask: &dyn Fn(&Path) -> Result<Passphrase>,
    ) -> Result<Box<dyn SigningKey>> {
        let password = |wanted_by: &Path| match &self.keystore_password_file {
            Some(path) => Passphrase::read(path),
            None => ask(wanted_by),
        };
        let certificate = |origin: &dyn fmt::Display| {
            self.sign_cert.as_deref().ok_or_else(|| {
                Error::new(ErrorKind::Usage, origin, "needs its certificate", "give it")
                    .with_setting(Setting::SignCert)
            })
        };
        let refusal = |cause, remedy| {
            Error::new(ErrorKind::Usage, output.display(), cause, remedy)
                .with_setting(Setting::SignKey)
                .with_setting(Setting::Keystore)
                .with_setting(Setting::SignCommand)
        };
        Ok(match (&self.sign_key, &self.keystore, &self.sign_command) {
            (Some(key), None, None) => match TokenUri::text_of(key) {
                Some(uri) => {
                    let uri = TokenUri::parse(uri)?;
                    let shown = PathBuf::from(uri.to_string());
                    let chain = self.sign_cert.as_deref().map(Certificate::read_all);
                    Box::new(TokenSigningKey::open(uri, chain.transpose()?, || {
                        password(&shown)
                    })?)
                }
                None => {
                    let chain = certificate(&key.display())?;
                    Box::new(SigningIdentity::from_files_with_password(
                        key,
                        chain,
                        || password(key),
                    )?)
                }
            },
            (None, Some(store), None) => {
                let alias = self.alias.as_deref();
                Box::new(SigningIdentity::from_keystore(
                    store,
                    || password(store),
                    alias,
                )?)
            }
            (None, None, Some(line)) => {
                let chain = Certificate::read_all(certificate(&"the signing command")?)?;
                Box::new(SigningCommand::new(line, chain))
            }
            (None, None, None) => {
                let remedy = "give a signing key, a keystore or a signing command";
                return Err(refusal("needs one signer", remedy));
            }
            _ => return Err(refusal("has two signers", "give only one")),
        })
    }

    /// The files that hold a secret.
    pub fn secret_files(&self) -> Vec<PathBuf> {
        let uri = self.sign_key.as_deref().and_then(TokenUri::text_of);
        let pin = uri.and_then(|it| Some(TokenUri::parse(it).ok()?.pin_file()?.to_owned()));
        let files = [
            &self.sign_key,
            &self.keystore,
            &self.keystore_password_file,
            &pin,
        ];
        files.into_iter().flatten().cloned().collect()
    }
}
