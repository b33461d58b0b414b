//! How servers are reached.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use classvault::limits::network::{DEFAULT_CACHE_BYTES, DEFAULT_STALL_TIMEOUT};
use classvault::security::Certificate;
use classvault::text::{decode, redacted};
use classvault::{Error, ErrorKind, Result, Url};
use classvault_providers::remote::{
    ClientCertificate, Credentials, FetchMode, Remote, RemoteOptions, is_http,
};

use super::locations;
use crate::output::notice;
use crate::secrets;

/// The network's flags.
#[derive(clap::Args)]
#[command(next_help_heading = "Network")]
pub struct Network {
    /// When a vault's blocks come: behind the application, only when read, or all before it starts
    #[arg(long, value_name = "WHEN", default_value = "background", value_parser = fetch_mode())]
    fetch: FetchMode,

    /// Use the cache alone, and make no request
    #[arg(long)]
    offline: bool,

    /// A folder with copies of the vaults and JARs, asked when their server cannot be reached
    #[arg(long, value_name = "URL")]
    mirror: Vec<OsString>,

    /// Lines of `[URL] bearer TOKEN` or `[URL] basic USER:PASSWORD` [or CLASSVAULT_CREDENTIALS]
    #[arg(long, value_name = "FILE")]
    credentials_file: Option<PathBuf>,

    /// The authorities that HTTPS trusts, as PEM or DER [default: the system's]
    #[arg(long, value_name = "FILE")]
    tls_roots: Vec<PathBuf>,

    /// A PEM certificate chain to show to HTTPS servers
    #[arg(long, value_name = "FILE")]
    client_cert: Option<PathBuf>,

    /// Its PEM private key [default: in the same file]
    #[arg(long, value_name = "FILE", requires = "client_cert")]
    client_key: Option<PathBuf>,

    /// How long a server may be silent
    #[arg(
        long,
        value_name = "SECONDS",
        default_value_t = DEFAULT_STALL_TIMEOUT.as_secs(),
        value_parser = clap::value_parser!(u64).range(1..=3600),
    )]
    timeout: u64,

    #[command(flatten)]
    cache: CacheDir,

    /// The size that the cache is kept under
    #[arg(
        long,
        value_name = "MIB",
        env = "CLASSVAULT_CACHE_LIMIT",
        default_value_t = DEFAULT_CACHE_BYTES >> 20,
        value_parser = clap::value_parser!(u64).range(1..=u64::MAX >> 20),
    )]
    cache_limit: u64,

    /// Where seen releases are remembered [default: classvault in the user's state directory]
    #[arg(long, value_name = "DIR", env = "CLASSVAULT_STATE_DIR")]
    state_dir: Option<PathBuf>,
}

/// Where the cache is.
#[derive(clap::Args)]
pub struct CacheDir {
    /// Where downloads are kept [default: classvault in the user's cache directory]
    #[arg(long, value_name = "DIR", env = "CLASSVAULT_CACHE_DIR", global = true)]
    cache_dir: Option<PathBuf>,
}

impl CacheDir {
    /// The default options, but for this.
    pub fn options(&self) -> RemoteOptions {
        RemoteOptions {
            cache_dir: self.cache_dir.clone(),
            ..RemoteOptions::default()
        }
    }
}

impl Network {
    /// Reads the files. A login that names no server is for that of `locations`.
    pub fn remote(&self, locations: &[Url]) -> Result<Remote> {
        let roots = self
            .tls_roots
            .iter()
            .map(|path| Certificate::read_all(path));
        let read_identity = |chain| ClientCertificate::read(chain, self.client_key.as_deref());
        let remote = Remote::new(RemoteOptions {
            cache_limit: self.cache_limit << 20,
            state_dir: self.state_dir.clone(),
            offline: self.offline,
            fetch: self.fetch,
            credentials: self.credentials(locations)?,
            roots: roots.collect::<Result<Vec<_>>>()?.concat(),
            client_certificate: self.client_cert.as_deref().map(read_identity).transpose()?,
            mirrors: self.mirrors()?,
            stall_timeout: Duration::from_secs(self.timeout),
            notify: Arc::new(|line| notice(line)),
            ..self.cache.options()
        });
        remote.load_relative_roots(locations);
        Ok(remote)
    }

    /// The given files that hold a secret.
    pub fn secret_files(&self) -> impl Iterator<Item = &Path> {
        let tls_key = self.client_key.as_deref().or(self.client_cert.as_deref());
        self.credentials_file.as_deref().into_iter().chain(tls_key)
    }

    fn credentials(&self, locations: &[Url]) -> Result<Credentials> {
        if let Some(path) = &self.credentials_file {
            return Credentials::read(path, locations);
        }
        let source = secrets::CREDENTIALS.0;
        let bytes = secrets::CREDENTIALS.get().unwrap_or_default();
        Credentials::parse(decode(&bytes, source)?, source, locations)
    }

    fn mirrors(&self) -> Result<Vec<Url>> {
        let mirrors = locations(&self.mirror)?;
        match mirrors.iter().find(|mirror| !is_http(mirror)) {
            Some(local) => Err(Error::new(
                ErrorKind::Usage,
                redacted(local),
                "is not on a web server",
                "give --mirror an http or https URL",
            )),
            None => Ok(mirrors),
        }
    }
}

fn fetch_mode() -> impl TypedValueParser<Value = FetchMode> {
    PossibleValuesParser::new(["background", "lazy", "first"]).map(|name| match &*name {
        "lazy" => FetchMode::Lazy,
        "first" => FetchMode::First,
        _ => FetchMode::Background,
    })
}
