use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::ArgGroup;
use classvault::text::Printable;
use classvault::{Error, ErrorKind, Result};
use classvault_providers::keys::{Passphrase, SigningIdentity};
use classvault_providers::pack::{Choices, Inputs, choose_readers};
use classvault_providers::vault::Readers;
use indicatif::HumanBytes;
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use pollster::block_on;

use crate::options::{Access, locations};
use crate::output::{counted, print, progress};
use crate::secrets;

/// Pack JARs and directories into an encrypted, signed vault
#[derive(clap::Args)]
#[command(group(ArgGroup::new("identity").required(true).args(["sign_key", "keystore"])))]
pub struct Pack {
    /// JARs, directories, a Spring Boot JAR, or a vault to sign anew
    #[arg(required = true)]
    input: Vec<OsString>,

    /// The vault to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// The signing key, as PKCS#8 PEM
    #[arg(long, value_name = "FILE", requires = "sign_cert")]
    sign_key: Option<PathBuf>,

    /// The signing key's certificate, followed by its issuers
    #[arg(long, value_name = "FILE", conflicts_with = "keystore")]
    sign_cert: Option<PathBuf>,

    /// A PKCS#12 keystore with the signing key
    #[arg(long, value_name = "FILE")]
    keystore: Option<PathBuf>,

    /// Which of the keystore's keys signs
    #[arg(long, conflicts_with = "sign_key")]
    alias: Option<String>,

    /// A file with the keystore's password [or CLASSVAULT_KEYSTORE_PASSWORD, or a prompt]
    #[arg(long, value_name = "FILE", conflicts_with = "sign_key")]
    keystore_password_file: Option<PathBuf>,

    /// The public key of a reader who may open the vault
    #[arg(long, value_name = "FILE")]
    reader: Vec<PathBuf>,

    /// Sign only, so that anybody can read the vault
    #[arg(long, conflicts_with = "reader")]
    no_encrypt: bool,

    /// The class that `run` starts [default: the first input's Main-Class]
    #[arg(long, value_name = "CLASS")]
    main: Option<String>,

    /// The public name, the same in all releases [default: the first input's, without its version]
    #[arg(long)]
    name: Option<String>,

    /// The number of this release [default: the time in milliseconds]
    #[arg(long, value_name = "N")]
    serial: Option<u64>,

    /// When clients stop accepting it: 2031-12-31 (at its start, in UTC) or 2031-12-31T18:00+01:00
    #[arg(long, value_name = "DATE", value_parser = parse_expiry)]
    expires: Option<Timestamp>,

    /// What the application reads at start, from `run --record-profile`
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,

    #[command(flatten)]
    access: Access,
}

impl Pack {
    pub fn run(self) -> Result<()> {
        let identity = self.identity()?;
        let passphrase = self.access.passphrase()?;
        let locations = locations(&self.input)?;
        let opener = self.access.opener_at(&locations, passphrase.clone())?;
        let inputs = block_on(Inputs::open(&opener, &locations, &identity))?;
        let readers = self.readers(passphrase, inputs.has_vault())?;
        inputs.check_harmless(&self.output, self.secret_files())?;

        let choices = Choices {
            name: self.name,
            serial: self.serial,
            expires: self.expires,
            main_class: self.main,
            profile: self.profile,
        };
        let writer = block_on(inputs.into_writer(&identity, readers, choices))?;

        let bar = progress("packing", 0);
        let packed = writer.write(&self.output, |done, total| {
            bar.set_length(total);
            bar.set_position(done);
        })?;
        drop(bar);
        print(Printable(&format!(
            "{}: {}, serial {}, {}, {}, {}",
            self.output.display(),
            writer.name,
            writer.serial,
            counted(writer.members.len(), "member", "members"),
            counted(packed.entries, "entry", "entries"),
            HumanBytes(packed.size),
        )))
    }

    fn identity(&self) -> Result<SigningIdentity> {
        match (&self.sign_key, &self.sign_cert, &self.keystore) {
            (Some(key), Some(certificate), _) => SigningIdentity::from_files(key, certificate),
            (_, _, Some(keystore)) => SigningIdentity::from_keystore(
                keystore,
                || self.keystore_password(keystore),
                self.alias.as_deref(),
            ),
            _ => unreachable!("clap requires one of them"),
        }
    }

    fn keystore_password(&self, keystore: &Path) -> Result<Passphrase> {
        if let Some(path) = &self.keystore_password_file {
            return Passphrase::read(path);
        }
        match secrets::KEYSTORE_PASSWORD.passphrase()? {
            Some(password) => Ok(password),
            None if secrets::can_ask() => secrets::ask("Keystore password"),
            None => Err(Error::new(
                ErrorKind::Usage,
                keystore.display(),
                "needs its password",
                "give it with --keystore-password-file or in CLASSVAULT_KEYSTORE_PASSWORD",
            )),
        }
    }

    /// Beside `--reader` or `--no-encrypt`, a passphrase can only be for opening an input.
    fn readers(&self, passphrase: Option<Passphrase>, has_vault_input: bool) -> Result<Readers> {
        let is_only_kind = self.reader.is_empty() && !self.no_encrypt;
        let has_no_other_use = self.access.passphrase_file.is_some() && !has_vault_input;
        choose_readers(
            &self.output,
            &self.reader,
            passphrase.filter(|_| is_only_kind || has_no_other_use),
            self.no_encrypt,
            "give one of --reader, --passphrase-file and --no-encrypt",
        )
    }

    fn secret_files(&self) -> impl Iterator<Item = &Path> {
        let own = [&self.sign_key, &self.keystore, &self.keystore_password_file];
        let own = own.into_iter().flatten().map(PathBuf::as_path);
        own.chain(self.access.secret_files())
    }
}

fn parse_expiry(text: &str) -> Result<Timestamp, jiff::Error> {
    // A date's parser would also take a time with no offset, and drop it.
    match Date::strptime("%Y-%m-%d", text) {
        Ok(date) => Ok(date.to_zoned(TimeZone::UTC)?.timestamp()),
        Err(_) => text.parse(),
    }
}
