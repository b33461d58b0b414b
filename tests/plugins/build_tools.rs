//! The Maven repository of a release, and the guide that the Maven and Gradle tests follow.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use classvault_providers::vault::Platform;
use classvault_test_support::{Run, Sandbox, manual, project};

use crate::fixture::{LIBRARY, example_key, scratch};

const GUIDE: &str = "docs/guides/build-tools.md";

/// The one daemon ends by itself, soon after the last build.
const GRADLE_PROPERTIES: &str = "org.gradle.jvmargs=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xmx1g
org.gradle.daemon.idletimeout=60000";

pub static REPOSITORY: LazyLock<PathBuf> = LazyLock::new(|| {
    let (sandbox, repository) = (Sandbox::default(), scratch().join("repository"));
    let _ = fs::remove_dir_all(&repository);
    fs::create_dir_all(gradle_home()).unwrap();
    fs::write(gradle_home().join("gradle.properties"), GRADLE_PROPERTIES).unwrap();
    let mut assemble = with_gradle_home(&sandbox, project("scripts/assemble-repository"));
    assemble.arg(&repository).arg(&*LIBRARY);
    assemble.arg(format!("{}={}", Platform::current(), LIBRARY.display()));
    assemble.succeeds();
    repository
});

pub fn gradle_home() -> PathBuf {
    scratch().join("gradle")
}

pub fn with_gradle_home(sandbox: &Sandbox, program: impl AsRef<Path>) -> Command {
    let mut command = sandbox.command(program.as_ref());
    command.env("GRADLE_USER_HOME", gradle_home());
    command
}

/// The guide's block that starts with this text, with this machine's paths and platform.
pub fn from_guide(language: &str, start: &str) -> String {
    let mut blocks = manual::blocks(GUIDE, language).into_iter();
    let block = blocks.find(|block| block.starts_with(start)).unwrap();
    block
        .replace(
            "/opt/classvault/share/java/repository",
            REPOSITORY.to_str().unwrap(),
        )
        .replace(
            "/secure/signer.key",
            example_key("signer.key").to_str().unwrap(),
        )
        .replace("linux-x86_64", &Platform::current().to_string())
}

/// A project's folder, with the public keys that the guide names.
pub fn with_public_keys() -> Sandbox {
    let sandbox = Sandbox::default();
    for file in ["signer.crt", "reader.pub"] {
        sandbox.write(format!("keys/{file}"), fs::read(example_key(file)).unwrap());
    }
    sandbox
}

/// The names of the artifacts in a repository's folder.
pub fn published(folder: &Path) -> Vec<String> {
    let files = walkdir::WalkDir::new(folder).sort_by_file_name();
    let files = files.into_iter().flatten();
    let names = files.map(|file| file.file_name().to_string_lossy().into_owned());
    let endings = [".jar", ".pom", ".vault"];
    names
        .filter(|name| endings.iter().any(|it| name.ends_with(it)))
        .collect()
}

#[test]
fn the_repository_has_sources_and_javadoc() {
    let names = published(&REPOSITORY);
    let gradle = cfg!(feature = "test-gradle").then_some("classvault-gradle-plugin");
    for artifact in ["classvault", "classvault-maven-plugin"]
        .iter()
        .chain(&gradle)
    {
        for ending in [".pom", ".jar", "-sources.jar", "-javadoc.jar"] {
            let name = format!("{artifact}-{}{ending}", env!("CARGO_PKG_VERSION"));
            assert!(names.contains(&name), "{name} is not among {names:?}");
        }
    }
}

#[test]
fn each_setting_of_pack_is_a_parameter_in_the_guide() {
    let read = |path| fs::read_to_string(project(path)).unwrap();
    let source = read("jvm/java/dev/classvault/internal/BuildParameters.java");
    let (guide, settings) = (
        read(GUIDE),
        classvault_providers::pack::PackConfig::default(),
    );
    let (source, guide) = (source.to_lowercase(), guide.to_lowercase());
    for key in serde_json::to_value(settings)
        .unwrap()
        .as_object()
        .unwrap()
        .keys()
    {
        let start = key.replace('-', "");
        assert!(source.contains(&format!("(\"{start}")), "{key}");
        assert!(guide.contains(&format!("`{start}")), "{key}");
    }
}
