use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// An installed JDK.
#[derive(Debug, Clone)]
pub struct Jdk {
    /// Its home folder.
    pub home: PathBuf,
    /// Its feature release, such as 17.
    pub release: u16,
}

impl Jdk {
    /// The JDK of `JAVA_HOME`, or else of the `javac` on `PATH`.
    pub fn standard() -> Self {
        let home = env::var_os("JAVA_HOME").map(PathBuf::from).or_else(|| {
            let path = env::var_os("PATH")?;
            let javac = env::split_paths(&path)
                .find_map(|folder| folder.join("javac").canonicalize().ok())?;
            Some(javac.parent()?.parent()?.to_owned())
        });
        Self::at(&home.expect("the tests need a JDK: set JAVA_HOME"))
    }

    /// The standard JDK and those in `CLASSVAULT_TEST_JDKS` (a path list), one for each release.
    pub fn all() -> Vec<Self> {
        let listed = env::var_os("CLASSVAULT_TEST_JDKS").unwrap_or_default();
        let homes = env::split_paths(&listed).filter(|home| !home.as_os_str().is_empty());
        let mut all = vec![Self::standard()];
        all.extend(homes.map(|home| Self::at(&home)));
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

    fn at(home: &Path) -> Self {
        // Some builds of JDK 8 have no release file.
        if home.join("jre/lib/rt.jar").exists() {
            return Self {
                home: home.to_owned(),
                release: 8,
            };
        }
        let text = fs::read_to_string(home.join("release"))
            .unwrap_or_else(|error| panic!("{} is no JDK: {error}", home.display()));
        let version = text
            .lines()
            .find_map(|line| line.strip_prefix("JAVA_VERSION=\""))
            .unwrap();
        let number = version.split(['.', '"', '-']).next();
        Self {
            home: home.to_owned(),
            release: number.unwrap().parse().unwrap(),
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
