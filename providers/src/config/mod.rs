//! What to open and how, as plain data. Flags, a file and the Java builders all make a [`Config`].

mod file;
mod opener;
mod values;

use std::ffi::OsString;
use std::path::PathBuf;

use classvault::{Error, ErrorKind, Result, Url};
use serde::{Deserialize, Serialize};

pub use opener::Secrets;
pub use values::Input;

use crate::location;
use crate::open::class_path_locations;
use crate::remote::FetchMode;
use values::os_texts;

/// Each key is the name of a flag of `classvault run`. What is not set has its default.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    /// The paths or URLs of vaults, JARs and directories.
    #[serde(with = "os_texts")]
    pub locations: Vec<OsString>,
    /// Local JARs and directories as for `java -cp`, searched after the locations.
    #[serde(with = "os_texts")]
    pub class_path: Vec<OsString>,
    /// The class to start, in place of the first location's.
    pub main: Option<String>,

    /// Certificates of trusted signers, truststores and policies.
    pub trust: Vec<Input>,
    /// A file with the password of a PKCS#12 truststore.
    pub truststore_password_file: Option<PathBuf>,
    /// Whether JARs and directories that nobody vouches for are admitted.
    pub allow_unsigned: bool,
    /// Reader keys. In a file's place there may be a `pkcs11:` URI.
    pub key: Vec<Input>,
    /// A shell command that prints reader keys.
    pub key_command: Option<String>,
    /// Licences, which the reader keys open.
    pub license: Vec<Input>,
    /// A file with a vault's passphrase.
    pub passphrase_file: Option<PathBuf>,

    /// When the blocks of a vault are downloaded.
    pub fetch: Option<FetchMode>,
    /// Whether the cache alone is used.
    pub offline: bool,
    /// Folders with copies, for when a file's own server cannot be reached.
    #[serde(with = "os_texts")]
    pub mirror: Vec<OsString>,
    /// The Maven repositories for `maven:` locations.
    #[serde(with = "os_texts")]
    pub repository: Vec<OsString>,
    /// A file with the credentials for servers.
    pub credentials_file: Option<PathBuf>,
    /// The CAs that HTTPS trusts, in place of the system's.
    pub tls_roots: Vec<Input>,
    /// A PEM certificate chain to show to HTTPS servers.
    pub client_cert: Option<PathBuf>,
    /// Its PEM key, if that is in another file.
    pub client_key: Option<PathBuf>,
    /// How many seconds a server may be silent.
    pub timeout: Option<f64>,
    /// How many seconds a start waits for a server when it has a cached release.
    pub fallback_timeout: Option<f64>,
    /// How many seconds a running application's read waits for a server.
    pub outage_timeout: Option<f64>,
    /// The cache's folder.
    pub cache_dir: Option<PathBuf>,
    /// The cache's size in MiB.
    pub cache_limit: Option<u64>,
    /// Where seen releases are recorded.
    pub state_dir: Option<PathBuf>,

    /// The folder in which the application's members appear, and where it keeps what it writes.
    pub home: Option<PathBuf>,
    /// The JDK or JRE that a launcher starts.
    pub java_home: Option<PathBuf>,
    /// Its options, as the `java` command takes them.
    #[serde(with = "os_texts")]
    pub jvm_option: Vec<OsString>,
    /// The application's arguments.
    #[serde(with = "os_texts")]
    pub args: Vec<OsString>,
    /// Where a launcher writes what the application reads, as a start-up profile.
    pub record_profile: Option<PathBuf>,
}

impl Config {
    /// These settings with `other`'s on top: its lists are appended, and its values replace these.
    #[must_use]
    pub fn overlaid_with(self, other: Self) -> Self {
        Self {
            locations: [self.locations, other.locations].concat(),
            class_path: [self.class_path, other.class_path].concat(),
            main: other.main.or(self.main),
            trust: [self.trust, other.trust].concat(),
            truststore_password_file: other
                .truststore_password_file
                .or(self.truststore_password_file),
            allow_unsigned: self.allow_unsigned || other.allow_unsigned,
            key: [self.key, other.key].concat(),
            key_command: other.key_command.or(self.key_command),
            license: [self.license, other.license].concat(),
            passphrase_file: other.passphrase_file.or(self.passphrase_file),
            fetch: other.fetch.or(self.fetch),
            offline: self.offline || other.offline,
            mirror: [self.mirror, other.mirror].concat(),
            repository: [self.repository, other.repository].concat(),
            credentials_file: other.credentials_file.or(self.credentials_file),
            tls_roots: [self.tls_roots, other.tls_roots].concat(),
            client_cert: other.client_cert.or(self.client_cert),
            client_key: other.client_key.or(self.client_key),
            timeout: other.timeout.or(self.timeout),
            fallback_timeout: other.fallback_timeout.or(self.fallback_timeout),
            outage_timeout: other.outage_timeout.or(self.outage_timeout),
            cache_dir: other.cache_dir.or(self.cache_dir),
            cache_limit: other.cache_limit.or(self.cache_limit),
            state_dir: other.state_dir.or(self.state_dir),
            home: other.home.or(self.home),
            java_home: other.java_home.or(self.java_home),
            jvm_option: [self.jvm_option, other.jvm_option].concat(),
            args: [self.args, other.args].concat(),
            record_profile: other.record_profile.or(self.record_profile),
        }
    }

    /// The locations as URLs, which no longer depend on the working directory.
    pub fn location_urls(&self) -> Result<Vec<Url>> {
        self.locations.iter().map(location::parse).collect()
    }

    /// The same, for work that needs at least one.
    pub fn required_locations(&self) -> Result<Vec<Url>> {
        if self.locations.is_empty() {
            let remedy = "give the path or URL of a vault, a JAR or a directory";
            return Err(Error::new(
                ErrorKind::Usage,
                "locations",
                "there are none",
                remedy,
            ));
        }
        self.location_urls()
    }

    /// The same for the class path, with its wildcards expanded.
    pub fn class_path_urls(&self) -> Result<Vec<Url>> {
        let each = self.class_path.iter().map(|it| class_path_locations(it));
        Ok(each.collect::<Result<Vec<_>>>()?.concat())
    }

    /// The files that hold a secret.
    pub fn secret_files(&self) -> impl Iterator<Item = &std::path::Path> {
        let tls_key = self.client_key.as_ref().or(self.client_cert.as_ref());
        let others = [
            &self.passphrase_file,
            &self.truststore_password_file,
            &self.credentials_file,
        ];
        let others = others
            .into_iter()
            .flatten()
            .chain(tls_key)
            .map(PathBuf::as_path);
        self.key.iter().filter_map(Input::path).chain(others)
    }
}
