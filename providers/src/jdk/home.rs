use std::path::{Path, PathBuf};
use std::{env, fs};

use classvault::{Error, ErrorKind, Result};

use super::image;

const REMEDY: &str = "install Java 8 or later, and name its folder in JAVA_HOME or --java-home";

/// An installed JDK or Java runtime.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct JavaHome {
    path: PathBuf,
    release: u16,
}

impl JavaHome {
    /// The one at `given`, or else at `JAVA_HOME`, or else that of the `java` on `PATH`.
    /// No process is started.
    pub fn find(given: Option<&Path>) -> Result<Self> {
        let variable = env::var_os("JAVA_HOME").filter(|home| !home.is_empty());
        match (given, variable) {
            (Some(path), _) => Self::at(path),
            (None, Some(path)) => Self::at(path.as_ref()).map_err(|e| e.within("JAVA_HOME")),
            (None, None) => Self::at(&on_path()?).map_err(|e| e.within("the java on PATH")),
        }
    }

    fn at(path: &Path) -> Result<Self> {
        let missing = |cause| Error::new(ErrorKind::Io, path.display(), cause, REMEDY);
        let mut home = Self {
            path: path.canonicalize().map_err(|_| missing("does not exist"))?,
            release: 8,
        };
        // Some builds have no release file. Only Java 8 has rt.jar, and later ones have an image.
        if !home.runtime().join("lib/rt.jar").is_file() {
            let text = fs::read_to_string(home.path.join("release")).ok();
            let release = text.as_deref().and_then(feature_release);
            let release = release.or_else(|| image::release(&home.path.join("lib/modules")));
            home.release = release.ok_or_else(|| missing("holds no Java runtime"))?;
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
        if self.release == 8 && inner.join("lib/rt.jar").is_file() {
            inner
        } else {
            self.path.clone()
        }
    }

    /// Its feature release, such as 17.
    pub fn release(&self) -> u16 {
        self.release
    }
}

fn on_path() -> Result<PathBuf> {
    let name = format!("java{}", env::consts::EXE_SUFFIX);
    let folders = env::var_os("PATH").unwrap_or_default();
    let program = env::split_paths(&folders)
        .filter_map(|folder| folder.join(&name).canonicalize().ok())
        .find(|program| program.is_file());
    let home = program.and_then(|program| Some(program.parent()?.parent()?.to_owned()));
    let cause = "is not on PATH, and JAVA_HOME is not set";
    home.ok_or_else(|| Error::new(ErrorKind::Io, "java", cause, REMEDY))
}

fn feature_release(release_file: &str) -> Option<u16> {
    let mut lines = release_file.lines();
    let version = lines.find_map(|line| line.strip_prefix("JAVA_VERSION=\""))?;
    let number = version.split(|c: char| !c.is_ascii_digit()).next()?;
    number.parse().ok().filter(|release| *release > 8)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_feature_release_is_the_first_number() {
        for (version, release) in [("17.0.15", 17), ("25", 25), ("26-ea", 26)] {
            let file = format!("JAVA_VERSION_DATE=\"2025\"\r\nJAVA_VERSION=\"{version}\"\r\n");
            assert_eq!(feature_release(&file), Some(release));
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
