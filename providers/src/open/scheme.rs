//! Names that stand for files elsewhere, or for sources.

use std::collections::HashMap;
use std::sync::Arc;

use classvault::{ClassSource, Result, Url, async_trait};

use crate::remote::Fetcher;

/// Turns the locations of one URL scheme into what they stand for, as a catalogue does.
#[async_trait]
pub trait Scheme: Send + Sync {
    /// Looks a name up, on a Tokio runtime. After an outage, the release that the name last led to
    /// starts from the cache.
    async fn resolve(&self, name: &Url, fetcher: &Fetcher) -> Result<Resolved>;

    /// The name without its version. No release may be older than one seen in the same series.
    fn series(&self, name: &Url) -> Url {
        name.clone()
    }
}

/// What a name stands for.
pub enum Resolved {
    /// A vault or JAR, at the first of these URLs that has a file. It is downloaded through a
    /// [`Transport`](crate::transport::Transport), and passes the trust rules.
    Locations(Vec<Url>),
    /// Sources, in class path order. They pass no trust rule: the scheme vouches for them.
    Sources(Vec<Arc<dyn ClassSource>>),
}

/// The [`Scheme`]s of an [`Opener`](super::Opener).
#[derive(Clone, Default)]
pub struct Schemes(HashMap<String, Arc<dyn Scheme>>);

impl Schemes {
    /// Lets `scheme` resolve the locations that start with `name` and a colon.
    pub fn add(&mut self, name: &str, scheme: impl Scheme + 'static) {
        self.0.insert(name.to_ascii_lowercase(), Arc::new(scheme));
    }

    pub(super) fn of(&self, location: &Url) -> Option<&Arc<dyn Scheme>> {
        self.0.get(location.scheme())
    }
}
