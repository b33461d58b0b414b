use std::path::PathBuf;
use std::sync::OnceLock;

use clap::ArgGroup;
use classvault::Result;
use classvault::text::Printable;
use classvault_providers::pack::{PackConfig, PackContext, pack};
use indicatif::HumanBytes;

use crate::options::{Access, SIGNERS, Signing, keystore_password, opener};
use crate::output::{counted, notice, print, progress};
use crate::secrets;

/// Clap's own would leave out the certificate and the readers, which then take two more tries.
const USAGE: &str = "\
classvault pack <INPUT>... -o <FILE> --sign-key <FILE> --sign-cert <FILE> --reader <FILE>
       classvault pack [OPTIONS] [INPUT]... -o <FILE> [-- <ARGS>...]

`classvault keygen DIR` makes the key, the certificate and a reader.";

/// Pack JARs and directories into an encrypted, signed vault
#[derive(clap::Args)]
#[command(group(ArgGroup::new("identity").required(true).args(SIGNERS)))]
#[command(override_usage = USAGE)]
pub struct Pack {
    /// JARs, directories, a Spring Boot JAR, or a vault to sign anew
    #[arg(required_unless_present = "module_path")]
    input: Vec<PathBuf>,

    /// The vault to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// The secret that keeps updates small [default: it follows from the key's file]
    #[arg(long, value_name = "FILE")]
    packing_secret: Option<PathBuf>,

    /// An RFC 3161 timestamp authority, so that the vault outlives its certificate
    #[arg(long, value_name = "URL")]
    timestamp: Option<String>,

    /// Hand-overs that lead to the signing key, from `classvault handover`
    #[arg(long, value_name = "FILE")]
    handover: Vec<PathBuf>,

    /// A file with the public keys of readers who may open the vault, or a folder of .pub files
    #[arg(long, value_name = "FILE")]
    reader: Vec<PathBuf>,

    /// The public keys, as for --reader, of customers whose licences do not open this release
    #[arg(long, value_name = "FILE")]
    revoke: Vec<PathBuf>,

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

    /// The public name, the same in all releases [default: that of the input with --main, or of the first, without its version]
    #[arg(long)]
    name: Option<String>,

    /// The number of this release [default: the time in milliseconds]
    #[arg(long, value_name = "N")]
    serial: Option<u64>,

    /// When clients stop accepting it: 2031-12-31 (at its start, in UTC), 2031-12-31T18:00+01:00, or 30d from now
    #[arg(long, value_name = "DATE")]
    expires: Option<String>,

    /// What the application reads at start, from `run --record-profile`
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,

    /// Run the application once, and store what makes later starts fast
    #[arg(long)]
    train: bool,

    /// The JDK of the training run [default: the --runtime for this platform, or the installed one]
    #[arg(long, value_name = "DIR", requires = "train")]
    java_home: Option<PathBuf>,

    /// An option for the JVM of the training run
    #[arg(
        short = 'J',
        value_name = "OPTION",
        allow_hyphen_values = true,
        requires = "train"
    )]
    train_option: Vec<String>,

    /// How long the training run may take [default: 300]
    #[arg(long, value_name = "SECONDS", requires = "train")]
    train_timeout: Option<u64>,

    /// The training run's arguments
    #[arg(last = true, requires = "train", value_name = "ARGS")]
    train_args: Vec<String>,

    #[command(flatten)]
    signing: Signing,

    #[command(flatten)]
    access: Access,
}

impl Pack {
    pub fn run(self) -> Result<()> {
        let inputs = Vec::from_iter(self.input.iter().map(Into::into));
        let mut access = self.access.config_for(&inputs)?;
        let signing = self.signing.config();
        let config = PackConfig {
            input: self.input,
            output: self.output,
            sign_key: signing.sign_key,
            sign_command: signing.sign_command,
            sign_cert: signing.sign_cert,
            keystore: signing.keystore,
            alias: signing.alias,
            keystore_password_file: signing.keystore_password_file,
            packing_secret: self.packing_secret,
            timestamp: self.timestamp,
            handover: self.handover,
            revoke: self.revoke,
            reader: self.reader,
            passphrase_file: access.passphrase_file.take(),
            no_encrypt: self.no_encrypt,
            main: self.main,
            runtime: self.runtime,
            jvm_option: self.jvm_option,
            min_java_version: self.min_java_version,
            train: self.train,
            java_home: self.java_home,
            train_option: self.train_option,
            train_args: self.train_args,
            train_timeout: self.train_timeout,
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
        let executable = std::env::current_exe().unwrap_or("classvault".into());
        // It appears only after any prompt.
        let bar = OnceLock::new();
        let context = PackContext {
            opener: &opener(&access)?,
            passphrase,
            keystore_password: &keystore_password,
            secret_files: access.secret_files().collect(),
            left_out: &|item| notice(item),
            launcher: &|config, _| PackContext::run_command(&executable, config),
            progress: &|done, total| {
                bar.get_or_init(|| progress("packing", total))
                    .set_position(done)
            },
        };
        let report = pack(&config, &context)?;
        drop(bar);
        report.notices.iter().for_each(|it| notice(Printable(it)));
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
