//! The one layer above every [`Transport`]: retries, mirrors, the cache and rollback protection.

mod address;
mod blocks;
mod cache;
mod check;
pub(crate) mod directories;
pub(crate) mod failure;
mod options;
mod outage;
mod reading;
mod retired_keys;
mod retry;
mod rollback;
mod runtimes;
mod threads;
mod transfer;
mod uncached;
mod update;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use classvault::text::Printable;
use classvault::{Error, Result, Url};
use parking_lot::{Mutex, RwLock};
use tokio::sync::oneshot;

pub use cache::{Cache, CachedItem, Cleaned, Usage};
pub use options::{FetchMode, Notify, Progress, RemoteOptions};
pub use runtimes::{CachedRuntime, Runtime};
pub use uncached::Fetcher;
pub(crate) use uncached::Uncached;
pub(crate) use update::Update;
pub use update::{Freshness, Purpose};

use crate::transport::http::HttpTransport;
use crate::transport::{FileTransport, S3Transport, Transport};
use failure::{interrupted, unknown_scheme, unreachable};
use rollback::RollbackStore;
use threads::{DiskThread, NetworkThread};

/// Access to servers. Clones are cheap, and share their connections and transports.
///
/// It costs nothing until a URL is fetched, and its futures work under any executor. Dropping the
/// last clone and the last file opened through it ends its threads and closes its connections.
#[derive(Clone)]
pub struct Remote(Arc<Owner>);

/// Stops the threads when it is dropped. Their tasks hold only the [`Context`], so that they cannot
/// keep themselves alive.
struct Owner(Arc<Context>);

struct Context {
    options: RemoteOptions,
    http: Arc<HttpTransport>,
    transports: RwLock<HashMap<String, Arc<dyn Transport>>>,
    network: NetworkThread,
    disk: DiskThread,
    cache: Cache,
    rollback: RollbackStore,
    fetched: AtomicU64,
    cache_failure: OnceLock<Error>,
    /// The last failed read that was reported, so that its repetitions need not be.
    last_report: Mutex<String>,
}

impl Default for Remote {
    fn default() -> Self {
        Self::new(RemoteOptions::default())
    }
}

impl Remote {
    /// The folder for what must last: the one that is set, or else the user's.
    pub fn state_dir(&self) -> Option<std::path::PathBuf> {
        let given = self.0.0.options.state_dir.clone();
        given.or_else(directories::default_state_dir)
    }

    /// Makes one, without touching the network or the disk.
    pub fn new(mut options: RemoteOptions) -> Self {
        // The working directory can change under our threads, as it does while a JVM boots.
        for folder in [&mut options.cache_dir, &mut options.state_dir]
            .into_iter()
            .flatten()
        {
            if let Ok(absolute) = std::path::absolute(&folder) {
                *folder = absolute;
            }
        }
        let http = Arc::new(HttpTransport::new(&options));
        let built_in: [(_, Arc<dyn Transport>); _] = [
            ("file", Arc::new(FileTransport)),
            ("http", http.clone()),
            ("https", http.clone()),
            ("s3", Arc::new(S3Transport::new(&options))),
        ];
        Self(Arc::new(Owner(Arc::new(Context {
            http,
            transports: RwLock::new(built_in.map(|(scheme, it)| (scheme.into(), it)).into()),
            network: NetworkThread::default(),
            disk: DiskThread::default(),
            fetched: AtomicU64::new(0),
            cache: Cache::new(&options),
            rollback: RollbackStore::new(&options),
            cache_failure: OnceLock::new(),
            last_report: Mutex::default(),
            options,
        }))))
    }

    /// Lets `transport` fetch the URLs of a scheme, in place of any that did.
    pub fn add_transport(&self, scheme: &str, transport: impl Transport + 'static) {
        let mut transports = self.context().transports.write();
        transports.insert(scheme.to_ascii_lowercase(), Arc::new(transport));
    }

    /// Reads now what a relative `SSL_CERT_FILE` or `SSL_CERT_DIR` names. Call it before anything
    /// changes the working directory, as a booting JVM does.
    pub fn load_relative_roots(&self) {
        self.context().http.load_relative_roots();
    }

