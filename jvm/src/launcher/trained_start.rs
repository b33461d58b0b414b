//! Booting the JVM from the start-up archive in a vault.
//!
//! HotSpot maps the archive from a sealed file in memory. It insists on the training run's class
//! path, so the overlay shows JARs at those paths, with those sizes and times.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, UNIX_EPOCH};

use classvault::security::{Grant, Signers};
use classvault::{Bytes, ClassSource, MANIFEST_PATH, Result, Root};
use classvault_providers::jdk::JavaHome;
use classvault_providers::memory::MemorySource;
use classvault_providers::open::{Deployment, Form, Installation, Placed};
use classvault_providers::vault::{StartupArchive, TrainedJar, Training, Vault};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::{Env, jni_sig, jni_str, native_method};
use pollster::block_on;

use super::options::Options;
use super::overlay::{self, Overlay};
use crate::bridge::{
    Glue, Outcome, Throw, array, describe_domain, escaped_path, register, string_of, strings,
};

/// Whose the archived classes are. A process has one JVM.
static DOMAIN: OnceLock<(Signers, Grant)> = OnceLock::new();

/// An archive that is ready for HotSpot.
pub(super) struct TrainedStart {
    /// The paths by which the archive knows the first roots.
    pub jars: Vec<PathBuf>,
    path: String,
}

/// The vault and its archive that fit this start. A log line says why there is none.
pub(super) fn choose<'a>(
    deployment: &'a Deployment,
    java: &JavaHome,
    options: &Options,
    obstacle: Option<&str>,
) -> Option<(&'a Vault, StartupArchive<'a>)> {
    let vault = deployment.parts.first()?.vault.as_ref()?;
    let mut archives = vault.startup_archives().peekable();
    archives.peek()?;
    let build = Training::build_of(java).unwrap_or_default();
    let shaping = Training::shaping_options(&options.all);
    let reason = match (obstacle, archives.find(|it| it.training.jdk == build)) {
        (Some(obstacle), _) => obstacle.to_owned(),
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
        (_, Some(it)) if !it.is_here() => "it has not been downloaded yet".into(),
        (_, Some(archive)) => return Some((vault, archive)),
    };
    log::debug!("not using the start-up archive: {reason}");
    None
}

impl TrainedStart {
    /// Checks and decodes the archive.
    pub(super) fn decode(vault: &Vault, archive: &StartupArchive<'_>) -> Result<Self> {
        let grant = vault.roots().first().map(|root| root.grant.clone());
        DOMAIN.get_or_init(|| (vault.signers(), grant.unwrap_or_default()));
        let jars = archive.training.class_path.iter();
        Ok(Self {
            jars: jars.map(|jar| PathBuf::from(&jar.path)).collect(),
            path: overlay::sealed_file(|write| archive.decode(write))?,
        })
    }

    /// Puts the options before the user's, who may then ask for HotSpot's own messages.
    pub(super) fn add_options(&self, options: &mut Vec<OsString>, java_version: u16) {
        let path = &self.path;
        let first = match java_version {
            Training::FIRST_WITH_AOT.. => [
                "-Xlog:aot*=off,cds*=off".into(),
                format!("-XX:AOTCache={path}"),
            ],
            _ => [
                "-Xlog:cds*=off".into(),
                format!("-XX:SharedArchiveFile={path}"),
            ],
        };
        options.splice(..0, first.map(Into::into));
        let mut class_path = OsString::from("-Djava.class.path=");
        class_path.push(std::env::join_paths(&self.jars).unwrap_or_default());
        options.push(class_path);
    }

    /// HotSpot gives archived classes the training run's location, and no signer. Before any of them
    /// runs, this gives them the vault's.
    pub(super) fn adopt_classes<'local>(
        &self,
        env: &mut Env<'local>,
        glue: &Glue<'local>,
        loader: &JObject<'_>,
        roots: &JObject<'_>,
        installation: &Installation,
    ) -> jni::errors::Result<()> {
        // The folders of the home that lie between the members were not trained.
        let mut jars = self.jars.iter().map(|jar| escaped_path(jar));
        let is_member = |it: &Placed| !matches!(it.form, Form::OnDisk(_));
        let paths = installation
            .class_path
            .iter()
            .map(|it| is_member(it).then(|| jars.next()).flatten());
        let paths = strings(env, paths.collect::<Vec<_>>())?;
        let class = env.get_object_class(roots)?;
        register(
            env,
            &class,
            &[native_method! { error_policy = Throw, static fn archived_domain() -> JObject[] }],
        )?;
        env.call_method(
            roots,
            jni_str!("adoptArchived"),
            jni_sig!((JString[]) -> ()),
            &[(&paths).into()],
        )?;

        let (field, list) = (jni_str!("classes"), jni_sig!(java.util.ArrayList));
        let earlier = env.get_field(loader, field, &list)?.l()?;
        let class = glue.class(env, "dev.classvault.internal.ArchivedClasses")?;
        let classes = env.new_object(
            &class,
            jni_sig!((java.util.ArrayList) -> ()),
            &[(&earlier).into()],
        )?;
        env.set_field(loader, field, &list, (&classes).into())?;
        if log::log_enabled!(log::Level::Debug) {
            log_outcome(env)?;
        }
        Ok(())
    }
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

/// Shows the training run's JARs. While the JVM boots, each has only what that reads. Later it is
/// whole, since HotSpot reads an archived class from it for an agent that attaches.
pub(super) fn show_jars(overlay: &mut Overlay, training: &Training, roots: &[Root]) -> Result<()> {
    for (jar, root) in training.class_path.iter().zip(roots) {
        let whole = Placed {
            modified: UNIX_EPOCH + Duration::from_secs(Training::JAR_TIME),
            ..Placed::new(root.clone(), Form::Jar(jar.path.clone().into()))
        };
        overlay.add_stand_in(
            &whole,
            jar.size,
            Arc::new(block_on(boot_part(jar, &*root.source))?),
        );
    }
    Ok(())
}

async fn boot_part(jar: &TrainedJar, source: &dyn ClassSource) -> Result<MemorySource> {
    let manifest = source.manifest().await?;
    let manifest = manifest.map(|it| (MANIFEST_PATH, Bytes::from(Training::manifest_of(&it))));
    let mut entries = Vec::from_iter(manifest);
    for path in &jar.boot_entries {
        entries.extend(
            source
                .read(path)
                .await?
                .map(|it| (&**path, it.into_bytes())),
        );
    }
    Ok(MemorySource::new(source.location().clone(), entries))
}
