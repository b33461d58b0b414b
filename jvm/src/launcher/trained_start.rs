//! Booting the JVM from the start-up archive in a vault.
//!
//! HotSpot maps the archive from a sealed file in memory. The training run takes the same way,
//! with a recording in place of the archive.

mod recording;
pub(super) mod stand_ins;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

use classvault::Result;
use classvault::security::{Grant, Signers};
use classvault_providers::jdk::JavaHome;
use classvault_providers::open::{Deployment, Installation};
use classvault_providers::vault::{StartupArchive, TrainedJar, Training, Vault};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::{Env, jni_sig, jni_str, native_method};

use super::options::Options;
use super::overlay;
use crate::bridge::{
    Glue, Outcome, Throw, array, describe_domain, escaped_path, register, string_of, strings,
};

/// Whose the archived classes are. A process has one JVM.
static DOMAIN: OnceLock<(Signers, Grant)> = OnceLock::new();

/// An archive that is ready for HotSpot, or the training run that records for one.
pub(super) struct TrainedStart {
    /// The paths by which the archive knows the first members of the class path.
    pub jars: Vec<PathBuf>,
    /// The same for the module path.
    pub modules: Vec<PathBuf>,
    file: File,
}

enum File {
    Archive(String),
    Recording(String),
}

fn first_vault(deployment: &Deployment) -> Option<&Vault> {
    deployment.parts.first()?.vault.as_ref()
}

/// Whether `pack` made the vault, to train from it.
pub(super) fn is_training_run(deployment: &Deployment) -> bool {
    let archives = first_vault(deployment).and_then(|it| it.startup_archives().next());
    archives.is_some_and(|it| it.training.recording.is_some())
}

/// The vault and its archive that fit this start. A log line says why there is none.
pub(super) fn choose<'a>(
    deployment: &'a Deployment,
    installation: &Installation,
    java: &JavaHome,
    options: &Options,
    obstacle: Option<&str>,
) -> Option<(&'a Vault, StartupArchive<'a>)> {
    let vault = first_vault(deployment)?;
    let mut archives = vault.startup_archives().peekable();
    let recording = archives.peek()?.training.recording.clone();
    let build = Training::build_of(java).unwrap_or_default();
    let shaping = Training::shaping_options(&options.all);
    let against = Training::option_against(&shaping).map(|it| format!("the JVM gets {it}"));
    let obstacle = obstacle.map(String::from).or(against);
    let reason = match (obstacle, archives.find(|it| it.training.jdk == build)) {
        (Some(obstacle), _) => obstacle,
        _ if options.runs_early => "an agent must see each class being defined".into(),
        (_, None) => format!(
            "it was made by another build of the JDK than {}",
            java.path().display()
        ),
        (_, Some(it)) if it.training.options != shaping => {
            format!(
                "it was made for the options {:?}, and not {shaping:?}",
                it.training.options
            )
        }
        (_, Some(it)) if it.training.class_path.len() > vault.roots().len() => {
            "it was made for another class path".into()
        }
        (_, Some(it)) if it.training.module_path.len() != installation.module_path.len() => {
            "it was made for another module path".into()
        }
        (_, Some(it)) if !it.is_here() => "it has not been downloaded yet".into(),
        (_, Some(archive)) => return Some((vault, archive)),
    };
    log::debug!("not using the start-up archive: {reason}");
    if let Some(recording) = recording {
        // Without this file, `pack` reports the missing recording.
        let _ = std::fs::write(Training::obstacle_file(&recording), reason);
    }
    None
}

impl TrainedStart {
    /// Checks and decodes the archive.
    pub(super) fn decode(vault: &Vault, archive: &StartupArchive<'_>) -> Result<Self> {
        let grant = vault.members().first().map(|it| it.root.grant.clone());
        DOMAIN.get_or_init(|| (vault.signers(), grant.unwrap_or_default()));
        let training = &archive.training;
        let paths = |jars: &[TrainedJar]| jars.iter().map(|it| PathBuf::from(&it.path)).collect();
        Ok(Self {
            jars: paths(&training.class_path),
            modules: paths(&training.module_path),
            file: match &training.recording {
                Some(path) => File::Recording(path.clone()),
                None => File::Archive(overlay::sealed_file(|write| archive.decode(write))?),
            },
        })
    }

    pub(super) fn has_archive(&self) -> bool {
        matches!(self.file, File::Archive(_))
    }

