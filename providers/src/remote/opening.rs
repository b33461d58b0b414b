//! Opening a URL: one request, the rollback rules, and the cached copy when nobody answers.

use std::sync::Arc;

use classvault::limits::network::MAX_REMOTE_JAR_BYTES;
use classvault::security::Trust;
use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result, Url};
use sha2::{Digest, Sha256};
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::blocks::Delivery;
use super::cache::{Record, Served};
use super::failure::{interrupted, stalled, unreachable};
use super::transfer::{Answer, Transfer, restarting};
use super::validators::Validators;
use super::{Context, FetchMode, Freshness};
use crate::vault::{Release, SignedHeader, is_vault};

/// What a lazy first request asks for: the signed header and index of a small application.
const LAZY_FIRST_BYTES: u64 = 64 << 10;

/// A new release's signed header and index are expected to be at most this much larger than the last one's.
const GROWTH_BYTES: u64 = 2 << 10;

/// What is at a URL. `V` is how far a vault has got: parsed, verified, or on its way.
#[derive(Clone)]
pub enum Found<V> {
    Vault(Box<V>),
    File(Bytes),
    /// Nothing, where the caller allows for that.
    Absent,
}

pub struct Opening {
    pub context: Arc<Context>,
    pub url: Url,
    pub trust: Trust,
    /// Whether 404 and 410 are an answer, to be remembered like any other, rather than an error.
    pub is_optional: bool,
}

impl Opening {
    pub async fn run(self) -> Result<(Found<(Release, Delivery)>, Freshness)> {
        let record = self.context.cache.record(&self.url);
        let cached = match record.as_ref().and_then(|record| self.cached(record)) {
            Some(copy) => Some(self.accept(copy, None).await),
            None => None,
        };
        let has_copy = matches!(cached, Some(Ok(_)));
        let (found, transfer, freshness) = match (self.ask(record, has_copy).await, cached) {
            (Ok((Some(fresh), transfer)), _) => (fresh, transfer, Freshness::Current),
            (Ok((None, transfer)), Some(copy)) => (copy?, transfer, Freshness::Current),
            (Ok((None, _)), None) => return Err(unreachable(&self.url, "the server sent no file")),
            (Err(outage), Some(copy)) if outage.kind() == ErrorKind::Unreachable => {
                let copy = copy?;
                let freshness = self.announce(&copy, outage);
                (copy, Transfer::new(&self.context, &self.url), freshness)
            }
            (Err(error), _) => return Err(error),
        };
        let found = match found {
            Found::Absent => Found::Absent,
            Found::File(bytes) => Found::File(bytes),
            Found::Vault(release) => {
                let reachable = matches!(freshness, Freshness::Current);
                let delivery = Delivery::start(&self.context, &release, transfer, reachable);
                if self.context.options.fetch == FetchMode::First {
                    delivery.complete().await?;
                }
                Found::Vault(Box::new((*release, delivery)))
            }
        };
        Ok((found, freshness))
    }

    fn announce(&self, copy: &Found<Release>, outage: Error) -> Freshness {
        if self.context.options.offline {
            return Freshness::Offline;
        }
        let what = match copy {
            Found::Vault(release) => format!("release {}", release.header().serial),
            Found::File(_) => "copy".to_owned(),
            Found::Absent => "answer that there is no such file".to_owned(),
        };
        let (url, reason) = (redacted(&self.url), outage.reason());
        self.context
            .notify(format_args!("{url}: {reason}; using the cached {what}"));
        Freshness::Unreachable(outage)
    }

    /// The cached copy, if there is one.
    fn cached(&self, record: &Record) -> Option<Found<SignedHeader>> {
        let cache = &self.context.cache;
        Some(match &record.served {
            Served::Nothing => self.is_optional.then_some(Found::Absent)?,
            Served::File { digest, size } => Found::File(cache.file(digest, *size)?),
            Served::Vault { .. } => {
                let signed_header = record
                    .signed_header(&self.url)
                    .filter(|signed_header| signed_header.signer().is_ok())?;
                let index = &signed_header.header().blocks[0];
                cache
                    .has(index.digest(), index.size())
                    .then(|| Found::Vault(Box::new(signed_header)))?
            }
        })
    }

    /// Applies the rules, alike to what is cached and what is fresh.
    async fn accept(
        &self,
        found: Found<SignedHeader>,
        size: Option<u64>,
    ) -> Result<Found<Release>> {
        let release = match found {
            Found::Absent => return Ok(Found::Absent),
            Found::File(bytes) => {
                self.context.ledger.accept_jar(&self.url, &self.trust)?;
                return Ok(Found::File(bytes));
            }
            Found::Vault(signed_header) => signed_header.verify(&self.trust)?,
        };
        size.map_or(Ok(()), |size| release.signed_header().check_size(size))?;
        if let Some(addition) = self.context.ledger.accept(&release, &self.trust)? {
            // Not on the disk thread, where it would wait behind other vaults' blocks.
            let context = self.context.clone();
            let saved = spawn_blocking(move || context.ledger.save(addition)).await;
            saved.map_err(|_| interrupted(&self.url))??;
        }
        Ok(Found::Vault(Box::new(release)))
    }

