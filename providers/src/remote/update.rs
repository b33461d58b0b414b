//! Which release of a remote location opens: the server's, or the cached one.
//!
//! A client that has a whole release keeps it until an update is whole and has opened. Then come,
//! each safe on disk before the next: the update's blocks, its place in the cache's record beside
//! the old release, the rollback record, and last the old release's removal from the cache's record.
//! So wherever a process is killed, a whole release that the rollback record admits is cached.

use std::sync::Arc;

use classvault::limits::network::MAX_STALE_REPLIES;
use classvault::security::Trust;
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Url};

use super::blocks::Delivery;
use super::cache::{Lease, Record, Version};
use super::candidate::{Admission, Candidate, Payload};
use super::check::{Served, UpdateCheck, Wait, leads_nowhere};
use super::failure::{is_outage, unreachable};
use super::retry::{RetryPolicy, Servers};
use super::rollback::rolled_back;
use super::transfer::Transfer;
use super::{Context, FetchMode, Remote};
use crate::location::without_secrets;
use crate::open::{Artifact, Scheme};
use crate::transport::MemoryFile;
use crate::vault::SignedHeader;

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

/// What the cache has for the location.
struct Cached {
    record: Option<Record>,
    /// Those that pass the rules, each with whether it is whole. A downloaded update comes last.
    candidates: Vec<(Candidate, bool)>,
    /// Why one did not.
    refusal: Option<Error>,
    _leases: Vec<Lease>,
}

impl Cached {
    /// The one that an update has to leave in place.
    fn whole(&self) -> Option<&Candidate> {
        let whole = self.candidates.iter().find(|(_, is_whole)| *is_whole);
        whole.map(|(candidate, _)| candidate)
    }

    /// The one that the server sent last.
    fn latest(&self) -> Option<&Candidate> {
        self.candidates.last().map(|(candidate, _)| candidate)
    }
}

