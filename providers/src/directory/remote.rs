use std::sync::atomic::{AtomicBool, Ordering};

use classvault::limits::MAX_WHOLE_ENTRY_BYTES;
use classvault::{ClassSource, Content, Result, Url, async_trait};

use super::is_plain;
use crate::location::{escape, without_secrets};
use crate::remote::Remote;

/// A directory on a web server, with one request for each read and no cache. It vouches for
/// nothing; [`Pinned`](super::Pinned) over it does.
pub struct RemoteDirectory {
    remote: Remote,
    /// With the credentials and query, which each request repeats.
    base: Url,
    location: Url,
    /// Whether a read has succeeded, after which an application may be running.
    is_open: AtomicBool,
}

impl RemoteDirectory {
    /// Serves what lies below `base`, whose path ends with `/`.
    pub fn new(remote: Remote, base: Url) -> Self {
        Self {
            location: without_secrets(&base),
            remote,
            base,
            is_open: AtomicBool::new(false),
        }
    }
}

#[async_trait]
impl ClassSource for RemoteDirectory {
    fn location(&self) -> &Url {
        &self.location
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        if !is_plain(path) {
            return Ok(None);
        }
        let mut url = self.base.clone();
        url.set_path(&format!("{}{}", self.base.path(), escape(path)));
        let bytes = if self.is_open.load(Ordering::Relaxed) {
            self.remote
                .get_patiently(&url, MAX_WHOLE_ENTRY_BYTES)
                .await?
        } else {
            self.remote.get(&url, MAX_WHOLE_ENTRY_BYTES).await?
        };
        self.is_open.store(true, Ordering::Relaxed);
        Ok(bytes.map(Content::unsigned))
    }
}
