//! What the `java` command does, with a class path of classvault's sources.

mod application;
mod argfiles;
mod boot;
mod image_resources;
mod java_command;
mod jdk_loader;
mod jvmti_agent;
mod main_method;
mod options;
#[cfg_attr(
    not(all(target_os = "linux", target_env = "gnu", target_pointer_width = "64")),
    path = "no_overlay.rs"
)]
mod overlay;
mod perf_data;
mod system_loader;
mod trained_start;

use std::path::absolute;
use std::sync::Arc;

use classvault::text::redacted;
use classvault::{ClassSource, Error, Result, Stats, Url};
use classvault_providers::config::Config;
use classvault_providers::jdk::JavaHome;
use classvault_providers::open::{Deployment, Opened, Opener};
use classvault_providers::profile::Recorder;
use pollster::block_on;

pub use argfiles::of_variable as split_options;
#[doc(hidden)]
pub use overlay::exports as file_hooks;

use application::Application;
use boot::HeaderWatch;
use java_command::{ExitHook, JavaCommand};

/// Starts the process over, with these environment variables added. It returns only if that fails.
pub type Restart = Box<dyn FnOnce(Vec<(&str, std::ffi::OsString)>) -> Error>;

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
    restart: Option<Restart>,
    dumps_and_attach: bool,
}

impl Launcher {
    /// Will run the application that `config` describes, with what `opener` admits.
    pub fn new(config: Config, opener: Opener) -> Self {
        Self {
            config,
            opener,
            sources: Vec::new(),
            on_exit: None,
            restart: None,
            dumps_and_attach: true,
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

    /// Sets how the process starts over. The JVM then boots before the server has answered, if the
    /// cached release has no say in that. `restart` is called if an update turns out to have one.
    pub fn restart_with(mut self, restart: Restart) -> Self {
        self.restart = Some(restart);
        self
    }

    /// Sets whether the JVM may write a heap or core dump, and let tools attach. By default it may.
    pub fn dumps_and_attach(mut self, are_allowed: bool) -> Self {
        self.dumps_and_attach = are_allowed;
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
            restart,
            dumps_and_attach,
        } = self;
        let (locations, class_path) = (config.location_urls()?, config.class_path_urls()?);
        let profile = config
            .record_profile
            .take()
            .map(|path| (Recorder::default(), path));
        let recorder = profile.as_ref().map(|(recorder, _)| recorder.clone());
        let remote = opener.remote.clone();
        let may_decrypt = perf_data::may_decrypt(&opener.keys, &locations);
        let title = config.main.clone().or(locations.first().map(redacted));
        let (first, watch) = (locations.first(), HeaderWatch::default());
        let has_say = first.map_or(Some(false), |it| block_on(opener.may_affect_boot(it)));
        let is_local = first.is_none_or(|it| it.scheme() == "file");
        // The opener goes with this, and so the reader keys are wiped before `main` runs.
        let mut opening = Box::pin(deploy(opener, locations, sources, class_path, &watch));
        let opened = match has_say {
            Some(true) => Some(block_on(&mut opening)),
            Some(false) if is_local || restart.is_some() => None,
            _ => block_on(watch.run(opening.as_mut())),
        };
        let (opened, installed) = match opened {
            Some(opened) => (Some(opened?), None),
            None => match JavaHome::find(config.java_home.as_deref()) {
                Ok(installed) => (None, Some(installed)),
                // An update may bring a runtime.
                Err(_) if !is_local => (Some(block_on(&mut opening)?), None),
                Err(error) => return Err(error),
            },
        };
        let vault = opened.as_ref().and_then(boot::deciding_vault);
        let java_home = installed.map_or_else(|| boot::java_home(&config, vault, &remote), Ok)?;
        if let Some(deployment) = &opened {
            boot::check_java_version(deployment, &java_home)?;
        }
        if let Some(path) = crate::os::missing_library_path(&java_home)
            && let Some(restart) = restart
        {
            remote.finish();
            return Err(restart(vec![("LD_LIBRARY_PATH", path)]));
        }
        if !dumps_and_attach {
            config
                .jvm_option
                .extend(boot::without_dumps_and_attach(&java_home));
        }
        let (downloads, state_dir) = (remote.clone(), remote.state_dir());
        let command = JavaCommand {
            java_home: java_home.clone(),
            options: boot::jvm_options(vault, &config.jvm_option),
            arguments: std::mem::take(&mut config.args),
            title: title.unwrap_or_default(),
            may_decrypt,
            is_open: opened.is_some(),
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
        let home = config
            .home
            .as_deref()
            .map(|it| absolute(it).map_err(|error| Error::io(it, error)));
        let home = home.transpose()?;
        let main_class = { config }.main;
        command.run(move || {
            let has_waited = opened.is_some();
            let mut deployment = opened.map_or_else(|| block_on(opening), Ok)?;
            if let Some(vault) = boot::deciding_vault(&deployment).filter(|_| !has_waited) {
                downloads.finish();
                return Err(
                    restart.map_or_else(|| boot::booted_too_early(vault), |it| it(Vec::new()))
                );
            }
            boot::check_java_version(&deployment, &java_home)?;
            let is_recorded = recorder.is_some();
            if let Some(recorder) = recorder {
                for root in deployment.parts.iter_mut().flat_map(|it| &mut it.roots) {
                    *root = recorder.watch(root.clone());
                }
            }
            Ok(Application {
                home: home.unwrap_or_else(|| deployment.default_home(state_dir.as_deref())),
                deployment,
                main_class,
                is_recorded,
            })
        })
    }
}

async fn deploy(
    opener: Opener,
    locations: Vec<Url>,
    sources: Vec<Arc<dyn ClassSource>>,
    class_path: Vec<Url>,
    watch: &HeaderWatch,
) -> Result<Deployment> {
    let mut deployment = Deployment::default();
    if let Some((first, others)) = locations.split_first() {
        let (first, _) = opener.poll_watched(first, |it| watch.see(it)).await?;
        deployment = opener.deploy(others).await?;
        deployment.parts.insert(0, first);
    }
    for source in sources {
        deployment.parts.push(Opened::of_source(source).await?);
    }
    deployment
        .parts
        .push(opener.open_class_path_at(class_path).await?);
    Ok(deployment)
}
