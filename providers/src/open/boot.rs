//! Learning early whether a location has a say in which JVM boots, or how.

use classvault::Url;

use super::{Artifact, Opener};

impl Opener {
    /// What a local file's header says, or what the cached releases of a URL do. None if there are
    /// none. It is a forecast: nothing is verified, and no server is asked.
    pub async fn may_affect_boot(&self, location: &Url) -> Option<bool> {
        if location.scheme() != "file" {
            let is_directory = location.path().ends_with('/');
            return is_directory
                .then_some(false)
                .or_else(|| self.remote.cached_affects_boot(location));
        }
        let found = self.fetch_uncached(location).await;
        Some(matches!(found, Ok(Artifact::Vault(it, _)) if it.header().affects_boot))
    }
}
