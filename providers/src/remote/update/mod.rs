//! Which release of a remote location opens: the server's, or the cached one.

mod cached;
mod candidate;
mod commit;

use std::sync::Arc;

use classvault::limits::network::MAX_STALE_REPLIES;
use classvault::security::Trust;
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Url};

use super::cache::Version;
use super::check::{Served, UpdateCheck, Wait};
use super::failure::{is_outage, unreachable};
use super::transfer::Transfer;
use super::{Context, FetchMode, Remote};
use crate::location::without_secrets;
use crate::open::{Artifact, Scheme};
use cached::Cached;
use candidate::{Admission, Candidate, Payload};

/// What a lazy first request asks for: the signed header and index of a small application.
const LAZY_FIRST_BYTES: u64 = 64 << 10;

/// How much a new release's signed header and index are expected to have grown at most.
const GROWTH_BYTES: u64 = 2 << 10;

/// Why a location is opened.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// To use it, from the cache if need be.
    Start,
    /// To replace what is running. A failure is an error, since the cached release is no update.
    Update,
    /// To have it whole in the cache.
    Download {
        /// Whether it is opened. If not, it is not recorded, and displaces no whole release.
        has_keys: bool,
    },
}

/// Whether the server had a say in what was opened.
#[derive(Debug, Clone)]
pub enum Freshness {
    /// The server sent it, or confirmed the cached copy.
    Current,
    /// It is the cached copy, because the network is not to be used.
    Offline,
    /// It is the cached copy, because of this failure.
    Fallback(Error),
}

/// One location's turn through the cache, the server and the rollback record.
pub struct Update<'a, T, O> {
    pub remote: &'a Remote,
    pub location: &'a Url,
    pub scheme: Option<&'a Arc<dyn Scheme>>,
    pub trust: &'a Trust,
    pub purpose: Purpose,
    /// What a missing file gives, if it is no error. That answer is then cached like any other.
    pub absent: Option<fn() -> T>,
    /// Opens what was fetched. It may be called for several releases.
    pub open: O,
}

