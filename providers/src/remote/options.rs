//! How a [`Remote`](super::Remote) reaches servers and where it keeps things.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use classvault::Url;
use classvault::limits::network::{
    DEFAULT_CACHE_BYTES, DEFAULT_FALLBACK_TIMEOUT, DEFAULT_OUTAGE_TIMEOUT, DEFAULT_STALL_TIMEOUT,
};
use classvault::security::Certificate;

use crate::transport::http::{ClientCertificate, Credentials};

/// Receives one printable line about something that did not stop the work, such as an outage.
pub type Notify = Arc<dyn Fn(&str) + Send + Sync>;

/// Receives the bytes that have arrived and their total. The two are equal once the wait is over.
pub type Progress = Arc<dyn Fn(u64, u64) + Send + Sync>;

/// When the blocks of a vault are downloaded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FetchMode {
    /// What is needed now comes first, and the rest arrives behind the running application.
    /// An update to a release that is whole in the cache comes whole before it opens.
    #[default]
    Background,
    /// Only the start-up blocks and what is read.
    Lazy,
    /// Everything, before the vault opens.
    First,
}

/// The settings of a [`Remote`](super::Remote).
#[derive(Clone)]
pub struct RemoteOptions {
    /// The cache's folder, if not `classvault` in the user's cache directory.
    pub cache_dir: Option<PathBuf>,
    /// The size in bytes that the cache is kept under.
    pub cache_limit: u64,
    /// Where seen releases are remembered, if not `classvault` in the user's state directory.
    pub state_dir: Option<PathBuf>,
    /// Use the cache alone, and make no request.
    pub offline: bool,
    /// When the blocks of a vault are downloaded.
    pub fetch: FetchMode,
    /// What to send to servers that want credentials.
    pub credentials: Credentials,
    /// The CAs that HTTPS trusts. If there are none, it trusts the system's.
    pub roots: Vec<Certificate>,
    /// What to show to HTTPS servers that ask for a certificate.
    pub client_certificate: Option<ClientCertificate>,
    /// Folders with copies of vaults and JARs under the same file names, or the URLs of such
    /// copies. They are asked in order when a file's own server cannot be reached.
    pub mirrors: Vec<Url>,
    /// Whether to use the proxies that `http_proxy`, `https_proxy`, `all_proxy` and `no_proxy` name.
    pub system_proxies: bool,
    /// How long a server may be silent. A transfer is given up after twice this without progress.
    pub stall_timeout: Duration,
    /// How long to wait for an answer when there is a cached copy to use instead.
    pub fallback_timeout: Duration,
    /// How long a running application's read waits for a server that is away.
    pub outage_timeout: Duration,
    /// Where notices go: by default to the `log` crate's logger, or without one to standard error.
    pub notify: Notify,
    /// Hears of downloads that a start waits for.
    pub progress: Progress,
}

impl Default for RemoteOptions {
    fn default() -> Self {
        Self {
            cache_dir: None,
            cache_limit: DEFAULT_CACHE_BYTES,
            state_dir: None,
            offline: false,
            fetch: FetchMode::default(),
            credentials: Credentials::default(),
            roots: Vec::new(),
            client_certificate: None,
            mirrors: Vec::new(),
            system_proxies: true,
            stall_timeout: DEFAULT_STALL_TIMEOUT,
            fallback_timeout: DEFAULT_FALLBACK_TIMEOUT,
            outage_timeout: DEFAULT_OUTAGE_TIMEOUT,
            notify: Arc::new(warn),
            progress: Arc::new(|_, _| {}),
        }
    }
}

fn warn(notice: &str) {
    if log::log_enabled!(log::Level::Warn) {
        log::warn!("{notice}");
    } else {
        // There is nowhere left to report a failure.
        let _ = writeln!(io::stderr(), "classvault: {notice}");
    }
}
