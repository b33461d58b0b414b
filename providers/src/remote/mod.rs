//! HTTP, the cache and the rollback state.

mod address;
mod as_hex;
mod blocks;
mod body;
mod cache;
mod client;
mod client_certificate;
mod credentials;
mod direct;
mod failure;
mod fetched;
mod ledger;
mod opening;
mod options;
mod reading;
mod retry;
mod threads;
mod transfer;
mod validators;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use classvault::text::Printable;
use classvault::{Result, Url};
use tokio::sync::oneshot;

pub use address::is_http;
pub use cache::{Cache, CachedItem, Usage};
pub use client_certificate::ClientCertificate;
pub use credentials::Credentials;
pub use fetched::{Fetched, Freshness};
pub use options::{FetchMode, Notify, RemoteOptions};

use client::Client;
use failure::{interrupted, unreachable};
use ledger::Ledger;
use threads::{DiskThread, NetworkThread};

/// Access to web servers. Clones are cheap and share their connections.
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
    client: Client,
    network: NetworkThread,
    disk: DiskThread,
    cache: Cache,
    ledger: Ledger,
    fetched: AtomicU64,
    cache_has_failed: AtomicBool,
    is_finished: AtomicBool,
}

impl Default for Remote {
    fn default() -> Self {
        Self::new(RemoteOptions::default())
    }
}

impl Remote {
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
        Self(Arc::new(Owner(Arc::new(Context {
            client: Client::default(),
            network: NetworkThread::default(),
            disk: DiskThread::default(),
            fetched: AtomicU64::new(0),
            cache: Cache::new(&options),
            ledger: Ledger::new(&options),
            cache_has_failed: AtomicBool::new(false),
            is_finished: AtomicBool::new(false),
            options,
        }))))
    }

    /// Reads now what a relative `SSL_CERT_FILE` or `SSL_CERT_DIR` names, if one of `locations` is
    /// on a web server. Call it before anything changes the working directory, as a booting JVM does.
    pub fn load_relative_roots(&self, locations: &[Url]) {
        // Plain HTTP counts, since a redirect or a mirror can lead to HTTPS.
        if let Some(url) = locations.iter().find(|url| is_http(url)) {
            let context = self.context();
            context.client.load_relative_roots(&context.options, url);
        }
    }

    /// The bytes of all replies' bodies so far, as they were sent.
    pub fn bytes_fetched(&self) -> u64 {
        self.context().fetched.load(Ordering::Relaxed)
    }

    /// Waits until what has arrived is on disk, and for nothing on the network. Call it before the
    /// process exits without dropping this. Whatever arrives afterwards is not cached.
    pub fn finish(&self) {
        self.context().is_finished.store(true, Ordering::Relaxed);
        self.context().disk.drain();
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
    fn write_cache(self: &Arc<Self>, write: impl FnOnce(&Self) -> Result<()> + Send + 'static) {
        if self.is_finished.load(Ordering::Relaxed) {
            return;
        }
        let context = self.clone();
        self.disk.queue(move || {
            if let Err(error) = write(&context)
                && !context.cache_has_failed.swap(true, Ordering::Relaxed)
            {
                context.notify(format_args!("going on without the cache: {error}"));
            }
        });
    }

    fn runtime(&self, url: &Url) -> Result<tokio::runtime::Handle> {
        let handle = self.network.handle();
        handle.map_err(|error| unreachable(url, format_args!("cannot start a download: {error}")))
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        self.0.network.stop();
        self.0.disk.drain();
    }
}
