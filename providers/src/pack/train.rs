//! Running an application once, for its start-up profile and archive.

mod hotspot;
mod run;
mod stage;
mod workspace;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use classvault::name::{class_file_path, unversioned};
use classvault::{ClassPath, ClassSource, Gate, Result, Root, Setting};
use foldhash::HashSet;
use pollster::block_on;

use super::{PackConfig, PackContext, usage};
use crate::directory::Directory;
use crate::jdk::JavaHome;
use crate::vault::{Placement, Platform, Role, TrainedJar, Training, VaultMember, VaultWriter};
use hotspot::{HotSpot, Loaded};
use run::TrainingRun;
use workspace::Workspace;

const DEFAULT_TIMEOUT_SECONDS: u64 = 300;
/// The Java versions in which the launcher can give archived classes their signer.
const JAVA_VERSIONS: std::ops::RangeInclusive<u16> = 17..=25;

/// What a training leaves.
pub(super) struct Trained {
    /// Why the vault will start more slowly than the publisher may expect.
    pub notice: Option<String>,
    /// Holds the archive until the vault is written.
    _workspace: Workspace,
}

/// Adds the profile and the archive to `writer`.
pub(super) fn train(
    config: &PackConfig,
    context: &PackContext<'_>,
    writer: &mut VaultWriter<'_>,
) -> Result<Trained> {
    check_trainable(config, writer)?;
    let java = java_home(config)?;
    let seconds = config.train_timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
    let workspace = Workspace::new(Duration::from_secs(seconds))?;
    let options = [&writer.launch.jvm_options[..], &config.train_option].concat();
    let (class_path, modules) = (
        roots(writer, Role::ClassPath),
        roots(writer, Role::ModulePath),
    );
    let mut training = Training {
        jdk: Training::build_of(&java)?,
        options: Training::shaping_options(&options),
        class_path: stage::write(&writer.members, Role::ClassPath, &workspace.path("classes"))?,
        module_path: stage::write(
            &writer.members,
            Role::ModulePath,
            &workspace.path("modules"),
        )?,
        recording: None,
    };
    let run = TrainingRun {
        config,
        java: &java,
        workspace: &workspace,
    };
    let recorded = run.record(context, writer, &training)?;
    if config.profile.is_none() {
        writer.profile = recorded.profile;
    }
    // One for another JDK or platform stays.
    let name = archive_name(&training);
    writer
        .members
        .retain(|it| it.root.name.trim_end_matches(".jar") != name);
    if let Some(reason) = recorded.obstacle {
        return Ok(Trained {
            notice: Some(format!(
                "the vault has a start-up profile but no start-up archive, since {reason}"
            )),
            _workspace: workspace,
        });
    }

    let hotspot = HotSpot::new(&java, &workspace, &training, &writer.launch)?;
    let (archived, boot) = (hotspot.create()?, hotspot.try_out()?);
    let classes = Vec::from_iter(archived.iter().chain(&boot.classes));
    admit(&class_path, &training.class_path, &classes, &java)?;
    for (module, jar) in modules.chunks(1).zip(training.module_path.chunks(1)) {
        admit(module, jar, &classes, &java)?;
    }
    for (root, jar) in class_path.iter().zip(&mut training.class_path) {
        jar.boot_entries = boot_entries(root, jar, &boot.classes)?;
    }
    let archive = Directory::open(&hotspot.archive_folder())?;
    writer.members.push(archive_member(&training, archive));
    Ok(Trained {
        notice: boot.lacks_linking.then(|| {
            "HotSpot links no classes ahead with these JVM options, so the start-up archive gains less"
                .into()
        }),
        _workspace: workspace,
    })
}

fn check_trainable(config: &PackConfig, writer: &VaultWriter<'_>) -> Result<()> {
    if !cfg!(target_os = "linux") {
        let (cause, remedy) = (
            "can be trained only on Linux",
            "pack it there, or without training",
        );
        return Err(usage(&config.output, cause, remedy).with_setting(Setting::Train));
    }
    if writer.main_class.is_none() && writer.launch.main_module.is_none() {
        let (cause, remedy) = ("names no main class to train", "name the class to start");
        return Err(usage(&config.output, cause, remedy).with_setting(Setting::Main));
    }
    Ok(())
}

/// The one that is named, or else the vault's runtime for this platform, or else the installed one.
fn java_home(config: &PackConfig) -> Result<JavaHome> {
    let runtimes = config
        .runtime
        .iter()
        .filter_map(|it| JavaHome::find(Some(it)).ok());
    let mut runtimes =
        runtimes.filter(|it| it.platform().is_ok_and(|it| it == Platform::current()));
    let java = match runtimes.next().filter(|_| config.java_home.is_none()) {
        Some(runtime) => runtime,
        None => JavaHome::find(config.java_home.as_deref())?,
    };
    if !JAVA_VERSIONS.contains(&java.java_version()) {
        let (first, last) = JAVA_VERSIONS.into_inner();
        let cause = format!(
            "is Java {}, and training needs {first} to {last}",
            java.java_version()
        );
        return Err(usage(java.path(), &cause, "name another JDK").with_setting(Setting::JavaHome));
    }
    Ok(java)
}

fn roots(writer: &VaultWriter<'_>, role: Role) -> Vec<Root> {
    let members = writer.members.iter().filter(|it| it.placement.role == role);
    members.map(|it| it.root.clone()).collect()
}

fn archive_name(training: &Training) -> String {
    format!("startup-archive-{}", training.jdk)
}

fn archive_member(training: &Training, content: impl ClassSource + 'static) -> VaultMember {
    let mut member = VaultMember::from(Root {
        name: archive_name(training),
        ..Root::new(Arc::new(content))
    });
    member.placement = Placement {
        role: Role::StartupArchive,
        platform: Some(Platform::current()),
        extensions: vec![training.to_extension()],
        ..Placement::default()
    };
    member
}

/// The training run's classes have passed the gate. So must those that HotSpot read by itself.
fn admit(roots: &[Root], jars: &[TrainedJar], classes: &[&Loaded], java: &JavaHome) -> Result<()> {
    let gate = Gate::new(ClassPath::new(roots.to_vec(), java.java_version()));
    let jars = HashSet::from_iter(jars.iter().map(|it| Path::new(&it.path)));
    for class in classes.iter().filter(|it| jars.contains(&*it.jar)) {
        block_on(gate.find(&class.name))?;
    }
    Ok(())
}

fn boot_entries(root: &Root, jar: &TrainedJar, at_boot: &[Loaded]) -> Result<Vec<String>> {
    let own = at_boot.iter().filter(|it| it.jar == Path::new(&jar.path));
    let wanted = HashSet::from_iter(own.map(|class| class_file_path(&class.name)));
    let paths = block_on(root.source.entries())?
        .into_iter()
        .map(|entry| entry.path);
    Ok(paths
        .filter(|path| wanted.contains(unversioned(path)))
        .collect())
}
