//! What a publisher can set.

use std::path::{Path, PathBuf};

use classvault::{Error, ErrorKind, Result, Setting};
use foldhash::HashSet;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use super::{PackContext, usage};
use crate::keys::{Passphrase, ReaderPublicKey, SigningIdentity};
use crate::vault::Readers;

/// The settings of one [`pack`](super::pack), as plain data. Its keys are the command's flags.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PackConfig {
    /// The paths or URLs of JARs, directories, a Spring Boot JAR, or a vault to sign anew.
    pub input: Vec<PathBuf>,
    /// The vault to write.
    pub output: PathBuf,
    /// The signing key, as PKCS#8 PEM.
    pub sign_key: Option<PathBuf>,
    /// The signing key's certificate, followed by its issuers.
    pub sign_cert: Option<PathBuf>,
    /// A PKCS#12 keystore with the signing key.
    pub keystore: Option<PathBuf>,
    /// Which of the keystore's keys signs.
    pub alias: Option<String>,
    /// A file with the keystore's password.
    pub keystore_password_file: Option<PathBuf>,
    /// Files with the public keys of the readers.
    pub reader: Vec<PathBuf>,
    /// A file with the passphrase to encrypt with. Beside other readers, it only opens an input.
    pub passphrase_file: Option<PathBuf>,
    /// Whether to sign only, so that anybody can read the vault.
    pub no_encrypt: bool,
    /// The class that `run` starts, which a member must hold.
    pub main: Option<String>,
    /// JREs or jlink images to run it in, one for each platform.
    pub runtime: Vec<PathBuf>,
    /// Options for the JVM that runs it.
    pub jvm_option: Vec<String>,
    /// The lowest Java version that runs it, such as 17.
    pub min_java_version: Option<u32>,
    /// A folder whose every file goes in, at its relative path. The inputs are the class path.
    pub tree: Option<PathBuf>,
    /// Modules and folders of modules, as for `java --module-path`.
    pub module_path: Vec<PathBuf>,
    /// The module that `run` starts, as `NAME` or `NAME/CLASS`.
    pub module: Option<String>,
    /// Whether classes report no signer to Java. Every check still runs.
    pub no_code_signers: bool,
    /// The public name.
    pub name: Option<String>,
    /// The number of this release.
    pub serial: Option<u64>,
    /// When clients stop accepting it: `2031-12-31` (its start, in UTC) or `2031-12-31T18:00+01:00`.
    pub expires: Option<String>,
    /// A recorded start-up profile.
    pub profile: Option<PathBuf>,
}

impl PackConfig {
    pub(super) fn identity(&self, context: &PackContext<'_>) -> Result<SigningIdentity> {
        let refusal = |cause, remedy| usage(&self.output, cause, remedy);
        match (&self.sign_key, &self.sign_cert, &self.keystore) {
            (Some(key), Some(certificate), None) => SigningIdentity::from_files(key, certificate),
            (None, _, Some(keystore)) => {
                let password = || match &self.keystore_password_file {
                    Some(path) => Passphrase::read(path),
                    None => (context.keystore_password)(keystore),
                };
                SigningIdentity::from_keystore(keystore, password, self.alias.as_deref())
            }
            (Some(key), None, None) => {
                Err(usage(key, "needs its certificate", "give it").with_setting(Setting::SignCert))
            }
            (None, _, None) => Err(
                refusal("needs one signer", "give a signing key or a keystore")
                    .with_setting(Setting::SignKey)
                    .with_setting(Setting::Keystore),
            ),
            (Some(_), _, Some(_)) => Err(refusal("has two signers", "give only one")
                .with_setting(Setting::SignKey)
                .with_setting(Setting::Keystore)),
        }
    }

    /// Exactly one kind must be given. Beside another, a passphrase can only be for opening an input.
    pub(super) fn readers(
        &self,
        passphrase: Option<Passphrase>,
        has_vault_input: bool,
    ) -> Result<Readers> {
        let is_only_kind = self.reader.is_empty() && !self.no_encrypt;
        let has_no_other_use = self.passphrase_file.is_some() && !has_vault_input;
        let passphrase = passphrase.filter(|_| is_only_kind || has_no_other_use);
        let cause = match (&self.reader[..], passphrase, self.no_encrypt) {
            ([_, ..], None, false) => return self.reader_keys().map(Readers::Keys),
            ([], Some(passphrase), false) => return Ok(Readers::Passphrase(passphrase)),
            ([], None, true) => return Ok(Readers::Anybody),
            ([], None, false) => "has no readers",
            _ => "has two kinds of reader",
        };
        let remedy = "give one of readers' keys, a passphrase and no encryption";
        Err(usage(&self.output, cause, remedy)
            .with_setting(Setting::Reader)
            .with_setting(Setting::PassphraseFile)
            .with_setting(Setting::NoEncrypt))
    }

    fn reader_keys(&self) -> Result<Vec<ReaderPublicKey>> {
        let (mut keys, mut seen) = (Vec::new(), HashSet::default());
        for path in &self.reader {
            keys.extend(ReaderPublicKey::read_all(path)?);
        }
        keys.retain(|key| seen.insert(key.clone()));
        Ok(keys)
    }

    pub(super) fn expiry(&self) -> Result<Option<Timestamp>> {
        let parse = |text: &String| {
            // A date's parser would also take a time with no offset, and drop it.
            let parsed = match Date::strptime("%Y-%m-%d", text) {
                Ok(date) => date.to_zoned(TimeZone::UTC).map(|time| time.timestamp()),
                Err(_) => text.parse(),
            };
            parsed.map_err(|error| {
                let remedy = "write it as in 2031-12-31 or 2031-12-31T18:00+01:00";
                Error::new(
                    ErrorKind::Usage,
                    text,
                    "is not a date, or a time with its offset",
                    remedy,
                )
                .with_setting(Setting::Expires)
                .caused_by(error)
            })
        };
        self.expires.as_ref().map(parse).transpose()
    }

    pub(super) fn secret_files(&self) -> impl Iterator<Item = &Path> {
        let files = [
            &self.sign_key,
            &self.keystore,
            &self.keystore_password_file,
            &self.passphrase_file,
        ];
        files.into_iter().filter_map(Option::as_deref)
    }
}
