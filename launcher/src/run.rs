//! What a launcher does when it is started.

use std::env;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use classvault::text::Printable;
use classvault::{Error, ErrorKind, Result, Setting};
use classvault_jvm::Launcher;
use classvault_providers::config::Config;
use classvault_providers::open::Opener;
use classvault_providers::remote::{FetchMode, RemoteOptions};
use pollster::block_on;

use crate::customer::CustomerFiles;
use crate::terminal::{download_progress, notice};
use crate::{LauncherFile, Settings, exit_code, operator, os, restart, screen, secrets};

/// Runs the application that is attached to this executable. All arguments are the application's.
pub fn main() -> ExitCode {
    crate::prepare_process();
    let program = env::current_exe().unwrap_or_default();
    let mut voice = Voice {
        name: beside(&program, "")
            .file_name()
            .unwrap_or_default()
            .display()
            .to_string(),
        is_on_screen: false,
        program,
    };
    let outcome = attached(&voice.program).and_then(|file| {
        voice.name.clone_from(&file.settings.name);
        voice.is_on_screen = file.settings.desktop && !io::stderr().is_terminal();
        run(file, &voice)
    });
    outcome.map(ExitCode::from).unwrap_or_else(|error| {
        voice.report(&error);
        exit_code(&error)
    })
}

fn attached(program: &Path) -> Result<LauncherFile> {
    let path = os::attachment_path(program);
    LauncherFile::read(&path)?.ok_or_else(|| {
        let cause = "has no application attached, or is cut short";
        Error::new(
            ErrorKind::Damaged,
            path.display(),
            cause,
            "download it again",
        )
    })
}

/// The file beside the launcher that has its name, without `.exe`, and this extension.
fn beside(program: &Path, extension: &str) -> PathBuf {
    let is_exe = program
        .extension()
        .is_some_and(|it| it.eq_ignore_ascii_case("exe"));
    if is_exe {
        program.with_extension(extension)
    } else {
        program.with_added_extension(extension)
    }
}

/// How a launcher speaks to its user, who knows only the application.
struct Voice {
    name: String,
    program: PathBuf,
    is_on_screen: bool,
}

impl Voice {
    fn report(&self, error: &Error) {
        let file = |extension| Some(beside(&self.program, extension).display().to_string());
        let message = error.worded(|setting| match setting {
            Setting::CacheDir => Some("CLASSVAULT_CACHE_DIR".into()),
            Setting::JvmOption => file("vmoptions"),
            Setting::Key => file("key"),
            _ => None,
        });
        notice(&self.name, &message);
        if self.is_on_screen {
            screen::show_error(&self.name, &message);
        }
    }

    fn remote_options(&self) -> RemoteOptions {
        let (name, doing) = (self.name.clone(), format!("Getting {} ready", self.name));
        RemoteOptions {
            notify: Arc::new(move |line| notice(&name, line)),
            progress: if self.is_on_screen {
                screen::progress(doing)
            } else {
                download_progress(doing)
            },
            ..RemoteOptions::default()
        }
    }
}

fn run(file: LauncherFile, voice: &Voice) -> Result<u8> {
    let LauncherFile {
        mut settings,
        vault,
    } = file;
    let carries_key = settings.carries_key();
    let config = &mut settings.config;
    config.start_from(voice.program.parent().unwrap_or(Path::new("")))?;
    let has_other_key =
        !config.key.is_empty() || config.key_command.is_some() || secrets::KEY.get().is_some();
    let customer = CustomerFiles::new(&beside(&voice.program, "key"), config);
    customer.add_to(config);
    let is_licensed = !config.license.is_empty();
    let may_apply = !(carries_key || has_other_key || is_licensed);
    let is_locked = (carries_key || is_licensed) && !settings.allow_agents;
    let variables = Vec::from_iter(env::vars_os());
    let mut options = operator::of_file(&beside(&voice.program, "vmoptions"))?;
    if is_locked {
        os::forbid_inspection();
        options = operator::with_variables(options)?;
        // A variable may be meant for all of a machine's JVMs, so this is no reason not to start.
        for option in options.extract_if(.., |it| !it.to_str().is_some_and(operator::is_tuning)) {
            let option = option.to_string_lossy();
            let name = Printable(option.split('=').next().unwrap_or_default());
            notice(&voice.name, format_args!("ignoring the JVM option {name}"));
        }
    }
    let config = &mut settings.config;
    config.jvm_option.extend(options);
    config.args.extend(env::args_os().skip(1));
    if let (Some(vault), Some(first)) = (&vault, config.locations.first_mut()) {
        *first = vault.location().as_str().into();
    }

    let mut opener = opener(&mut settings, voice)?;
    opener.files.extend(vault);
    let restart = restart::prepare(&settings.config, variables);
    secrets::forget();
    let config = Config {
        key: Vec::new(),
        ..settings.config.clone()
    };
    drop(settings);
    let mut launcher = Launcher::new(config, opener).dumps_and_attach(!is_locked);
    if let Some(restart) = restart {
        launcher = launcher.restart_with(restart);
    }
    launcher.run().map_err(|error| {
        let lacks_license = may_apply
            && error.kind() == ErrorKind::WrongKey
            && error.settings().contains(&Setting::License);
        let application = lacks_license.then(|| customer.application_for_license());
        application.flatten().unwrap_or(error)
    })
}

/// Somebody who watches a first download sees it through, and then no part of it can be missing.
fn opener(settings: &mut Settings, voice: &Voice) -> Result<Opener> {
    let make = |settings: &Settings| {
        let secrets = settings.add_secrets(secrets::for_opening()?)?;
        settings.config.opener_with(secrets, voice.remote_options())
    };
    let opener = make(settings)?;
    let is_watched = voice.is_on_screen || io::stderr().is_terminal();
    if is_watched
        && settings.config.fetch.is_none()
        && let Some(first) = settings.config.location_urls()?.first()
        && first.scheme() != "file"
        && block_on(opener.may_affect_boot(first)).is_none()
    {
        settings.config.fetch = Some(FetchMode::First);
        return make(settings);
    }
    Ok(opener)
}