impl<T, F, O> Update<'_, T, O>
where
    O: Fn(Artifact) -> F,
    F: Future<Output = Result<T>>,
{
    pub async fn run(self) -> Result<(T, Freshness)> {
        let mut stale_replies = 0;
        loop {
            let cached = Cached::read(&self.admission(), self.location, self.absent.is_some())?;
            let failure = match self.open_served(&cached, stale_replies > 0).await {
                Ok(value) => return Ok((value, Freshness::Current)),
                Err(failure) => failure,
            };
            stale_replies += 1;
            // Origins disagree during a deployment, and another process may have just updated.
            let may_pass = match failure.kind() {
                ErrorKind::Rollback => self.purpose != Purpose::Update,
                kind => kind == ErrorKind::Replaced,
            };
            let is_last_resort = cached.whole().is_none() || stale_replies == 1;
            if !(may_pass && is_last_resort && stale_replies < MAX_STALE_REPLIES) {
                return self.fall_back(&cached, failure).await;
            }
        }
    }

    fn context(&self) -> &Arc<Context> {
        self.remote.context()
    }

    fn mode(&self) -> FetchMode {
        match self.purpose {
            Purpose::Download { .. } => FetchMode::First,
            _ => self.context().options.fetch,
        }
    }

    fn admission(&self) -> Admission<'_> {
        let series = self.scheme.map(|scheme| scheme.series(self.location));
        Admission {
            context: self.context(),
            trust: self.trust,
            series: series.unwrap_or_else(|| self.location.clone()),
        }
    }

    async fn open_served(&self, cached: &Cached, reload: bool) -> Result<T> {
        let (payload, transfer) = match self.check(cached, reload).await? {
            Served::Sources(sources) => return (self.open)(Artifact::Sources(sources)).await,
            Served::Unchanged(transfer) => {
                let unasked = || unreachable(self.location, "the server sent no file");
                let mut same = cached.latest().ok_or_else(unasked)?.clone();
                // A scheme's URL may have credentials, which the cache does not keep.
                if self.scheme.is_some() {
                    same.source = transfer.location().clone();
                }
                return self.open_candidate(same, Some(transfer), cached).await;
            }
            Served::Absent(_) if self.absent.is_some() => (Payload::Nothing, None),
            Served::Absent(error) => return Err(error),
            Served::File(bytes, transfer) => (self.admission().file(bytes)?, Some(transfer)),
            Served::Vault(header, transfer) => {
                cached.refuse_older(&header)?;
                let payload = self.admission().vault((*header).clone())?;
                transfer
                    .size
                    .map_or(Ok(()), |size| header.check_size(size))?;
                (payload, Some(transfer))
            }
        };
        let source = transfer.as_ref().map_or(self.location, Transfer::location);
        let validator = transfer.as_ref().map(|it| it.validator.clone());
        let version = Version::new(
            payload.stored(),
            self.scheme.map(|_| without_secrets(source)),
            validator.unwrap_or_default(),
            cached.latest().map(|it| &it.version),
        );
        let candidate = Candidate {
            payload,
            source: source.clone(),
            version,
        };
        self.open_candidate(candidate, transfer, cached).await
    }

    /// Asks the server. One that a brief wait does not hear gets a longer one the next time.
    async fn check(&self, cached: &Cached, reload: bool) -> Result<Served> {
        let was_slow = cached.record.as_ref().is_some_and(|record| record.is_slow);
        let mut wait = match cached.latest() {
            None => Wait::InFull,
            Some(_) if self.mode() == FetchMode::First => Wait::InFull,
            Some(_) if was_slow || self.purpose == Purpose::Update => Wait::ForOneAnswer,
            Some(_) => Wait::Briefly,
        };
        loop {
            let check = UpdateCheck {
                location: self.location.clone(),
                scheme: self.scheme.cloned(),
                cached: cached
                    .latest()
                    .map(|it| (it.source.clone(), it.version.validators())),
                // A reply from another origin cannot continue the first.
                length: self.first_request_length(cached).filter(|_| !reload),
                wait,
                reload,
            };
            let checked = self.remote.run(self.location, async |context, _| {
                Ok(check.run(&context).await)
            });
            let (served, is_slow) = checked.await?;
            let is_noted = is_slow == was_slow
                || self.context().options.offline
                || self
                    .context()
                    .cache
                    .note_speed(self.location, is_slow)
                    .is_ok();
            if is_noted || served.is_ok() || wait != Wait::Briefly {
                return served;
            }
            wait = Wait::ForOneAnswer;
        }
    }

    /// A client that has most blocks already asks for the signed header and index only. Any other
    /// asks for everything, so that the start-up blocks follow them with no round trip between.
    fn first_request_length(&self, cached: &Cached) -> Option<u64> {
        let related = || self.context().cache.related_record(self.location);
        let record = cached.record.clone().or_else(related);
        let earlier = record.and_then(|it| it.current.signed_header(self.location));
        let length = earlier.map(|it| it.header().blocks[0].range().end + GROWTH_BYTES);
        length.or((self.mode() == FetchMode::Lazy).then_some(LAZY_FIRST_BYTES))
    }

    /// Blocking the server would start the cached release, so nothing is gained by refusing it
    /// over another failure that anybody on the way could cause.
    async fn fall_back(&self, cached: &Cached, failure: Error) -> Result<(T, Freshness)> {
        use ErrorKind::{Damaged, OverLimit, Replaced, Rollback, Unreachable};
        let offline = self.context().options.offline;
        let may_stand_in = |is_whole: bool| match failure.kind() {
            _ if self.purpose == Purpose::Update && !offline => false,
            Unreachable => is_whole || self.mode() != FetchMode::First,
            Rollback | Replaced | Damaged | OverLimit => is_whole,
            _ => is_whole && is_outage(&failure),
        };
        let mut order = Vec::from_iter(cached.candidates.iter().filter(|it| may_stand_in(it.1)));
        order.sort_by_key(|(_, is_whole)| *is_whole);
        let mut refusal = cached
            .refusal
            .clone()
            .filter(|_| failure.kind() == Unreachable);
        for (candidate, _) in order.into_iter().rev() {
            match self.open_candidate(candidate.clone(), None, cached).await {
                Ok(value) if offline => return Ok((value, Freshness::Offline)),
                Ok(value) => {
                    let (url, reason) = (redacted(self.location), failure.reason());
                    let what = candidate.payload.describe();
                    self.context()
                        .notify(format_args!("{url}: {reason}; using the cached {what}"));
                    return Ok((value, Freshness::Fallback(failure)));
                }
                Err(error) => refusal = Some(error),
            }
        }
        Err(refusal.unwrap_or(failure))
    }
}
