//! Reads that bypass the cache and record nothing.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use classvault::limits::network::MAX_SNAPSHOT_BYTES;
use classvault::{Bytes, ClassSource, Error, Result, Url, async_trait};

use super::check::leads_nowhere;
use super::failure::unreachable;
use super::retry::{RetryPolicy, Servers};
use super::transfer::{Answer, Transfer, restarting};
use super::{Context, Remote};
use crate::open::{Resolved, Scheme};
use crate::transport::{LocalFile, ReadAt, check_range};

/// What a lazy read asks for first: enough for most vaults' signed headers.
const HEAD_BYTES: usize = 32 << 10;

/// Downloads the small files from which a [`Scheme`] learns where a name leads.
pub struct Fetcher {
    context: Arc<Context>,
    policy: RetryPolicy,
}

impl Fetcher {
    pub(super) fn new(context: &Arc<Context>, policy: RetryPolicy) -> Self {
        Self {
            context: context.clone(),
            policy,
        }
    }

    fn persistent(context: &Arc<Context>) -> Self {
        Self::new(context, RetryPolicy::persistent(&context.options))
    }

    /// Downloads a file of at most `limit` bytes, unless it is absent. Nothing vouches for it.
    pub async fn get(&self, url: &Url, limit: u64) -> Result<Option<Bytes>> {
        restarting(|| async {
            let mut transfer = self.transfer(url);
            match transfer.start(&[]).await? {
                Answer::Absent(_) => Ok(None),
                _ => transfer.read_to_end(Vec::new(), limit).await.map(Some),
            }
        })
        .await
    }

    /// A location without a scheme of its own leads to itself. A name's pin goes with it.
    pub(super) async fn resolve(
        &self,
        name: &Url,
        scheme: Option<&dyn Scheme>,
    ) -> Result<Resolved> {
        let Some(scheme) = scheme else {
            return Ok(Resolved::Locations(vec![name.clone()]));
        };
        let mut resolved = scheme.resolve(name, self).await?;
        if let (Resolved::Locations(urls), Some(pin)) = (&mut resolved, name.fragment()) {
            urls.iter_mut().for_each(|url| url.set_fragment(Some(pin)));
        }
        Ok(resolved)
    }

    fn transfer(&self, url: &Url) -> Transfer {
        Transfer::new(&self.context, Servers::new(url, &[], self.policy))
    }
}

/// What a location's own server has now.
pub enum Uncached {
    File(Arc<dyn ReadAt>),
    Sources(Vec<Arc<dyn ClassSource>>),
}

enum Download {
    Done(Uncached),
    Ranged(Box<Transfer>, Bytes, u64),
}

impl Remote {
    /// Downloads a small file from its own server, unless it is absent.
    pub async fn get(&self, url: &Url, limit: u64) -> Result<Option<Bytes>> {
        let get = async move |context, url| Fetcher::persistent(&context).get(&url, limit).await;
        self.run(url, get).await
    }

    /// The same for a running application, which waits out an outage.
    pub(crate) async fn get_patiently(&self, url: &Url, limit: u64) -> Result<Option<Bytes>> {
        self.context()
            .wait_out_outage(url, || self.get(url, limit))
            .await
    }

    /// Copies a vault or JAR to a temporary file. A lazy one is instead read with one request a
    /// range, if the server has ranges, and fails once the server has another version.
    pub(crate) async fn uncached(
        &self,
        location: &Url,
        scheme: Option<Arc<dyn Scheme>>,
        is_lazy: bool,
    ) -> Result<Uncached> {
        let download = self.run(location, async move |context, name| {
            let fetcher = Fetcher::persistent(&context);
            match fetcher.resolve(&name, scheme.as_deref()).await? {
                Resolved::Sources(sources) => Ok(Download::Done(Uncached::Sources(sources))),
                Resolved::Locations(urls) => {
                    restarting(|| download(&fetcher, &name, &urls, is_lazy)).await
                }
            }
        });
        Ok(match download.await? {
            Download::Done(done) => done,
            Download::Ranged(template, head, size) => Uncached::File(Arc::new(RangedFile {
                remote: self.clone(),
                template,
                head,
                size,
            })),
        })
    }
}

async fn download(fetcher: &Fetcher, name: &Url, urls: &[Url], is_lazy: bool) -> Result<Download> {
    let mut absence = None;
    for url in urls {
        let mut transfer = fetcher.transfer(url);
        if is_lazy {
            transfer.aim(0..HEAD_BYTES as u64);
        }
        if let Answer::Absent(error) = transfer.start(&[]).await? {
            absence = absence.or(Some(error));
            continue;
        }
        let mut head = transfer.sniff().await?;
        let Some(size) = transfer.size.filter(|_| is_lazy && transfer.has_ranges) else {
            return Ok(Download::Done(Uncached::File(
                spool(transfer, &head).await?,
            )));
        };
        transfer.fill(&mut head, HEAD_BYTES).await?;
        return Ok(Download::Ranged(
            Box::new(transfer.fork()),
            head.into(),
            size,
        ));
    }
    Err(absence.unwrap_or_else(|| leads_nowhere(name)))
}

async fn spool(mut transfer: Transfer, head: &[u8]) -> Result<Arc<dyn ReadAt>> {
    let folder = std::env::temp_dir();
    let failed = |error| Error::io(&folder, error);
    let mut file = tempfile::tempfile_in(&folder).map_err(failed)?;
    file.write_all(head).map_err(failed)?;
    transfer.aim_at_the_end();
    let mut arrived = head.len() as u64;
    while let Some(bytes) = transfer.next(usize::MAX).await? {
        arrived += bytes.len() as u64;
        transfer.check_size(arrived, MAX_SNAPSHOT_BYTES)?;
        file.write_all(&bytes).map_err(failed)?;
    }
    Ok(Arc::new(LocalFile::new(
        file,
        &folder,
        transfer.location().clone(),
    )?))
}

struct RangedFile {
    remote: Remote,
    template: Box<Transfer>,
    head: Bytes,
    size: u64,
}

#[async_trait]
impl ReadAt for RangedFile {
    fn location(&self) -> &Url {
        self.template.location()
    }

    fn size(&self) -> u64 {
        self.size
    }

    async fn read_at(&self, range: Range<u64>) -> Result<Bytes> {
        check_range(self, &range)?;
        let (length, held) = ((range.end - range.start) as usize, self.head.len() as u64);
        let known = self
            .head
            .slice(range.start.min(held) as usize..range.end.min(held) as usize);
        if known.len() == length {
            return Ok(known);
        }
        let mut transfer = self.template.fork();
        transfer.aim(range.start.max(held)..range.end);
        let read = self.remote.run(self.location(), async move |_, url| {
            let mut buffer = known.to_vec();
            transfer.fill(&mut buffer, length).await?;
            if buffer.len() < length {
                return Err(unreachable(&url, "became shorter while it was being read"));
            }
            Ok(buffer.into())
        });
        read.await
    }
}
