use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use classvault_providers::jdk::JavaHome;

/// An installed JDK.
#[derive(Debug, Clone)]
pub struct Jdk {
    /// Its home folder.
    pub home: PathBuf,
    /// Its feature release, such as 17.
    pub release: u16,
}

impl Jdk {
    /// The JDK of `JAVA_HOME`, or else of the `java` on `PATH`.
    pub fn standard() -> Self {
        Self::at(None)
    }

    /// The standard JDK and those in `CLASSVAULT_TEST_JDKS` (a path list), one for each release.
    pub fn all() -> Vec<Self> {
        let listed = env::var_os("CLASSVAULT_TEST_JDKS").unwrap_or_default();
        let homes = env::split_paths(&listed).filter(|home| !home.as_os_str().is_empty());
        let mut all = vec![Self::standard()];
        all.extend(homes.map(|home| Self::at(Some(&home))));
        all.sort_by_key(|jdk| jdk.release);
        all.dedup_by_key(|jdk| jdk.release);
        all
    }

    /// The standard JDK, and the newest if that is another.
    pub fn standard_and_newest() -> Vec<Self> {
        let mut both = vec![Self::standard()];
        both.extend(Self::all().pop());
        both.dedup_by_key(|jdk| jdk.release);
        both
    }

    /// The JDK of this release. Tests that call this belong to the `test-jdks` feature.
    pub fn release(release: u16) -> Self {
        let found = Self::all().into_iter().find(|jdk| jdk.release == release);
        found.unwrap_or_else(|| panic!("add a JDK {release} to CLASSVAULT_TEST_JDKS"))
    }

    fn at(home: Option<&Path>) -> Self {
        let found = JavaHome::find(home).unwrap_or_else(|error| panic!("{error}"));
        Self {
            home: found.path().to_owned(),
            release: found.java_version(),
        }
    }

    /// The path of one of its programs, such as `keytool`.
    pub fn program(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }

    /// A command for one of its programs.
    pub fn tool(&self, name: &str) -> Command {
        Command::new(self.program(name))
    }
}
