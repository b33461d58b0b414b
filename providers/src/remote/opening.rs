//! Opening a URL: one request, the rollback rules, and the cached copy when nobody answers.

use std::sync::Arc;

use classvault::limits::network::MAX_REMOTE_JAR_BYTES;
use classvault::security::Trust;
use classvault::text::shown;
use classvault::{Bytes, Error, ErrorKind, Result, Url};
use sha2::{Digest, Sha256};
use tokio::time::timeout;

use super::blocks::Delivery;
use super::cache::{Record, Served};
use super::failure::stalled;
use super::transfer::{Answer, Transfer, restarting};
use super::validators::Validators;
use super::{Context, FetchMode, Remote};
use crate::transport::{MemoryFile, ReadAt};
use crate::vault::{BlockStore, Front, Release, is_vault};

/// What a lazy first request asks for: the front and index of a small application.
const LAZY_FIRST_BYTES: u64 = 64 << 10;

/// A new release's front and index are expected to be at most this much larger than the last one's.
const GROWTH_BYTES: u64 = 2 << 10;

/// What a URL holds.
pub enum Fetched {
    /// A verified release, and its blocks.
    Vault(Box<Release>, Arc<dyn BlockStore>),
    /// Any other file, whole. Nothing has vouched for it yet.
    File(Arc<dyn ReadAt>),
}

/// Whether the server had a say in what was opened.
#[derive(Debug, Clone)]
pub enum Freshness {
    /// The server sent it, or confirmed the cached copy.
    Current,
    /// It is the cached copy, because the network is not to be used.
    Offline,
    /// It is the cached copy, because of this outage.
    Unreachable(Error),
}

impl Remote {
    /// Opens a vault, under the trust, expiry and rollback rules, or else downloads a whole file.
    /// Each call asks the server again.
    pub async fn open(&self, url: &Url, trust: &Trust) -> Result<(Fetched, Freshness)> {
        let trust = trust.clone();
        let (opened, freshness) = self
            .run(url, async move |context, url| {
                Opening::new(&context, &url, Some(&trust)).run().await
            })
            .await?;
        let fetched = match opened {
            Opened::Vault(release, delivery) => {
                Fetched::Vault(release, delivery.into_store(self.clone()))
            }
            Opened::File(bytes) => Fetched::File(Arc::new(MemoryFile::new(url.clone(), bytes))),
        };
        Ok((fetched, freshness))
    }

    /// Downloads a whole JAR, or revalidates the cached copy.
    pub async fn file(&self, url: &Url) -> Result<Arc<dyn ReadAt>> {
        let opening = self.run(url, async |context, url| {
            Opening::new(&context, &url, None).run().await
        });
        match opening.await?.0 {
            Opened::File(bytes) => Ok(Arc::new(MemoryFile::new(url.clone(), bytes))),
            Opened::Vault(..) => unreachable!("no release is verified without trust"),
        }
    }
}

enum Opened {
    Vault(Box<Release>, Delivery),
    File(Bytes),
}

/// A copy from the cache or the server that has passed every rule.
enum Accepted {
    Vault(Box<Release>),
    File(Bytes),
}

enum Reply {
    NotModified,
    Front(Box<Front>),
    File(Bytes),
}

struct Opening<'a> {
    context: &'a Arc<Context>,
    url: &'a Url,
    /// Without it, everything is a plain file.
    trust: Option<&'a Trust>,
    record: Option<Record>,
}

impl<'a> Opening<'a> {
    fn new(context: &'a Arc<Context>, url: &'a Url, trust: Option<&'a Trust>) -> Self {
        Self {
            context,
            url,
            trust,
            record: context.cache.record(url),
        }
    }

    async fn run(self) -> Result<(Opened, Freshness)> {
        let cached = self.cached();
        let has_copy = matches!(cached, Some(Ok(_)));
        let outage = match restarting(|| self.ask(has_copy)).await {
            Ok((reply, transfer)) => {
                let accepted = match reply {
                    Reply::NotModified => {
                        cached.unwrap_or_else(|| unreachable!("only a copy is revalidated"))
                    }
                    Reply::File(bytes) => self
                        .accept_file(bytes)
                        .inspect(|file| self.keep(file, &transfer)),
                    Reply::Front(front) => match self.accept_front(*front, transfer.size) {
                        // A mirror that lags is no reason to refuse the newer copy that is here.
                        Err(lag)
                            if has_copy
                                && transfer.servers.on_mirror()
                                && lag.kind() == ErrorKind::Stale =>
                        {
                            let cause =
                                format!("cannot be reached, and its mirror {}", lag.reason());
                            return self
                                .fall_back(cached, super::failure::unreachable(self.url, cause))
                                .await;
                        }
                        accepted => accepted.inspect(|release| self.keep(release, &transfer)),
                    },
                };
                return Ok((
                    self.deliver(accepted?, transfer, true).await?,
                    Freshness::Current,
                ));
            }
            Err(error) if error.kind() == ErrorKind::Unreachable => error,
            Err(refusal) => return Err(refusal),
        };
        self.fall_back(cached, outage).await
    }

    async fn fall_back(
        &self,
        cached: Option<Result<Accepted>>,
        outage: Error,
    ) -> Result<(Opened, Freshness)> {
        let copy = cached.ok_or_else(|| outage.clone())??;
        let what = match &copy {
            Accepted::Vault(release) => format!("release {}", release.header().serial),
            Accepted::File(_) => "copy".to_owned(),
        };
        let opened = self
            .deliver(copy, Transfer::new(self.context, self.url), false)
            .await?;
        if self.context.options.offline {
            return Ok((opened, Freshness::Offline));
        }
        self.context.notify(format_args!(
            "{}: {}; using the cached {what}",
            shown(self.url),
            outage.reason()
        ));
        Ok((opened, Freshness::Unreachable(outage)))
    }

