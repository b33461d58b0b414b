//! Asking what a location holds now. This runs on the network thread, and trusts nothing.

use std::sync::Arc;

use classvault::limits::network::MAX_REMOTE_JAR_BYTES;
use classvault::{Bytes, ClassSource, ErrorKind, Result, Url};
use tokio::time::{Instant, timeout};

use super::failure::{Withheld, stalled, unusable};
use super::retry::{RetryPolicy, Servers};
use super::transfer::{Answer, Transfer};
use super::{Context, Fetcher};
use crate::location::without_secrets;
use crate::open::{Resolved, Scheme};
use crate::transport::Validator;
use crate::vault::{SignedHeader, is_vault};

/// What the server has. Each transfer stands where its reply has got to.
pub enum Served {
    Unchanged(Transfer),
    Vault(Box<SignedHeader>, Transfer),
    File(Bytes, Transfer),
    Absent(classvault::Error),
    Sources(Vec<Arc<dyn ClassSource>>),
}

/// How long a check waits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// A cached copy can start instead.
    Briefly,
    /// The same, but the server is known to be slow, or there is no hurry.
    ForOneAnswer,
    InFull,
}

pub struct UpdateCheck {
    pub location: Url,
    pub scheme: Option<Arc<dyn Scheme>>,
    /// Where the cached copy came from, and its validators.
    pub cached: Option<(Url, Vec<Validator>)>,
    /// How much the first request asks for, if not everything.
    pub length: Option<u64>,
    pub wait: Wait,
    pub reload: bool,
}

impl UpdateCheck {
    /// Also says whether the next check must wait longer than briefly to hear the server.
    pub async fn run(self, context: &Arc<Context>) -> (Result<Served>, bool) {
        let (options, began) = (&context.options, Instant::now());
        let policy = match self.wait {
            Wait::Briefly => RetryPolicy::brief(options.fallback_timeout),
            Wait::ForOneAnswer => RetryPolicy::brief(options.stall_timeout),
            Wait::InFull => RetryPolicy::persistent(options),
        };
        let mut served = if self.wait == Wait::Briefly {
            let limit = policy.max_time(1 + options.mirrors.len());
            let served = timeout(limit, self.first_bytes(context, policy)).await;
            served.unwrap_or_else(|_| Err(stalled(&self.location, limit)))
        } else {
            self.first_bytes(context, policy).await
        };
        let was_heard = match &mut served {
            Ok(Served::Unchanged(it) | Served::Vault(_, it) | Served::File(_, it)) => {
                it.servers.policy = RetryPolicy::persistent(options);
                !it.servers.on_mirror()
            }
            Ok(Served::Absent(_) | Served::Sources(_)) => true,
            Err(error) => error.kind() != ErrorKind::Unreachable,
        };
        // A server that even a long wait does not hear is down, not slow.
        let is_slow = began.elapsed() >= options.fallback_timeout
            && (was_heard || self.wait == Wait::Briefly);
        if let Ok(Served::File(start, transfer)) = &mut served {
            match transfer
                .read_to_end(start.to_vec(), MAX_REMOTE_JAR_BYTES)
                .await
            {
                Ok(whole) => *start = whole,
                Err(error) => served = Err(error),
            }
        }
        (served, is_slow)
    }

    /// Reads a vault's signed header, or the start of another file.
    async fn first_bytes(&self, context: &Arc<Context>, policy: RetryPolicy) -> Result<Served> {
        let fetcher = Fetcher::new(context, policy);
        let urls = match fetcher
            .resolve(&self.location, self.scheme.as_deref())
            .await?
        {
            Resolved::Sources(sources) => return Ok(Served::Sources(sources)),
            Resolved::Locations(urls) => urls,
        };
        let mut absence = None;
        for url in urls {
            let servers = Servers::new(&url, &context.options.mirrors, policy);
            let mut transfer = Transfer::new(context, servers);
            transfer.reload = self.reload;
            if let Some(length) = self.length {
                transfer.aim(0..length);
            }
            let is_same = |source: &Url| without_secrets(source) == without_secrets(&url);
            let cached = self.cached.as_ref().filter(|(source, _)| is_same(source));
            match transfer.start(cached.map_or(&[], |(_, it)| it)).await? {
                Answer::Absent(error) => absence = absence.or(Some(error)),
                Answer::NotModified => return Ok(Served::Unchanged(transfer)),
                Answer::Content => {
                    let start = transfer.sniff().await?;
                    if !is_vault(&start) {
                        return Ok(Served::File(start.into(), transfer));
                    }
                    let header = transfer.read_signed_header(start).await?;
                    return Ok(Served::Vault(Box::new(header), transfer));
                }
            }
        }
        Ok(Served::Absent(
            absence.unwrap_or_else(|| leads_nowhere(&self.location)),
        ))
    }
}

pub fn leads_nowhere(name: &Url) -> classvault::Error {
    unusable(name, "leads to no file", "check its name and version").caused_by(Withheld)
}
