use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use classvault::{Error, ErrorKind, Result, Setting};

use super::image;

const REMEDY: &str = "install Java 8 or later, and name its folder in JAVA_HOME";

/// An installed JDK or Java runtime.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JavaHome {
    path: PathBuf,
    java_version: u16,
}

impl JavaHome {
    /// The one at `given`, or else at `JAVA_HOME`, or else that of the `java` on `PATH`.
    /// A process is started only if that `java` is a shim, as from asdf, jenv or macOS.
    pub fn find(given: Option<&Path>) -> Result<Self> {
        let variable = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
        match (given, variable) {
            (Some(path), _) => Self::at(path),
            (None, Some(path)) => Self::at(path.as_ref()).map_err(|e| e.within("JAVA_HOME")),
            (None, None) => Self::of_program(&on_path()?).map_err(|e| e.within("the java on PATH")),
        }
    }

    fn of_program(java: &Path) -> Result<Self> {
        // A shim may be a link too, and then tells by its name what to run.
        let target = dunce::canonicalize(java).map_err(|error| Error::io(java, error))?;
        Self::at(target.ancestors().nth(2).unwrap_or(&target))
            .or_else(|error| Self::at(&reported_home(java).ok_or(error)?))
    }

    fn at(path: &Path) -> Result<Self> {
        let missing = |cause| {
            Error::new(ErrorKind::Io, path.display(), cause, REMEDY).with_setting(Setting::JavaHome)
        };
        // On macOS, a JDK is a bundle with its home inside.
        let inner = path.join("Contents/Home");
        let path = if inner.is_dir() { &inner } else { path };
        let mut home = Self {
            path: dunce::canonicalize(path).map_err(|_| missing("does not exist"))?,
            java_version: 8,
        };
        // Some builds have no release file. Only Java 8 has rt.jar, and later ones have an image.
        if !home.runtime().join("lib/rt.jar").is_file() {
            let text = fs::read_to_string(home.path.join("release")).ok();
            let java_version = text.as_deref().and_then(feature_version);
            let java_version =
                java_version.or_else(|| image::java_version(&home.path.join("lib/modules")));
            home.java_version = java_version.ok_or_else(|| missing("holds no Java runtime"))?;
        }
        Ok(home)
    }

    /// Its folder, with links resolved.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder that Java calls `java.home`: `jre` within a JDK 8, and otherwise the same.
    pub fn runtime(&self) -> PathBuf {
        let inner = self.path.join("jre");
        if self.java_version == 8 && inner.join("lib/rt.jar").is_file() {
            inner
        } else {
            self.path.clone()
        }
    }

    /// Its feature version, such as 17.
    pub fn java_version(&self) -> u16 {
        self.java_version
    }
}

fn on_path() -> Result<PathBuf> {
    let name = format!("java{}", env::consts::EXE_SUFFIX);
    let folders = env::var_os("PATH").unwrap_or_default();
    let program = env::split_paths(&folders)
        .map(|folder| folder.join(&name))
        .find(|program| program.is_file());
    let cause = "is not on PATH, and JAVA_HOME is not set";
    program.ok_or_else(|| {
        Error::new(ErrorKind::Io, "java", cause, REMEDY).with_setting(Setting::JavaHome)
    })
}

/// Asks a `java` command for its `java.home`.
fn reported_home(java: &Path) -> Option<PathBuf> {
    let mut command = Command::new(java);
    // These could start an agent, or a debugger that waits.
    for options in ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"] {
        command.env_remove(options);
    }
    let output = command
        .args(["-XshowSettings:properties", "-version"])
        .output()
        .ok()?;
    let settings = String::from_utf8_lossy(&output.stderr);
    let mut lines = settings.lines().map(str::trim_start);
    lines
        .find_map(|line| line.strip_prefix("java.home = "))
        .map(Into::into)
}

fn feature_version(release_file: &str) -> Option<u16> {
    let mut lines = release_file.lines();
    let version = lines.find_map(|line| line.strip_prefix("JAVA_VERSION=\""))?;
    let number = version.split(|c: char| !c.is_ascii_digit()).next()?;
    number.parse().ok().filter(|java_version| *java_version > 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_java_version_is_the_first_number() {
        for (version, java_version) in [("17.0.15", 17), ("25", 25), ("26-ea", 26)] {
            let file = format!("JAVA_VERSION_DATE=\"2025\"\r\nJAVA_VERSION=\"{version}\"\r\n");
            assert_eq!(feature_version(&file), Some(java_version));
        }
    }

    #[test]
    fn a_folder_without_java_is_named() {
        let folder = tempfile::tempdir().unwrap();
        let error = JavaHome::find(Some(folder.path())).unwrap_err();
        assert_eq!(
            (error.kind(), error.reason()),
            (ErrorKind::Io, "holds no Java runtime")
        );
    }
}
