//! The training run. The launcher starts the application from a first vault, as it will on a client.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use classvault::{Error, ErrorKind, Result};

use super::hotspot::{NO_PERF_FILE, RECORDING};
use super::{Workspace, archive_member};
use crate::atomic::folder_of;
use crate::config::{Config, Input};
use crate::jdk::JavaHome;
use crate::location::file_url;
use crate::memory::MemorySource;
use crate::pack::{PackConfig, PackContext};
use crate::profile;
use crate::vault::{Readers, Role, Training, VaultMember, VaultWriter};

/// The variables through which a JVM would get options that nobody has named.
const JAVA_VARIABLES: [&str; 3] = ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"];

pub(super) struct TrainingRun<'a> {
    pub config: &'a PackConfig,
    pub java: &'a JavaHome,
    pub workspace: &'a Workspace,
}

pub(super) struct Recorded {
    pub profile: Vec<String>,
    /// Why HotSpot recorded nothing for an archive.
    pub obstacle: Option<String>,
}

impl TrainingRun<'_> {
    pub fn record(
        &self,
        context: &PackContext<'_>,
        release: &VaultWriter<'_>,
        training: &Training,
    ) -> Result<Recorded> {
        let (workspace, profile) = (self.workspace, self.workspace.path("profile"));
        let texts = |texts: &[String]| Vec::from_iter(texts.iter().map(OsString::from));
        let signer = workspace.write("signer.crt", release.identity.chain()[0].der())?;
        let config = Config {
            locations: vec![self.first_vault(release, training)?.into()],
            trust: vec![Input::File(signer)],
            home: Some(self.home(&release.members)?),
            java_home: Some(self.java.path().to_owned()),
            jvm_option: texts(&[&[NO_PERF_FILE.into()], &self.config.train_option[..]].concat()),
            args: texts(&self.config.train_args),
            record_profile: Some(profile.clone()),
            state_dir: Some(workspace.path("state")),
            ..Config::default()
        };
        let (what, remedy) = (
            "the training run",
            "make it end by itself, with exit code 0",
        );
        let config = as_toml(&config)
            .map_err(|error| Error::new(ErrorKind::Usage, what, error, "use paths in UTF-8"))?;
        let config = workspace.write("run.toml", config)?;
        let mut command = (context.launcher)(&config, self.java);
        let is_ours = |name: &OsString| name.to_string_lossy().starts_with("CLASSVAULT_");
        let ours = env::vars_os().map(|it| it.0).filter(is_ours);
        for name in ours.chain(JAVA_VARIABLES.map(Into::into)) {
            command.env_remove(name);
        }
        command.stdout(io::stderr());
        let status = workspace.run(command, what, remedy)?;
        if !status.success() {
            let cause = format!("failed with {status}");
            return Err(Error::new(ErrorKind::Usage, what, cause, remedy));
        }
        Ok(Recorded {
            profile: profile::read(&profile)?,
            obstacle: workspace.text(Training::obstacle_file(RECORDING)),
        })
    }

    /// It has the release's signer, and asks the launcher for a recording in place of an archive.
    fn first_vault(&self, release: &VaultWriter<'_>, training: &Training) -> Result<PathBuf> {
        let path = self.workspace.path("training.vault");
        let training = Training {
            recording: Some(self.workspace.path(RECORDING).display().to_string()),
            ..training.clone()
        };
        let no_archive = MemorySource::new(file_url(&path)?, [(Training::ENTRY, "")]);
        let members = release.members.iter().cloned();
        let members =
            members.filter(|it| !matches!(it.placement.role, Role::Runtime | Role::StartupArchive));
        let writer = VaultWriter {
            serial: release.serial,
            members: Vec::from_iter(members.chain([archive_member(&training, no_archive)])),
            main_class: release.main_class.clone(),
            launch: release.launch.clone(),
            ..VaultWriter::new(
                &release.name,
                Vec::new(),
                release.identity,
                Readers::Anybody,
            )
        };
        writer.write(&path, |_, _| ())?;
        Ok(path)
    }

    /// A home with links to all that lies beside the vault. A new file in it is not published.
    fn home(&self, members: &[VaultMember]) -> Result<PathBuf> {
        let (home, beside) = (self.workspace.path("home"), folder_of(&self.config.output));
        fs::create_dir(&home).map_err(|error| Error::io(&home, error))?;
        let failed = |error| Error::io(beside, error);
        for entry in beside
            .canonicalize()
            .and_then(fs::read_dir)
            .map_err(failed)?
        {
            let entry = entry.map_err(failed)?;
            let name = entry.file_name();
            if !members
                .iter()
                .any(|it| Path::new(&it.placement.path) == name)
            {
                #[cfg(unix)]
                std::os::unix::fs::symlink(entry.path(), home.join(name)).map_err(failed)?;
            }
        }
        Ok(home)
    }
}

/// Texts and lists of them are written alike in JSON and TOML, but for the character DEL.
fn as_toml(config: &Config) -> serde_json::Result<String> {
    let settings = serde_json::to_value(config)?;
    let set = settings
        .as_object()
        .into_iter()
        .flatten()
        .filter(|it| !it.1.is_null());
    let lines = String::from_iter(set.map(|(key, value)| format!("{key} = {value}\n")));
    Ok(lines.replace('\x7f', "\\u007f"))
}
