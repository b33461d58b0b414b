//! What a publisher can set.

use std::path::PathBuf;

use classvault::{ErrorKind, Result, Setting};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::usage;
use crate::keys::{Passphrase, ReaderPublicKey, SigningConfig};
use crate::vault::Readers;

/// The settings of one [`pack`](super::pack), as plain data. Its keys are the command's flags.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct PackConfig {
    /// The paths or URLs of JARs, directories, a Spring Boot JAR, or a vault to sign anew.
    pub input: Vec<PathBuf>,
    /// The vault to write.
    pub output: PathBuf,
    /// The signing key's file, or a `pkcs11:` URI.
    pub sign_key: Option<PathBuf>,
    /// A shell command that signs.
    pub sign_command: Option<String>,
    /// The signing key's certificate, followed by its issuers.
    pub sign_cert: Option<PathBuf>,
    /// A PKCS#12 or JKS keystore with the signing key.
    pub keystore: Option<PathBuf>,
    /// Which of the keystore's keys signs.
    pub alias: Option<String>,
    /// A file with the password of the keystore or key file, or the token's PIN.
    pub keystore_password_file: Option<PathBuf>,
    /// A file with the packing secret, in place of the one that follows from the signing key.
    pub packing_secret: Option<PathBuf>,
    /// The URL of an RFC 3161 timestamp authority.
    pub timestamp: Option<String>,
    /// Files with the hand-overs that lead to the signing key.
    pub handover: Vec<PathBuf>,
    /// Files or folders with the public keys of the readers.
    pub reader: Vec<PathBuf>,
    /// The same for customers whose licences do not open this release.
    pub revoke: Vec<PathBuf>,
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
    /// Whether to run the application once, and store its start-up profile and archive.
    pub train: bool,
    /// The JDK of the training run.
    pub java_home: Option<PathBuf>,
    /// The training run's JVM options.
    pub train_option: Vec<String>,
    /// The training run's arguments.
    pub train_args: Vec<String>,
    /// How many seconds the training run may take.
    pub train_timeout: Option<u64>,
    /// The public name.
    pub name: Option<String>,
    /// The number of this release.
    pub serial: Option<u64>,
    /// When clients stop accepting it: `2031-12-31` (its start, in UTC), `2031-12-31T18:00+01:00` or `30d`.
    pub expires: Option<String>,
    /// A recorded start-up profile.
    pub profile: Option<PathBuf>,
}

impl PackConfig {
    pub(super) fn signing(&self) -> SigningConfig {
        SigningConfig {
            sign_key: self.sign_key.clone(),
            sign_command: self.sign_command.clone(),
            sign_cert: self.sign_cert.clone(),
            keystore: self.keystore.clone(),
            alias: self.alias.clone(),
            keystore_password_file: self.keystore_password_file.clone(),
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
            ([_, ..], None, false) => return public_keys(&self.reader).map(Readers::Keys),
            ([], Some(passphrase), false) => {
                passphrase.check_unpadded(ErrorKind::Usage)?;
                return Ok(Readers::Passphrase(passphrase));
            }
            ([], None, true) => return Ok(Readers::Anybody),
            ([], None, false) => "has no readers",
            _ => "has two kinds of reader",
        };
        let remedy = "choose either readers' public keys, or a passphrase, or no encryption";
        Err(usage(&self.output, cause, remedy)
            .with_setting(Setting::Reader)
            .with_setting(Setting::PassphraseFile)
            .with_setting(Setting::NoEncrypt))
    }

    pub(super) fn secret_files(&self) -> Vec<PathBuf> {
        let mut files = self.signing().secret_files();
        files.extend(
            self.passphrase_file
                .iter()
                .chain(&self.packing_secret)
                .cloned(),
        );
        files
    }
}

/// Each key in these files and folders, once.
pub(super) fn public_keys(paths: &[PathBuf]) -> Result<Vec<ReaderPublicKey>> {
    let (mut keys, mut seen) = (Vec::new(), HashSet::default());
    for path in paths {
        keys.extend(ReaderPublicKey::read_all(path)?);
    }
    keys.retain(|key| seen.insert(key.clone()));
    Ok(keys)
}
