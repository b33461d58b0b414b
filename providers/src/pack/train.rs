//! Running an application once, for its start-up profile and archive.

mod hotspot;
mod stage;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use classvault::name::{class_file_path, unversioned};
use classvault::{ClassPath, Error, Gate, Result, Root, Setting};
use foldhash::HashSet;
use pollster::block_on;
use tempfile::TempDir;

use super::{PackConfig, usage};
use crate::directory::Directory;
use crate::jdk::JavaHome;
use crate::location::local_path;
use crate::vault::{Placement, Platform, Role, TrainedJar, Training, VaultMember, VaultWriter};
use hotspot::{HotSpot, Loaded};

const DEFAULT_TIMEOUT_SECONDS: u64 = 300;
/// The Java versions in which the launcher can give archived classes their signer.
const JAVA_VERSIONS: std::ops::RangeInclusive<u16> = 17..=25;
/// Descriptors and settings, which a start is likely to read, are smaller than this.
const SMALL_RESOURCE_BYTES: u64 = 64 << 10;

/// Adds the archive and the profile to `writer`. The folder holds the archive until it is dropped.
pub(super) fn train(config: &PackConfig, writer: &mut VaultWriter<'_>) -> Result<TempDir> {
    let (java, main) = (java_home(config)?, main_class(config, writer)?);
    let mut folder = tempfile::Builder::new();
    #[cfg(unix)]
    folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let failed = |error| Error::io(std::env::temp_dir(), error);
    let folder = folder.prefix("classvault-").tempdir().map_err(failed)?;
    let top = folder.path().canonicalize().map_err(failed)?;

    let is_on_class_path = |it: &&VaultMember| it.placement.role == Role::ClassPath;
    let roots = Vec::from_iter(
        writer
            .members
            .iter()
            .filter(is_on_class_path)
            .map(|it| it.root.clone()),
    );
    let (opened, folders) = from_manifest(&roots[0])?;
    let jars = stage::write(&writer.members, &folders, &top.join("home"))?;
    let mut options = [&writer.launch.jvm_options[..], &config.train_option].concat();
    let shaping = Training::shaping_options(&options);
    options.extend(opened);
    let hotspot = HotSpot {
        java: &java,
        folder: &top,
        class_path: &jars,
        shaping: &shaping,
        timeout: Duration::from_secs(config.train_timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS)),
    };
    let used = hotspot.record(&options, &[&[main], &config.train_args[..]].concat())?;
    let (archived, at_boot) = (hotspot.create()?, hotspot.try_out()?);

    let gate = Gate::new(ClassPath::new(roots.clone(), java.java_version()));
    let (mut checked, staged) = (HashSet::default(), HashSet::from_iter(&jars));
    for class in used.iter().chain(&archived).chain(&at_boot) {
        if staged.contains(&class.jar) && checked.insert(&class.name) {
            block_on(gate.find(&class.name))?;
        }
    }
    let class_path = roots
        .iter()
        .zip(&jars)
        .map(|(root, jar)| trained_jar(root, jar, &at_boot));
    let training = Training {
        jdk: Training::build_of(&java)?,
        class_path: class_path.collect::<Result<_>>()?,
        options: shaping.clone(),
    };
    if config.profile.is_none() {
        writer.profile = profile(&roots, at_boot.iter().chain(&used))?;
    }
    let mut member = VaultMember::from(Root {
        name: format!("startup-archive-{}", training.jdk),
        ..Root::new(Arc::new(Directory::open(&top.join("archive"))?))
    });
    member.placement = Placement {
        role: Role::StartupArchive,
        platform: Some(Platform::current()),
        extensions: vec![training.to_extension()],
        ..Placement::default()
    };
    // One for another JDK or platform stays.
    writer
        .members
        .retain(|it| it.root.name.trim_end_matches(".jar") != member.root.name);
    writer.members.push(member);
    Ok(folder)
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

fn main_class(config: &PackConfig, writer: &VaultWriter<'_>) -> Result<String> {
    let has = |role| writer.members.iter().any(|it| it.placement.role == role);
    let (cause, remedy, setting) = match &writer.main_class {
        _ if !cfg!(target_os = "linux") => (
            "can be trained only on Linux",
            "pack it there, or without training",
            Setting::Train,
        ),
        _ if has(Role::ModulePath) => (
            "has modules, which cannot be trained",
            "pack it without training",
            Setting::Train,
        ),
        Some(class) if has(Role::ClassPath) => return Ok(class.clone()),
        _ => (
            "names no main class to train",
            "name the class to start",
            Setting::Main,
        ),
    };
    Err(usage(&config.output, cause, remedy).with_setting(setting))
}

/// What `java -jar` would take from the manifest: options, and the folders of its `Class-Path`.
fn from_manifest(first: &Root) -> Result<(Vec<String>, Vec<PathBuf>)> {
    let manifest = block_on(first.source.manifest())?;
    let words = |name| {
        let value = manifest.as_ref().and_then(|it| it.main().get(name));
        value.unwrap_or_default().split_ascii_whitespace()
    };
    let options = ["Add-Exports", "Add-Opens"].into_iter().flat_map(|name| {
        words(name).map(move |package| format!("--{}={package}=ALL-UNNAMED", name.to_lowercase()))
    });
    let paths =
        words("Class-Path").filter_map(|it| local_path(&first.source.location().join(it).ok()?));
    Ok((
        options.collect(),
        paths.filter(|path| path.is_dir()).collect(),
    ))
}

fn trained_jar(root: &Root, jar: &Path, at_boot: &[Loaded]) -> Result<TrainedJar> {
    let own = at_boot.iter().filter(|class| class.jar == jar);
    let wanted = HashSet::from_iter(own.map(|class| class_file_path(&class.name)));
    let paths = block_on(root.source.entries())?
        .into_iter()
        .map(|entry| entry.path);
    Ok(TrainedJar {
        path: jar.display().to_string(),
        size: jar.metadata().map_err(|error| Error::io(jar, error))?.len(),
        boot_entries: paths
            .filter(|path| wanted.contains(unversioned(path)))
            .collect(),
    })
}

/// A JVM does not log resources. So the profile has the small ones of the application itself and
/// the libraries' descriptors, and then the classes in the order of their first use.
fn profile<'a>(roots: &[Root], classes: impl Iterator<Item = &'a Loaded>) -> Result<Vec<String>> {
    let unread = [
        "maven/",
        "native",
        "resources/",
        "LICENSE",
        "NOTICE",
        "license",
        "notice",
    ];
    let is_descriptor = |path: &str| {
        let name = path.strip_prefix("META-INF/");
        name.is_some_and(|name| !unread.iter().any(|start| name.starts_with(start)))
    };
    let mut paths = Vec::new();
    for (position, root) in roots.iter().enumerate() {
        let entries = block_on(root.source.entries())?.into_iter();
        let small = entries
            .filter(|it| it.size <= SMALL_RESOURCE_BYTES)
            .map(|it| it.path);
        paths.extend(
            small.filter(|it| !it.ends_with(".class") && (position == 0 || is_descriptor(it))),
        );
    }
    paths.extend(classes.map(|class| class_file_path(&class.name)));
    Ok(paths)
}
