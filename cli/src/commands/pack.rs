use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::ArgGroup;
use classvault::text::Printable;
use classvault::{Error, ErrorKind, Result};
use classvault_providers::keys::Passphrase;
use classvault_providers::pack::{PackConfig, PackContext, pack};
use indicatif::HumanBytes;

use crate::options::{Access, opener};
use crate::output::{counted, notice, print, progress};
use crate::secrets;

/// Pack JARs and directories into an encrypted, signed vault
#[derive(clap::Args)]
#[command(group(ArgGroup::new("identity").required(true).args(["sign_key", "keystore"])))]
pub struct Pack {
    /// JARs, directories, a Spring Boot JAR, or a vault to sign anew
    #[arg(required_unless_present = "module_path")]
    input: Vec<PathBuf>,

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

    /// A file with the public keys of readers who may open the vault
    #[arg(long, value_name = "FILE")]
    reader: Vec<PathBuf>,

    /// Sign only, so that anybody can read the vault
    #[arg(long, conflicts_with = "reader")]
    no_encrypt: bool,

    /// The class that `run` starts [default: the first input's Main-Class]
    #[arg(long, value_name = "CLASS")]
    main: Option<String>,

    /// A JRE or jlink image to run it in, so that clients need no Java; one for each platform
    #[arg(long, value_name = "DIR")]
    runtime: Vec<PathBuf>,

    /// An option for the JVM that runs it, such as --jvm-option -Xmx1g
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    jvm_option: Vec<String>,

    /// The lowest Java version that runs it, such as 17
    #[arg(long, value_name = "N")]
    min_java_version: Option<u32>,

    /// Pack every file below this folder, at its relative path; the inputs are the class path
    #[arg(long, value_name = "DIR")]
    tree: Option<PathBuf>,

    /// Modules and folders of modules, as for `java --module-path`
    #[arg(long, value_name = "PATHS")]
    module_path: Vec<PathBuf>,

    /// The module that `run` starts, as for `java --module`
    #[arg(long, value_name = "NAME[/CLASS]")]
    module: Option<String>,

    /// Classes report no signer to Java, so that generated classes can join their packages
    #[arg(long)]
    no_code_signers: bool,

    /// The public name, the same in all releases [default: the first input's, without its version]
    #[arg(long)]
    name: Option<String>,

    /// The number of this release [default: the time in milliseconds]
    #[arg(long, value_name = "N")]
    serial: Option<u64>,

    /// When clients stop accepting it: 2031-12-31 (at its start, in UTC) or 2031-12-31T18:00+01:00
    #[arg(long, value_name = "DATE")]
    expires: Option<String>,

    /// What the application reads at start, from `run --record-profile`
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,

    #[command(flatten)]
    access: Access,
}

impl Pack {
    pub fn run(self) -> Result<()> {
        let inputs = Vec::from_iter(self.input.iter().map(Into::into));
        let mut access = self.access.config_for(&inputs)?;
        let config = PackConfig {
            input: self.input,
            output: self.output,
            sign_key: self.sign_key,
            sign_cert: self.sign_cert,
            keystore: self.keystore,
            alias: self.alias,
            keystore_password_file: self.keystore_password_file,
            reader: self.reader,
            passphrase_file: access.passphrase_file.take(),
            no_encrypt: self.no_encrypt,
            main: self.main,
            runtime: self.runtime,
            jvm_option: self.jvm_option,
            min_java_version: self.min_java_version,
            tree: self.tree,
            module_path: self.module_path,
            module: self.module,
            no_code_signers: self.no_code_signers,
            name: self.name,
            serial: self.serial,
            expires: self.expires,
            profile: self.profile,
        };
        let passphrase = secrets::PASSPHRASE
            .passphrase()?
            .filter(|_| config.passphrase_file.is_none());
        // It appears only after any prompt.
        let bar = OnceLock::new();
        let context = PackContext {
            opener: &opener(&access)?,
            passphrase,
            keystore_password: &keystore_password,
            secret_files: access.secret_files().collect(),
            left_out: &|item| notice(item),
            progress: &|done, total| {
                bar.get_or_init(|| progress("packing", total))
                    .set_position(done)
            },
        };
        let report = pack(&config, &context)?;
        drop(bar);
        print(Printable(&format!(
            "{}: {}, serial {}, {}, {}, {}",
            config.output.display(),
            report.name,
            report.serial,
            counted(report.members, "member", "members"),
            counted(report.packed.entries, "entry", "entries"),
            HumanBytes(report.packed.size),
        )))
    }
}

fn keystore_password(keystore: &Path) -> Result<Passphrase> {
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
