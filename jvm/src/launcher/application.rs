//! All of an application that can be worked out while the JVM boots.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use classvault::text::{Printable, redacted};
use classvault::{ClassPath, Error, ErrorKind, Gate, Manifest, Result, Setting};
use classvault_providers::jdk::JavaHome;
use classvault_providers::location::file_url;
use classvault_providers::open::{Deployment, Form, Installation, Opener, Placed};
use classvault_providers::vault::Launch;
use pollster::block_on;

use super::options::Options;
use super::overlay::{self, Overlay};
use super::trained_start::{self, TrainedStart, stand_ins};

/// What a [`Launcher`](super::Launcher) runs.
pub(super) struct Application {
    pub deployment: Deployment,
    /// The class to start, in place of the one that the first part names.
    pub main_class: Option<String>,
    /// The folder in which its members appear.
    pub home: PathBuf,
    /// Whether what it reads is recorded, for a profile.
    pub is_recorded: bool,
}

pub(super) type Prepared = (Mounts, Start);

/// What the system loader is to serve.
pub(super) struct Mounts {
    pub class_path: Gate,
    /// One for each member of the module path.
    pub modules: Vec<Gate>,
    pub installation: Installation,
    /// Whether the members appear as files.
    pub has_files: bool,
    /// The archive that the JVM boots from.
    pub trained: Option<TrainedStart>,
}

impl Mounts {
    pub(super) fn module_paths(&self) -> impl Iterator<Item = &Path> {
        let modules = self.installation.module_path.iter();
        modules.filter_map(|it| it.form.path())
    }
}

/// Where an application starts.
pub(super) struct Start {
    /// Empty if the main module names it.
    pub main_class: String,
    pub main_module: Option<String>,
    /// The manifest that `java -jar` would take launch attributes from.
    pub manifest: Option<Arc<Manifest>>,
    /// The JAR whose manifest names a `Launcher-Agent-Class`.
    pub own_agent: Option<PathBuf>,
}

impl Application {
    /// Also gives work that speeds up the start if another thread does it meanwhile.
    pub(super) fn prepare(
        mut self,
        java: &JavaHome,
        options: &Options,
    ) -> Result<(Prepared, impl FnOnce() + Send + use<>)> {
        let (java_version, agents) = (java.java_version(), &options.agents);
        let has_files = overlay::is_available();
        // One loader must define both, as under `java`, so that an agent can use the application.
        if !has_files && !agents.is_empty() {
            let jars = agents.iter().map(|path| file_url(path));
            let (opener, jars) = (Opener::default(), jars.collect::<Result<_>>()?);
            let jars = opener.open_class_path_at(jars);
            self.deployment.parts.push(block_on(jars)?);
        }
        let deployment = self.deployment;
        let installation = block_on(Installation::of(&deployment, &real_path(&self.home)))?;
        let mut start = Start::of(&deployment, self.main_class)?;
        let attribute = |it: &Arc<Manifest>| it.main().get("Launcher-Agent-Class").is_some();
        if start.manifest.as_ref().is_some_and(attribute) && java_version > 8 {
            let jar = installation
                .class_path
                .first()
                .and_then(|it| it.form.path());
            start.own_agent = jar.map(Path::to_owned);
        }
        if !has_files {
            if !agents.is_empty() {
                start.own_agent = None;
            }
            require_no_files(&installation, &start)?;
        }
        let obstacles = [
            (!has_files, "this system has no files in memory"),
            (
                start.own_agent.is_some(),
                "the application is its own agent",
            ),
            (
                self.is_recorded && !trained_start::is_training_run(&deployment),
                "a profile is being recorded",
            ),
        ];
        let obstacle = obstacles
            .into_iter()
            .find_map(|(is_so, why)| is_so.then_some(why));
        let chosen = trained_start::choose(&deployment, &installation, java, options, obstacle);
        let gate = |members: &[Placed]| {
            let roots = members.iter().map(|member| member.root.clone());
            Gate::new(ClassPath::new(roots.collect(), java_version))
        };
        let lay_out = || {
            if has_files {
                let mut overlay = Overlay::default();
                let Installation {
                    class_path,
                    module_path,
                    files,
                    ..
                } = &installation;
                for member in [class_path, module_path, files].into_iter().flatten() {
                    overlay.add(member)?;
                }
                if let Some((_, archive)) = &chosen {
                    stand_ins::show(&mut overlay, &archive.training, &installation)?;
                }
                overlay.show();
            }
            block_on(deployment.check_ahead(chosen.as_ref().map(|it| &it.1)))?;
            Result::<_>::Ok(gate(&installation.class_path))
        };
        let (class_path, trained) = match &chosen {
            Some((vault, archive)) => {
                let (gate, trained) = rayon::join(lay_out, || TrainedStart::decode(vault, archive));
                (gate?, Some(trained?))
            }
            None => (lay_out()?, None),
        };
        let is_trained = trained.as_ref().is_some_and(TrainedStart::has_archive);
        let mounts = Mounts {
            class_path,
            modules: installation.module_path.chunks(1).map(gate).collect(),
            installation,
            has_files,
            trained,
        };
        // The archive has the classes that would be decoded ahead.
        let read_ahead = move || {
            if !is_trained {
                block_on(deployment.read_ahead());
            }
        };
        Ok(((mounts, start), read_ahead))
    }
}