impl<T, F, O> Update<'_, T, O>
where
    O: Fn(Artifact) -> F,
    F: Future<Output = Result<T>>,
{
    pub async fn run(self) -> Result<(T, Freshness)> {
        let mut stale_replies = 0;
        loop {
            let cached = self.cached()?;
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

    fn cached(&self) -> Result<Cached> {
        let cache = &self.context().cache;
        let record = match cache.record(self.location) {
            Err(unreadable) if self.context().options.offline => return Err(unreadable),
            record => record.unwrap_or_default(),
        };
        let (mut candidates, mut refusal, mut leases) = (Vec::new(), None, Vec::new());
        for version in record.iter().flat_map(Record::versions) {
            leases.extend(cache.lease(&version.parts(self.location)));
            match self.admission().cached(self.location, version) {
                Some(Ok(Candidate {
                    payload: Payload::Nothing,
                    ..
                })) if self.absent.is_none() => {}
                Some(Ok(candidate)) => {
                    let parts = version.required_parts(self.location);
                    let is_whole = parts.iter().all(|(digest, size)| cache.has(digest, *size));
                    candidates.push((candidate, is_whole));
                }
                Some(Err(error)) => refusal = Some(error),
                None => {}
            }
        }
        Ok(Cached {
            record,
            candidates,
            refusal,
            _leases: leases,
        })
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
                refuse_older(&header, cached)?;
                let payload = self.admission().vault((*header).clone())?;
                transfer
                    .size
                    .map_or(Ok(()), |size| header.check_size(size))?;
                (payload, Some(transfer))
            }
        };
        let source = transfer.as_ref().map_or(self.location, Transfer::location);
        let version = Version::new(
            payload.stored(),
            self.scheme.map(|_| without_secrets(source)),
            transfer
                .as_ref()
                .map(|it| it.validator.clone())
                .unwrap_or_default(),
            cached.latest().map(|it| &it.version),
        );
        let source = source.clone();
        self.open_candidate(
            Candidate {
                payload,
                source,
                version,
            },
            transfer,
            cached,
        )
        .await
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

    /// Opens it, and only then records it. Without a transfer, the server is taken to be away.
    async fn open_candidate(
        &self,
        candidate: Candidate,
        transfer: Option<Transfer>,
        cached: &Cached,
    ) -> Result<T> {
        let (
            context,
            Candidate {
                payload,
                source,
                version,
            },
        ) = (self.context(), candidate);
        let mut record = Record::new(self.location, version);
        let displaced = cached
            .whole()
            .filter(|it| it.version.served != record.current.served);
        let release = match payload {
            Payload::Vault(release) => release,
            Payload::Nothing => {
                self.save(record, None, cached)?;
                return self
                    .absent
                    .map(|absent| absent())
                    .ok_or_else(|| leads_nowhere(self.location));
            }
            Payload::File(bytes) => {
                let file = Arc::new(MemoryFile::new(source, bytes.clone()));
                let value = (self.open)(Artifact::Jar(file)).await;
                // A refused file is kept too, so that asking again downloads nothing.
                if let Some(old) = displaced.filter(|_| value.is_err()) {
                    record = record.beside(&old.version);
                }
                if value.is_ok() || transfer.is_some() {
                    self.save(record, Some(bytes), cached)?;
                }
                return value;
            }
        };
        let displaced = displaced.filter(|_| self.mode() != FetchMode::Lazy);
        let is_opened = self.purpose != Purpose::Download { has_keys: false };
        let is_reachable = transfer.is_some();
        let transfer = transfer.unwrap_or_else(|| {
            let policy = RetryPolicy::persistent(&context.options);
            Transfer::new(
                context,
                Servers::new(&source, &context.options.mirrors, policy),
            )
        });
        let (mode, is_update) = (self.mode(), displaced.is_some());
        let delivery = Delivery::start(
            self.remote,
            &release,
            transfer,
            mode,
            is_update,
            is_reachable,
        )?;
        let value = (self.open)(Artifact::Vault(release.clone(), delivery.clone())).await?;
        if is_update || mode == FetchMode::First {
            delivery.complete().await?;
        }
        if let Some(old) = displaced {
            delivery.persist(&old.version.required_parts(self.location))?;
            let both = record.clone().beside(&old.version);
            context
                .cache
                .store_record(self.location, &both, cached.record.as_ref())?;
            if !is_opened {
                record = both;
            }
        }
        if is_opened {
            context
                .rollback
                .record(&self.admission().series, &release, self.trust)?;
        }
        self.save(record, None, cached)?;
        delivery.start_serving();
        Ok(value)
    }

    /// Writes the cache's record behind the application's back, after the file that it names.
    fn save(&self, record: Record, file: Option<classvault::Bytes>, cached: &Cached) -> Result<()> {
        let is_same = |it: &Record| it.versions().eq(record.versions());
        if cached.record.as_ref().is_some_and(is_same)
            && cached.candidates.len() == record.versions().count()
        {
            return Ok(());
        }
        let (location, known) = (self.location.clone(), cached.record.clone());
        self.context().write_cache(move |Context { cache, .. }| {
            let parts = record.parts();
            let _lease = cache.lease(&parts);
            if let (Some(bytes), [.., (digest, size)]) = (file, &parts[..])
                && !cache.has(digest, *size)
            {
                cache.store(digest, &bytes)?;
            }
            cache.store_record(&location, &record, known.as_ref())
        })?;
        if self.mode() == FetchMode::First {
            self.remote.finish();
        }
        Ok(())
    }
}

/// An origin that is behind may also have an expired release, or one by a retired signer.
fn refuse_older(served: &SignedHeader, cached: &Cached) -> Result<()> {
    let whole = cached.whole().and_then(|it| it.payload.release());
    match whole.map(|it| (it.header(), served.header())) {
        Some((held, sent)) if sent.name == held.name && sent.serial < held.serial => {
            served.signer()?;
            Err(rolled_back(served.location(), sent.serial, held.serial))
        }
        _ => Ok(()),
    }
}