    /// Puts the options before the user's, who may then ask for HotSpot's own messages.
    pub(super) fn add_options(&self, options: &mut Vec<OsString>, java_version: u16) {
        let quiet = match java_version {
            Training::FIRST_WITH_AOT.. => "-Xlog:aot*=off,cds*=off",
            _ => "-Xlog:cds*=off",
        };
        let mut first = match &self.file {
            File::Archive(path) => vec![Training::archive_option(java_version, path)],
            File::Recording(path) => recording::options(java_version, path),
        };
        first.push(quiet.into());
        options.splice(..0, first.into_iter().map(Into::into));
        let mut class_path = OsString::from("-Djava.class.path=");
        class_path.push(std::env::join_paths(&self.jars).unwrap_or_default());
        options.push(class_path);
    }

    /// HotSpot gives archived classes the location of a stand-in, and no signer. Before any of them
    /// runs, this gives their domains the vault's.
    pub(super) fn adopt_class_path(
        &self,
        env: &mut Env<'_>,
        roots: &JObject<'_>,
        installation: &Installation,
    ) -> jni::errors::Result<()> {
        let class = env.get_object_class(roots)?;
        register(
            env,
            &class,
            &[native_method! { error_policy = Throw, static fn archived_domain() -> JObject[] }],
        )?;
        let (members, mut jars) = (installation.class_path.iter(), self.jars.iter());
        let jars = members.map(|it| stand_ins::is_member(it).then(|| jars.next()).flatten());
        adopt(env, roots, jars.collect())
    }

    /// The same for the module at a position of the module path.
    pub(super) fn adopt_module(
        &self,
        env: &mut Env<'_>,
        module: &JObject<'_>,
        position: usize,
    ) -> jni::errors::Result<()> {
        adopt(env, module, vec![self.modules.get(position)])
    }

    /// Gives each class of `loader` the signers of its domain, now and from now on.
    pub(super) fn sign_classes<'local>(
        &self,
        env: &mut Env<'local>,
        glue: &Glue<'local>,
        loader: &JObject<'_>,
        java_version: u16,
    ) -> jni::errors::Result<()> {
        let (field, list) = (jni_str!("classes"), jni_sig!(java.util.ArrayList));
        let earlier = env.get_field(loader, field, &list)?.l()?;
        let class = glue.class(env, "dev.classvault.internal.ArchivedClasses")?;
        let classes = env.new_object(
            &class,
            jni_sig!((java.util.ArrayList) -> ()),
            &[(&earlier).into()],
        )?;
        env.set_field(loader, field, &list, (&classes).into())?;
        match self.file {
            File::Recording(_) => recording::prepare_end(env, glue, &classes, java_version),
            File::Archive(_) if log::log_enabled!(log::Level::Debug) => log_outcome(env),
            File::Archive(_) => Ok(()),
        }
    }
}

/// Takes for each root the JAR that the archive knows it by.
fn adopt(
    env: &mut Env<'_>,
    roots: &JObject<'_>,
    jars: Vec<Option<&PathBuf>>,
) -> jni::errors::Result<()> {
    let paths = Vec::from_iter(jars.iter().map(|jar| jar.map(|it| escaped_path(it))));
    let paths = strings(env, paths)?;
    env.call_method(
        roots,
        jni_str!("adoptArchived"),
        jni_sig!((JString[]) -> ()),
        &[(&paths).into()],
    )?;
    Ok(())
}

fn archived_domain<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
) -> Outcome<JObjectArray<'local>> {
    let (signers, grant) = DOMAIN.get_or_init(Default::default);
    let both = <[_; 2]>::from(describe_domain(env, signers, grant)?);
    Ok(array(env, jni_str!("java/lang/Object"), both, |_, it| {
        Ok(it.into())
    })?)
}

/// HotSpot has the last word on whether an archive fits.
fn log_outcome(env: &mut Env<'_>) -> jni::errors::Result<()> {
    let (class, key) = (
        jni_str!("java/lang/System"),
        env.new_string("java.vm.info")?,
    );
    let info = env.call_static_method(
        class,
        jni_str!("getProperty"),
        jni_sig!((JString) -> JString),
        &[(&key).into()],
    )?;
    let info = env.cast_local::<JString>(info.l()?)?;
    match string_of(env, &info)?.contains("sharing") {
        true => log::debug!("using the start-up archive"),
        false => log::debug!(
            "not using the start-up archive: HotSpot refused it, and -Xlog:cds says why"
        ),
    }
    Ok(())
}
