use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::ArgGroup;
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Stats, Url};
use classvault_jvm::{Application, Launcher, may_decrypt};
use classvault_providers::jdk::JavaHome;
use classvault_providers::location::local_path;
use classvault_providers::open::{Opener, class_path_locations};
use classvault_providers::profile::Recorder;
use pollster::block_on;

use crate::options::{Access, locations};
use crate::output::notice;
use crate::secrets;

const ARGUMENTS_TIP: &str = "the application's arguments go after --";
pub const TIPS: [&str; 2] = [
    "each option for the JVM goes after -J, as in -J -Xmx1g",
    ARGUMENTS_TIP,
];

/// Run a Java application in the installed JVM
#[derive(clap::Args)]
#[command(group(ArgGroup::new("code").required(true).multiple(true).args(["location", "class_path"])))]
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

    /// The JDK or JRE [default: JAVA_HOME, or that of the java on PATH]
    #[arg(long, value_name = "DIR")]
    java_home: Option<PathBuf>,

    /// Write what the application reads to a file, for `pack --profile`
    #[arg(long, value_name = "FILE")]
    record_profile: Option<PathBuf>,

    /// Admit JARs and directories that nobody has signed or pinned; never a bad signature
    #[arg(long)]
    allow_unsigned: bool,

    /// At the end, print the classes loaded, the time taken and the bytes fetched
    #[arg(long)]
    stats: bool,

    #[command(flatten)]
    access: Access,

    /// The application's arguments
    #[arg(last = true)]
    args: Vec<OsString>,
}

impl Run {
    pub fn run(mut self) -> Result<ExitCode> {
        let locations = locations(&self.location)?;
        let first_doubtful = usize::from(self.class_path.is_none());
        locations
            .iter()
            .skip(first_doubtful)
            .try_for_each(refuse_stray_argument)?;
        let class_path = self
            .class_path
            .as_deref()
            .map(class_path_locations)
            .transpose()?;
        let opener = Opener {
            allow_unsigned: self.allow_unsigned,
            ..self.access.opener_for(&locations)?
        };
        secrets::forget();
        let profile = self
            .record_profile
            .take()
            .map(|path| (Recorder::default(), path));
        let recorder = profile.as_ref().map(|(recorder, _)| recorder.clone());
        let shows_stats = self.stats;
        let remote = opener.remote.clone();
        let on_exit = move |stats| {
            remote.finish();
            if let Some(Err(error)) = profile.map(|(recorder, path)| recorder.save(&path)) {
                notice(error);
            }
            if shows_stats {
                print_stats(stats, remote.bytes_fetched());
            }
        };
        let launcher = Launcher {
            java_home: JavaHome::find(self.java_home.as_deref())?,
            options: std::mem::take(&mut self.jvm_option),
            arguments: std::mem::take(&mut self.args),
            title: self
                .main
                .clone()
                .or(locations.first().map(redacted))
                .unwrap_or_default(),
            may_decrypt: may_decrypt(&opener.keys, &locations),
            on_exit: Some(Box::new(on_exit)),
        };
        // The opener goes with the closure, and so the reader keys are wiped before `main` runs.
        let code =
            launcher.run(move || block_on(self.open(&opener, &locations, class_path, recorder)))?;
        Ok(ExitCode::from(code))
    }

    async fn open(
        self,
        opener: &Opener,
        locations: &[Url],
        class_path: Option<Vec<Url>>,
        recorder: Option<Recorder>,
    ) -> Result<Application> {
        let mut parts = Vec::new();
        for location in locations {
            parts.push(opener.open(location).await?);
        }
        if let Some(locations) = class_path {
            parts.push(opener.open_class_path_at(locations).await?);
        }
        if let Some(recorder) = recorder {
            for root in parts.iter_mut().flat_map(|part| &mut part.roots) {
                *root = recorder.watch(root.clone());
            }
        }
        Ok(Application {
            parts,
            main_class: self.main,
        })
    }
}

/// `java` takes a word after the code as a class or argument, where `run` sees another location.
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
