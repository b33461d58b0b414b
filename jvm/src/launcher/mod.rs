//! What the `java` command does, with a class path of classvault's sources.

mod application;
mod argfiles;
mod java_command;
mod jvmti_agent;
mod main_method;
mod options;
mod perf_data;
mod system_loader;

use std::sync::Arc;

use classvault::text::redacted;
use classvault::{ClassSource, Result, Stats, Url};
use classvault_providers::config::Config;
use classvault_providers::jdk::JavaHome;
use classvault_providers::open::{Deployment, Opened, Opener};
use classvault_providers::profile::Recorder;
use pollster::block_on;

use application::Application;
use java_command::{ExitHook, JavaCommand};

/// Runs an application in a JVM that it starts in this process, as `classvault run` does. A process
/// can do that only once.
///
/// ```no_run
/// use classvault_jvm::Launcher;
/// use classvault_providers::config::Config;
///
/// let config = Config::read("shop.toml".as_ref())?;
/// let opener = config.opener()?;
/// let code = Launcher::new(config, opener).run()?;
/// # Ok::<(), classvault::Error>(())
/// ```
#[must_use]
pub struct Launcher {
    config: Config,
    opener: Opener,
    sources: Vec<Arc<dyn ClassSource>>,
    on_exit: Option<ExitHook>,
}

impl Launcher {
    /// Will run the application that `config` describes, with what `opener` admits.
    pub fn new(config: Config, opener: Opener) -> Self {
        Self {
            config,
            opener,
            sources: Vec::new(),
            on_exit: None,
        }
    }

    /// Adds a source, which is searched after the locations. It passes no trust rule.
    pub fn source(mut self, source: impl ClassSource + 'static) -> Self {
        self.sources.push(Arc::new(source));
        self
    }

    /// Sets what runs when an application that has started ends, by returning, `System.exit` or a
    /// signal. It must not call Java.
    pub fn on_exit(mut self, hook: impl FnOnce(Stats) + Send + 'static) -> Self {
        self.on_exit = Some(Box::new(hook));
        self
    }

    /// Opens the application while the JVM boots, runs `main` and waits for the application to end.
    /// Gives `java`'s exit code, unless `System.exit` ends the process first.
    ///
    /// A provider must use no relative path: a booting JVM briefly changes the working directory.
    /// A refusal or outage that `main` does not catch is an error here.
    pub fn run(self) -> Result<u8> {
        let Self {
            mut config,
            opener,
            sources,
            on_exit,
        } = self;
        let (locations, class_path) = (config.location_urls()?, config.class_path_urls()?);
        let profile = config
            .record_profile
            .take()
            .map(|path| (Recorder::default(), path));
        let recorder = profile.as_ref().map(|(recorder, _)| recorder.clone());
        let remote = opener.remote.clone();
        let command = JavaCommand {
            java_home: JavaHome::find(config.java_home.as_deref())?,
            options: std::mem::take(&mut config.jvm_option),
            arguments: std::mem::take(&mut config.args),
            title: config
                .main
                .clone()
                .or(locations.first().map(redacted))
                .unwrap_or_default(),
            may_decrypt: perf_data::may_decrypt(&opener.keys, &locations),
            on_exit: Some(Box::new(move |stats| {
                remote.finish();
                if let Some(Err(error)) = profile.map(|(recorder, path)| recorder.save(&path)) {
                    remote.notify(error);
                }
                if let Some(hook) = on_exit {
                    hook(stats);
                }
            })),
        };
        // The opener goes with the closure, and so the reader keys are wiped before `main` runs.
        let main_class = { config }.main;
        command.run(move || {
            let mut deployment = block_on(deploy(&opener, &locations, sources, class_path))?;
            if let Some(recorder) = recorder {
                for root in deployment.parts.iter_mut().flat_map(|it| &mut it.roots) {
                    *root = recorder.watch(root.clone());
                }
            }
            Ok(Application {
                deployment,
                main_class,
            })
        })
    }
}

async fn deploy(
    opener: &Opener,
    locations: &[Url],
    sources: Vec<Arc<dyn ClassSource>>,
    class_path: Vec<Url>,
) -> Result<Deployment> {
    let mut deployment = opener.deploy(locations).await?;
    for source in sources {
        deployment.parts.push(Opened::of_source(source).await?);
    }
    deployment
        .parts
        .push(opener.open_class_path_at(class_path).await?);
    Ok(deployment)
}
