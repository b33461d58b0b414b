use classvault::limits::MAX_WHOLE_ENTRY_BYTES;
use classvault::{ClassSource, Content, Result, Url, async_trait};

use super::is_plain;
use crate::location::{escape, without_secrets};
use crate::remote::Remote;

/// A directory on a web server, with one request for each read and no cache. It vouches for
/// nothing; [`Pinned`](super::Pinned) over it does.
pub struct RemoteDirectory {
    remote: Remote,
    /// With the login and query, which each request repeats.
    base: Url,
    location: Url,
}

impl RemoteDirectory {
    /// Serves what lies below `base`, whose path ends with `/`.
    pub fn new(remote: Remote, base: Url) -> Self {
        Self {
            location: without_secrets(&base),
            remote,
            base,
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
        let bytes = self.remote.get(&url, MAX_WHOLE_ENTRY_BYTES).await?;
        Ok(bytes.map(Content::unsigned))
    }
}