impl Start {
    fn of(deployment: &Deployment, given: Option<String>) -> Result<Self> {
        let first = deployment.parts.first();
        let vault = first.and_then(|part| part.vault.as_ref());
        let main_module = vault.and_then(|it| it.launch().main_module.clone());
        let class = given.or_else(|| deployment.main_class().map(String::from));
        let Some(class) = class.or_else(|| main_module.as_ref().map(|_| String::new())) else {
            let location = first.and_then(|part| part.location.as_ref());
            let origin = location.map_or("class path".into(), redacted);
            let error = Error::new(
                ErrorKind::Usage,
                origin,
                "names no main class",
                "name the class to start",
            );
            return Err(error.with_setting(Setting::Main));
        };
        let manifest = block_on(deployment.launch_manifest())?.filter(|_| main_module.is_none());
        if let Some(image) = manifest
            .as_ref()
            .and_then(|it| it.main().get("SplashScreen-Image"))
        {
            eprintln!(
                "classvault: {}: only the java command shows a splash screen",
                Printable(image)
            );
        }
        Ok(Self {
            main_class: class.replace('/', "."),
            manifest,
            main_module,
            own_agent: None,
        })
    }

    /// Adds the module path to the JVM's options, before one that they have.
    pub(super) fn add_modules(&self, mounts: &Mounts, options: &mut Vec<OsString>) {
        const OPTION: &str = "--module-path=";
        let starts = |option: &OsString, start| option.to_string_lossy().starts_with(start);
        let paths = match &mounts.trained {
            Some(trained) => std::env::join_paths(&trained.modules),
            None => std::env::join_paths(mounts.module_paths()),
        };
        let Ok(mut paths) = paths else {
            return;
        };
        if !paths.is_empty() {
            if let Some(given) = options.extract_if(.., |it| starts(it, OPTION)).last() {
                paths.push(format!(":{}", &given.to_string_lossy()[OPTION.len()..]));
            }
            options.push([OPTION.as_ref(), paths.as_os_str()].into_iter().collect());
            let roots = Launch::root_module_option(self.main_module.as_deref(), options);
            options.extend(roots.map(Into::into));
        }
    }
}

/// Refuses what needs members to be files.
fn require_no_files(installation: &Installation, start: &Start) -> Result<()> {
    let is_tree = |member: &&Placed| matches!(member.form, Form::Files(_));
    let first = installation.class_path.first();
    let needs = [
        (installation.module_path.first(), "is a module"),
        (
            installation.files.iter().find(is_tree),
            "is a tree of files",
        ),
        (
            first.filter(|it| start.own_agent.is_some() && !it.root.plain_file),
            "has a Launcher-Agent-Class",
        ),
    ];
    match needs
        .into_iter()
        .find_map(|(member, what)| Some((member?, what)))
    {
        None => Ok(()),
        Some((member, what)) => Err(Error::new(
            ErrorKind::Usage,
            redacted(member.root.source.location()),
            format_args!("{what}, and this system cannot show a vault's members as files"),
            "run it on 64-bit Linux with glibc and /proc",
        )),
    }
}

/// The path without links, as far as it exists.
fn real_path(path: &Path) -> PathBuf {
    let mut above = path.ancestors();
    let real = above.find_map(|it| Some(it.canonicalize().ok()?.join(path.strip_prefix(it).ok()?)));
    real.unwrap_or(path.to_owned()).components().collect()
}
