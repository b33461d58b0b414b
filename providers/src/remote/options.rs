//! How a [`Remote`](super::Remote) reaches servers and where it keeps things.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use classvault::Url;
use classvault::limits::network::{DEFAULT_CACHE_BYTES, DEFAULT_PATIENCE, DEFAULT_STALL_TIMEOUT};
use classvault::security::Certificate;

use super::{ClientCertificate, Credentials};

/// Receives one printable line about something that did not stop the work, such as an outage.
pub type Notify = Arc<dyn Fn(&str) + Send + Sync>;

/// When the blocks of a vault are downloaded.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum FetchMode {
    /// What is needed now comes first, and the rest arrives behind the running application.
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
    /// What to send to servers that want a login.
    pub credentials: Credentials,
    /// The authorities that HTTPS trusts. If there are none, it trusts the system's.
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
    pub patience: Duration,
    /// Where notices go. By default they are dropped.
    pub notify: Notify,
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
            patience: DEFAULT_PATIENCE,
            notify: Arc::new(|_| {}),
        }
    }
}