    /// What the server has, unless that is the cached copy.
    async fn ask(
        &self,
        record: Option<Record>,
        has_copy: bool,
    ) -> Result<(Option<Found<Release>>, Transfer)> {
        let length = self.first_request_length(record.as_ref());
        let copy = record
            .as_ref()
            .filter(|_| has_copy)
            .map(|record| &record.validators);
        let (found, transfer) = restarting(|| self.download(length, copy)).await?;
        let Some(found) = found else {
            return Ok((None, transfer));
        };
        let fresh = self.accept(found, transfer.size).await;
        let fresh = fresh.map_err(|error| match error.kind() {
            // A mirror that lags is no reason to refuse the newer copy that is here.
            ErrorKind::Rollback if has_copy && transfer.servers.on_mirror() => unreachable(
                &self.url,
                format_args!("cannot be reached, and its mirror {}", error.reason()),
            ),
            _ => error,
        })?;
        self.keep(fresh.clone(), transfer.validators.clone(), record);
        Ok((Some(fresh), transfer))
    }

    /// A client that has most blocks already asks for the signed header and index only. Any other asks for
    /// everything, so that the start-up blocks follow them with no round trip between.
    fn first_request_length(&self, record: Option<&Record>) -> Option<u64> {
        let earlier = match record {
            Some(record) => record.signed_header(&self.url),
            None => self
                .context
                .cache
                .related_record(&self.url)
                .and_then(|record| record.signed_header(&self.url)),
        };
        let is_lazy = self.context.options.fetch == FetchMode::Lazy;
        let length = earlier
            .map(|signed_header| signed_header.header().blocks[0].range().end + GROWTH_BYTES);
        length.or(is_lazy.then_some(LAZY_FIRST_BYTES))
    }

    /// Downloads a vault's signed header or a whole file.
    async fn download(
        &self,
        length: Option<u64>,
        copy: Option<&Validators>,
    ) -> Result<(Option<Found<SignedHeader>>, Transfer)> {
        let options = &self.context.options;
        let mut transfer = Transfer::new(&self.context, &self.url);
        if let Some(length) = length {
            transfer.aim(0..length);
        }
        let mut found = if let Some(copy) = copy {
            transfer.servers.hurry(options);
            let found = timeout(options.patience, self.first_bytes(&mut transfer, copy)).await;
            transfer.servers.persist(options);
            found.map_err(|_| stalled(&self.url, options.patience))??
        } else {
            self.first_bytes(&mut transfer, &Validators::default())
                .await?
        };
        if let Some(Found::File(bytes)) = &mut found {
            *bytes = transfer
                .read_to_end(bytes.to_vec(), MAX_REMOTE_JAR_BYTES)
                .await?;
        }
        Ok((found, transfer))
    }

    /// Reads a vault's signed header, or the start of another file.
    async fn first_bytes(
        &self,
        transfer: &mut Transfer,
        copy: &Validators,
    ) -> Result<Option<Found<SignedHeader>>> {
        match transfer.start(copy).await? {
            Answer::Absent(_) if self.is_optional => return Ok(Some(Found::Absent)),
            Answer::Absent(error) => return Err(error),
            Answer::NotModified => return Ok(None),
            Answer::Content => {}
        }
        let start = transfer.sniff().await?;
        Ok(Some(if is_vault(&start) {
            Found::Vault(Box::new(transfer.read_signed_header(start).await?))
        } else {
            Found::File(start.into())
        }))
    }

    /// Records what the server sent, in place of what is `known`.
    fn keep(&self, fresh: Found<Release>, validators: Validators, known: Option<Record>) {
        let url = self.url.clone();
        self.context.write_cache(move |Context { cache, .. }| {
            let served = match &fresh {
                Found::Absent => Served::Nothing,
                Found::Vault(release) => Served::Vault {
                    signed_header: release.signed_header().bytes().to_vec(),
                },
                Found::File(bytes) => Served::File {
                    digest: Sha256::digest(bytes).into(),
                    size: bytes.len() as u64,
                },
            };
            let record = Record {
                url: redacted(&url),
                validators,
                served,
            };
            // The record goes first, so that making room for its parts spares them.
            if known.as_ref() != Some(&record) {
                cache.store_record(&url, &record)?;
            }
            match (record.served, fresh) {
                (Served::File { digest, size }, Found::File(bytes))
                    if !cache.has(&digest, size) =>
                {
                    cache.store(&digest, &bytes)
                }
                _ => Ok(()),
            }
        });
    }
}