    /// The cached copy, if there is one, or why it may not be used.
    fn cached(&self) -> Option<Result<Accepted>> {
        let (record, cache) = (self.record.as_ref()?, &self.context.cache);
        if let Served::File { digest, size } = &record.served {
            let bytes = cache
                .file(digest, *size)
                .filter(|bytes| self.trust.is_none() || !is_vault(bytes))?;
            return Some(self.accept_file(bytes));
        }
        let front = self.trust.and(record.front(self.url))?;
        let index = &front.header().blocks[0];
        cache
            .has(index.digest(), index.size())
            .then(|| self.accept_front(front.clone(), None))
    }

    fn accept_file(&self, bytes: Bytes) -> Result<Accepted> {
        if let Some(trust) = self.trust {
            self.context.ledger.accept_jar(self.url, trust)?;
        }
        Ok(Accepted::File(bytes))
    }

    fn accept_front(&self, front: Front, size: Option<u64>) -> Result<Accepted> {
        let nobody = Trust::default();
        let trust = self.trust.unwrap_or(&nobody);
        let release = front.verify(trust)?;
        size.map_or(Ok(()), |size| release.front().check_size(size))?;
        if let Some(seen) = self.context.ledger.accept(&release, trust)? {
            let (context, url) = (self.context.clone(), self.url.clone());
            self.context.disk.queue(move || {
                if let Err(error) = context.ledger.save(&url, seen) {
                    context.notify(format_args!("a later rollback will go unnoticed: {error}"));
                }
            });
        }
        Ok(Accepted::Vault(Box::new(release)))
    }

    async fn ask(&self, has_copy: bool) -> Result<(Reply, Transfer)> {
        let options = &self.context.options;
        let mut transfer = Transfer::new(self.context, self.url);
        let validators = self
            .record
            .as_ref()
            .filter(|_| has_copy)
            .map(|record| record.validators.clone());
        if let Some(length) = self.first_request_length() {
            transfer.aim(0..length);
        }
        let reply = if let Some(validators) = &validators {
            transfer.servers.hurry(options);
            let reply = timeout(
                options.patience,
                self.first_bytes(&mut transfer, validators),
            )
            .await;
            transfer.servers.persist(options);
            reply.map_err(|_| stalled(self.url, options.patience))??
        } else {
            self.first_bytes(&mut transfer, &Validators::default())
                .await?
        };
        let reply = match reply {
            Reply::File(start) => Reply::File(
                transfer
                    .read_to_end(start.into(), MAX_REMOTE_JAR_BYTES)
                    .await?,
            ),
            reply => reply,
        };
        Ok((reply, transfer))
    }

    /// A client that has most blocks already asks for the front and index only. Any other asks for
    /// everything, so that the start-up blocks follow them with no round trip between.
    fn first_request_length(&self) -> Option<u64> {
        self.trust?;
        let earlier = match &self.record {
            Some(record) => record.front(self.url),
            None => self
                .context
                .cache
                .related_record(self.url)
                .and_then(|record| record.front(self.url)),
        };
        let is_lazy = self.context.options.fetch == FetchMode::Lazy;
        let length = earlier.map(|front| front.header().blocks[0].range().end + GROWTH_BYTES);
        length.or(is_lazy.then_some(LAZY_FIRST_BYTES))
    }

    /// Reads a vault's front, or the start of another file.
    async fn first_bytes(&self, transfer: &mut Transfer, cached: &Validators) -> Result<Reply> {
        match transfer.start(cached).await? {
            Answer::Absent(error) => return Err(error),
            Answer::NotModified => return Ok(Reply::NotModified),
            Answer::Content => {}
        }
        let start = transfer.sniff().await?;
        Ok(match self.trust {
            Some(_) if is_vault(&start) => {
                Reply::Front(Box::new(transfer.read_front(start).await?))
            }
            _ => Reply::File(start.into()),
        })
    }

    /// Records what the server sent.
    fn keep(&self, accepted: &Accepted, transfer: &Transfer) {
        let (url, validators, known) = (
            self.url.clone(),
            transfer.validators.clone(),
            self.record.clone(),
        );
        let (bytes, is_front) = match accepted {
            Accepted::Vault(release) => (release.front().bytes().clone(), true),
            Accepted::File(bytes) => (bytes.clone(), false),
        };
        self.context.write_cache(move |Context { cache, .. }| {
            let served = if is_front {
                Served::Vault {
                    front: bytes.to_vec(),
                }
            } else {
                let (digest, size) = (Sha256::digest(&bytes).into(), bytes.len() as u64);
                Served::File { digest, size }
            };
            let record = Record {
                url: shown(&url),
                validators,
                served,
            };
            // The record goes first, so that making room for its parts spares them.
            if known.as_ref() != Some(&record) {
                cache.store_record(&url, &record)?;
            }
            match record.served {
                Served::File { digest, size } if !cache.has(&digest, size) => {
                    cache.store(&digest, &bytes)
                }
                _ => Ok(()),
            }
        });
    }

    async fn deliver(
        &self,
        accepted: Accepted,
        transfer: Transfer,
        reachable: bool,
    ) -> Result<Opened> {
        let release = match accepted {
            Accepted::File(bytes) => return Ok(Opened::File(bytes)),
            Accepted::Vault(release) => release,
        };
        let delivery = Delivery::start(self.context, &release, transfer, reachable);
        if self.context.options.fetch == FetchMode::First {
            delivery.complete().await?;
        }
        Ok(Opened::Vault(release, delivery))
    }
}
