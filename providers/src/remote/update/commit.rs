//! Opening a release, and only then recording it.
//!
//! A client that has a whole release keeps it until an update is whole and has opened. Then come,
//! each safe on disk before the next: the update's blocks, its place in the cache's record beside
//! the old release, the rollback record, and last the old release's removal from the cache's record.
//! So wherever a process is killed, a whole release that the rollback record admits is cached.

use std::sync::Arc;

use classvault::{Bytes, Result, Url};

use super::cached::Cached;
use super::candidate::{Candidate, Payload};
use super::{Purpose, Update};
use crate::open::Artifact;
use crate::remote::blocks::Delivery;
use crate::remote::cache::{Record, Version};
use crate::remote::check::leads_nowhere;
use crate::remote::transfer::Transfer;
use crate::remote::{Context, FetchMode};
use crate::transport::MemoryFile;
use crate::vault::Release;

impl<T, F, O> Update<'_, T, O>
where
    O: Fn(Artifact) -> F,
    F: Future<Output = Result<T>>,
{
    /// Without a transfer, the server is taken to be away.
    pub(super) async fn open_candidate(
        &self,
        candidate: Candidate,
        transfer: Option<Transfer>,
        cached: &Cached,
    ) -> Result<T> {
        let record = Record::new(self.location, candidate.version);
        match candidate.payload {
            Payload::Vault(release) => self.open_vault(release, record, transfer, cached).await,
            Payload::File(bytes) => self.open_jar(candidate.source, bytes, record, cached).await,
            Payload::Nothing => {
                self.save(record, None, cached)?;
                let absent = self.absent.ok_or_else(|| leads_nowhere(self.location))?;
                Ok(absent())
            }
        }
    }

    async fn open_jar(
        &self,
        source: Url,
        bytes: Bytes,
        mut record: Record,
        cached: &Cached,
    ) -> Result<T> {
        let file = Arc::new(MemoryFile::new(source, bytes.clone()));
        let value = (self.open)(Artifact::Jar(file)).await;
        // A refused file is kept too, so that asking again downloads nothing.
        if value.is_err() && cached.has(&record.current) {
            return value;
        }
        if let Some(old) = displaced(cached, &record).filter(|_| value.is_err()) {
            record = record.beside(old);
        }
        self.save(record, Some(bytes), cached)?;
        value
    }

    async fn open_vault(
        &self,
        release: Box<Release>,
        mut record: Record,
        transfer: Option<Transfer>,
        cached: &Cached,
    ) -> Result<T> {
        let (
            mode,
            Context {
                cache, rollback, ..
            },
        ) = (self.mode(), &**self.context());
        let displaced = displaced(cached, &record).filter(|_| mode != FetchMode::Lazy);
        let is_opened = self.purpose != Purpose::Download { has_keys: false };
        let delivery = Delivery::start(self.remote, &release, transfer, mode, displaced.is_some())?;
        let value = (self.open)(Artifact::Vault(release.clone(), delivery.clone())).await?;
        if displaced.is_some() || mode == FetchMode::First {
            delivery.complete().await?;
        }
        if let Some(old) = displaced {
            delivery.persist(&old.required_parts(self.location))?;
            let both = record.clone().beside(old);
            cache.store_record(self.location, &both, cached.record.as_ref())?;
            if !is_opened {
                record = both;
            }
        }
        if is_opened {
            rollback.record(&self.admission().series, &release, self.trust)?;
        }
        self.save(record, None, cached)?;
        delivery.start_serving();
        Ok(value)
    }

    /// Writes the cache's record on the disk thread, after the file that it names.
    fn save(&self, record: Record, file: Option<Bytes>, cached: &Cached) -> Result<()> {
        let is_same = |it: &Record| it.versions().eq(record.versions());
        if cached.record.as_ref().is_some_and(is_same) && record.versions().all(|it| cached.has(it))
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

/// The whole release that `record` would take the place of.
fn displaced<'a>(cached: &'a Cached, record: &Record) -> Option<&'a Version> {
    let whole = cached.whole().map(|it| &it.version);
    whole.filter(|it| it.served != record.current.served)
}
