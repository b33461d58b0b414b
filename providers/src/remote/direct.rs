//! Reads that bypass the cache and record nothing.

use std::io::Write;
use std::ops::Range;
use std::sync::Arc;

use classvault::limits::network::MAX_SNAPSHOT_BYTES;
use classvault::{Bytes, Error, Result, Url, async_trait};

use super::failure::unreachable;
use super::retry::Servers;
use super::transfer::{Answer, Transfer, restarting};
use super::validators::Validators;
use super::{Context, Remote};
use crate::transport::{LocalFile, ReadAt, check_range};

/// What [`Remote::ranged`] asks for first: enough for most vaults' signed headers.
const HEAD_BYTES: usize = 32 << 10;

impl Remote {
    /// Downloads a small file from its own server. Only 404 and 410 give `None`.
    pub async fn get(&self, url: &Url, limit: u64) -> Result<Option<Bytes>> {
        self.run(url, async move |context, url| {
            restarting(|| async {
                let mut transfer = on_own_server(&context, &url);
                match transfer.start(&Validators::default()).await? {
                    Answer::Absent(_) => Ok(None),
                    _ => transfer.read_to_end(Vec::new(), limit).await.map(Some),
                }
            })
            .await
        })
        .await
    }

    /// Every byte of a vault or JAR as its own server has it now, in a temporary file.
    pub async fn snapshot(&self, url: &Url) -> Result<Arc<dyn ReadAt>> {
        self.run(url, async |context, url| {
            restarting(|| async {
                let mut transfer = on_own_server(&context, &url);
                let head = transfer.sniff().await?;
                spool(transfer, &head).await
            })
            .await
        })
        .await
    }

    /// A vault or JAR that is read with one request a range. Reads fail once the server has
    /// another version. From a server without ranges it is a [`snapshot`](Self::snapshot).
    pub async fn ranged(&self, url: &Url) -> Result<Arc<dyn ReadAt>> {
        let remote = self.clone();
        let opened = self.run(url, async |context, url| {
            let mut transfer = on_own_server(&context, &url);
            transfer.aim(0..HEAD_BYTES as u64);
            let mut head = transfer.sniff().await?;
            let Some(size) = transfer.size.filter(|_| transfer.has_ranges) else {
                return spool(transfer, &head).await.map(Opened::Whole);
            };
            transfer.fill(&mut head, HEAD_BYTES).await?;
            Ok(Opened::Ranged(Box::new(transfer.fork()), head.into(), size))
        });
        Ok(match opened.await? {
            Opened::Whole(file) => file,
            Opened::Ranged(template, head, size) => Arc::new(RangedFile {
                remote,
                template,
                head,
                size,
            }),
        })
    }
}

enum Opened {
    Whole(Arc<dyn ReadAt>),
    Ranged(Box<Transfer>, Bytes, u64),
}

fn on_own_server(context: &Arc<Context>, url: &Url) -> Transfer {
    Transfer::on(context, Servers::new(&context.options, url, &[]))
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
