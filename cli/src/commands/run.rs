use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ArgGroup;
use classvault::{Error, ErrorKind, Result, Stats, Url};
use classvault_jvm::Launcher;
use classvault_providers::config::Config;
use classvault_providers::location::local_path;

use crate::options::{Access, opener};
use crate::output::notice;
use crate::{restart, secrets};

const ARGUMENTS_TIP: &str = "the application's arguments go after --";

/// What to do about an unknown argument, the likelier first. Few JVM options have two dashes.
pub fn tips(argument: &str) -> [&'static str; 2] {
    let jvm = "each option for the JVM goes after -J, as in -J -Xmx1g";
    let is_jvms =
        ["--add-", "--enable-", "--module-", "--patch-"].map(|it| argument.starts_with(it));
    if argument.starts_with("--") && !is_jvms.contains(&true) {
        [ARGUMENTS_TIP, jvm]
    } else {
        [jvm, ARGUMENTS_TIP]
    }
}

/// Run a Java application from a vault, a JAR or a directory
#[derive(clap::Args)]
#[command(group(ArgGroup::new("code").required(true).multiple(true).args(["location", "class_path", "config"])))]
pub struct Run {
    /// Paths or URLs of vaults, JARs and directories
    location: Vec<OsString>,

    /// Local JARs and directories, as for `java -cp`, searched after the locations
    #[arg(long, value_name = "PATHS")]
    class_path: Option<OsString>,

    /// The class to start [default: the one that the first location names]
    #[arg(long, value_name = "CLASS")]
    main: Option<String>,

    /// An option for the JVM, such as -J -Xmx1g
    #[arg(short = 'J', value_name = "OPTION", allow_hyphen_values = true)]
    jvm_option: Vec<OsString>,

    /// The JDK or JRE [default: the vault's own, JAVA_HOME, or that of the java on PATH]
    #[arg(long, value_name = "DIR")]
    java_home: Option<PathBuf>,

    /// The folder in which the application's JARs appear [default: a local vault's own folder]
    #[arg(long, value_name = "DIR")]
    home: Option<PathBuf>,

    /// Write what the application reads to a file, for `pack --profile`
    #[arg(long, value_name = "FILE")]
    record_profile: Option<PathBuf>,

    /// Admit JARs and directories that nobody has signed or pinned; never a bad signature
    #[arg(long)]
    allow_unsigned: bool,

    /// At the end, print the classes loaded, the time taken and the bytes fetched
    #[arg(long)]
    stats: bool,

    /// The application's arguments
    #[arg(last = true)]
    args: Vec<OsString>,

    #[command(flatten)]
    access: Access,
}

impl Run {
    pub fn run(self) -> Result<ExitCode> {
        let config = self.access.config(Config {
            locations: self.location,
            class_path: Vec::from_iter(self.class_path),
            main: self.main,
            allow_unsigned: self.allow_unsigned,
            home: self.home,
            java_home: self.java_home,
            jvm_option: self.jvm_option,
            args: self.args,
            record_profile: self.record_profile,
            ..Config::default()
        })?;
        let first_doubtful = usize::from(config.class_path.is_empty());
        let locations = config.location_urls()?;
        locations
            .iter()
            .skip(first_doubtful)
            .try_for_each(refuse_stray_argument)?;

        let opener = opener(&config)?;
        let restart = restart::prepare(&config, Vec::new());
        secrets::forget();
        let remote = opener.remote.clone();
        let mut launcher = Launcher::new(config, opener);
        if let Some(restart) = restart {
            launcher = launcher.restart_with(restart);
        }
        if self.stats {
            launcher = launcher.on_exit(move |stats| print_stats(stats, remote.bytes_fetched()));
        }
        launcher.run().map(ExitCode::from)
    }
}

/// `java` takes what follows the code as a class or an argument, where `run` sees another location.
fn refuse_stray_argument(location: &Url) -> Result<()> {
    match local_path(location) {
        Some(path) if matches!(path.try_exists(), Ok(false)) => Err(Error::new(
            ErrorKind::Io,
            path.display(),
            "does not exist",
            format_args!("check the path: a class to start goes after --main, and {ARGUMENTS_TIP}"),
        )),
        _ => Ok(()),
    }
}

fn print_stats(stats: Stats, bytes_fetched: u64) {
    let Stats {
        classes,
        delegation_time,
        find_time,
    } = stats;
    notice(format_args!(
        "classes {classes}, delegation time {:.1} ms, find time {:.1} ms, bytes fetched {bytes_fetched}",
        delegation_time.as_secs_f64() * 1e3,
        find_time.as_secs_f64() * 1e3,
    ));
}
