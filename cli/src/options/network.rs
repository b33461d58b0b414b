//! How servers are reached.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use classvault_providers::config::{Config, Input};
use classvault_providers::remote::FetchMode;

/// The network's flags.
#[derive(clap::Args)]
#[command(next_help_heading = "Network")]
pub struct Network {
    /// When a vault is downloaded: while the application runs, only as it is read, or before it starts
    /// [default: background]
    #[arg(long, value_name = "WHEN", value_parser = fetch_mode())]
    fetch: Option<FetchMode>,

    /// Use the cache alone, and make no request
    #[arg(long)]
    offline: bool,

    /// A folder with copies of the vaults and JARs, asked when their server cannot be reached
    #[arg(long, value_name = "URL")]
    mirror: Vec<OsString>,

    /// A Maven repository, for maven: locations
    #[arg(long, value_name = "URL")]
    repository: Vec<OsString>,

    /// Lines of `[URL] bearer TOKEN` or `[URL] basic USER:PASSWORD` [or CLASSVAULT_CREDENTIALS]
    #[arg(long, value_name = "FILE")]
    credentials_file: Option<PathBuf>,

    /// The CAs that HTTPS trusts, as PEM or DER [default: the system's]
    #[arg(long, value_name = "FILE")]
    tls_roots: Vec<PathBuf>,

    /// A PEM certificate chain to show to HTTPS servers
    #[arg(long, value_name = "FILE")]
    client_cert: Option<PathBuf>,

    /// That certificate's PEM private key [default: in the same file]
    #[arg(long, value_name = "FILE", requires = "client_cert")]
    client_key: Option<PathBuf>,

    /// How long a server may be silent [default: 15]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,

    /// How long a start waits for a server when it has a cached release [default: 2]
    #[arg(long, value_name = "SECONDS")]
    fallback_timeout: Option<f64>,

    /// How long a running application's read waits for a server [default: 300]
    #[arg(long, value_name = "SECONDS")]
    outage_timeout: Option<f64>,

    #[command(flatten)]
    cache: CacheDir,

    /// The size that the cache is kept under [default: CLASSVAULT_CACHE_LIMIT, or 2048]
    #[arg(long, value_name = "MIB")]
    cache_limit: Option<u64>,

    /// Where seen releases are remembered
    /// [default: CLASSVAULT_STATE_DIR, or classvault in the user's state directory]
    #[arg(long, value_name = "DIR")]
    state_dir: Option<PathBuf>,
}

/// Where the cache is.
#[derive(clap::Args)]
pub struct CacheDir {
    /// Where downloads are kept
    /// [default: CLASSVAULT_CACHE_DIR, or classvault in the user's cache directory]
    #[arg(long, value_name = "DIR", global = true)]
    pub cache_dir: Option<PathBuf>,
}

impl Network {
    pub fn config(&self) -> Config {
        Config {
            fetch: self.fetch,
            offline: self.offline,
            mirror: self.mirror.clone(),
            repository: self.repository.clone(),
            credentials_file: self.credentials_file.clone(),
            tls_roots: self.tls_roots.iter().cloned().map(Input::File).collect(),
            client_cert: self.client_cert.clone(),
            client_key: self.client_key.clone(),
            timeout: self.timeout,
            fallback_timeout: self.fallback_timeout,
            outage_timeout: self.outage_timeout,
            cache_dir: self.cache.cache_dir.clone(),
            cache_limit: self.cache_limit,
            state_dir: self.state_dir.clone(),
            ..Config::default()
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
