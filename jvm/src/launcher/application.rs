use std::path::PathBuf;
use std::sync::Arc;

use classvault::text::redacted;
use classvault::{Error, ErrorKind, Gate, Manifest, Result, Setting};
use classvault_providers::location::file_url;
use classvault_providers::open::{Deployment, Opener};
use pollster::block_on;

/// What a [`Launcher`](super::Launcher) runs.
pub(super) struct Application {
    pub deployment: Deployment,
    /// The class to start, in place of the one that the first part names.
    pub main_class: Option<String>,
}

/// All of an application that can be worked out while the JVM boots.
pub(super) type Prepared = (Gate, Start);

/// Where an application starts.
pub(super) struct Start {
    pub(super) main_class: String,
    /// The manifest that `java -jar` would take launch attributes from.
    pub(super) manifest: Option<Arc<Manifest>>,
}

impl Application {
    /// Also gives work that speeds up the start if another thread does it meanwhile.
    pub(super) fn prepare(
        mut self,
        java_version: u16,
        agents: &[PathBuf],
    ) -> Result<(Prepared, impl FnOnce() + Send + use<>)> {
        // One loader defines both, as under `java`, so that an agent can use the application.
        if !agents.is_empty() {
            let jars = agents
                .iter()
                .map(|path| file_url(path))
                .collect::<Result<_>>()?;
            self.deployment
                .parts
                .push(block_on(Opener::default().open_class_path_at(jars))?);
        }
        let deployment = self.deployment;
        let Some(main_class) = self
            .main_class
            .or_else(|| deployment.main_class().map(String::from))
        else {
            let origin = deployment
                .parts
                .first()
                .and_then(|part| part.location.as_ref())
                .map_or("class path".into(), redacted);
            return Err(Error::new(
                ErrorKind::Usage,
                origin,
                "names no main class",
                "name the class to start",
            )
            .with_setting(Setting::Main));
        };
        let manifest = block_on(deployment.launch_manifest())?;
        let own_agent = manifest
            .as_ref()
            .and_then(|it| it.main().get("Launcher-Agent-Class"));
        if let Some(class) = own_agent.filter(|_| java_version > 8 && agents.is_empty()) {
            return Err(Error::new(
                ErrorKind::Usage,
                class,
                "is the application's Launcher-Agent-Class, which a JVM starts only from a file",
                "give the JVM -javaagent:FILE",
            )
            .with_setting(Setting::JvmOption));
        }
        let gate = block_on(deployment.gate(java_version))?;
        let start = Start {
            main_class: main_class.replace('/', "."),
            manifest,
        };
        Ok(((gate, start), move || block_on(deployment.read_ahead())))
    }
}