    /// Makes a private folder below the state directory, and gives its path.
    pub fn create_state_folder(&self, relative: &std::path::Path) -> Result<std::path::PathBuf> {
        let state = self.context().options.state_dir.clone();
        let state = state.or_else(directories::default_state_dir);
        let missing = || directories::no_default_directory(classvault::Setting::StateDir);
        let folder = state.ok_or_else(missing)?.join(relative);
        directories::create_private_folder(&folder).map_err(|error| Error::io(&folder, error))?;
        Ok(folder)
    }

    /// The bytes that have been downloaded so far.
    pub fn bytes_fetched(&self) -> u64 {
        self.context().fetched.load(Ordering::Relaxed)
    }

    /// Waits until what has arrived is on disk, and for nothing on the network. Call it before the
    /// process exits without dropping this.
    pub fn finish(&self) {
        self.context().disk.drain();
    }

    /// Passes a line on to where its notices go.
    pub fn notify(&self, notice: impl std::fmt::Display) {
        self.context().notify(format_args!("{notice}"));
    }

    /// Why something that was downloaded is not in the cache.
    pub fn cache_failure(&self) -> Option<Error> {
        self.context().cache_failure.get().cloned()
    }

    /// Whether a cached release of `url` has a say in the JVM's boot. None if none is cached.
    pub(crate) fn cached_affects_boot(&self, url: &Url) -> Option<bool> {
        let record = self.context().cache.record(url).ok()??;
        let mut vaults = record.versions().filter_map(|it| it.signed_header(url));
        Some(vaults.any(|vault| vault.header().affects_boot))
    }

    /// Posts `body` to a web server, and gives an answer of at most `limit` bytes.
    pub(crate) async fn post(
        &self,
        url: &Url,
        content_type: &'static str,
        body: Vec<u8>,
        limit: usize,
    ) -> Result<Vec<u8>> {
        self.run(url, async move |context, url| {
            if context.options.offline {
                return Err(unreachable(&url, "is not asked while offline"));
            }
            context.http.post(&url, content_type, body, limit).await
        })
        .await
    }

    pub(crate) fn has_transport(&self, url: &Url) -> Result<()> {
        self.context().transport(url).map(drop)
    }

    fn context(&self) -> &Arc<Context> {
        &self.0.0
    }

    /// Runs `work` on the network thread, until it ends or the caller loses interest.
    async fn run<T, F>(&self, url: &Url, work: impl FnOnce(Arc<Context>, Url) -> F) -> Result<T>
    where
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    {
        let work = work(self.context().clone(), url.clone());
        let (mut reply, result) = oneshot::channel();
        self.context().runtime(url)?.spawn(async move {
            tokio::select! {
                result = work => drop(reply.send(result)),
                () = reply.closed() => {}
            }
        });
        result.await.map_err(|_| interrupted(url))?
    }
}

impl Context {
    fn notify(&self, notice: std::fmt::Arguments<'_>) {
        (self.options.notify)(&Printable(&notice.to_string()).to_string());
    }

    /// Writes to the cache on the disk thread. A failure stops nothing, and is mentioned once.
    /// The error is that there is no such thread.
    fn write_cache(
        self: &Arc<Self>,
        write: impl FnOnce(&Self) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        let context = self.clone();
        let queued = self.disk.queue(move || {
            if let Err(error) = write(&context)
                && context.cache_failure.set(error.clone()).is_ok()
            {
                context.notify(format_args!("going on without the cache: {error}"));
            }
        });
        queued.map_err(|error| Error::io("the cache's thread", error))
    }

    fn transport(&self, url: &Url) -> Result<Arc<dyn Transport>> {
        let transport = self.transports.read().get(url.scheme()).cloned();
        transport.ok_or_else(|| unknown_scheme(url))
    }

    fn runtime(&self, url: &Url) -> Result<tokio::runtime::Handle> {
        let handle = self.network.handle();
        handle.map_err(|error| unreachable(url, format_args!("cannot start a download: {error}")))
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.network.stop();
        self.0.disk.stop();
    }
}
