//! A cursor over a remote file, which makes as many requests as it takes.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use classvault::limits::network::{MAX_RESTARTS, MIN_PROGRESS_BYTES};
use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result, Url};
use futures_util::TryStreamExt;
use parking_lot::Mutex;
use tokio::time::{Instant, timeout};

use super::Context;
use super::failure::{Withheld, not_cached, stalled, unreachable};
use super::retry::Servers;
use crate::transport::{Part, Reply, Request, Validator};

/// What the server said to a first request.
pub enum Answer {
    Content,
    NotModified,
    Absent(Error),
}

/// A reply that is under way.
struct Download {
    /// The lock is never taken. It lets a cursor be shared while its stream is not read.
    part: Mutex<Part>,
    /// The place in the file of the next byte.
    offset: u64,
    /// The time and the bytes since the last progress.
    waited: Duration,
    arrived: u64,
}

/// Reads on from a position, resuming after cuts and stalls. Use it on the network thread only.
pub struct Transfer {
    context: Arc<Context>,
    pub servers: Servers,
    download: Option<Download>,
    /// Bytes at `position` that have arrived already.
    pending: Bytes,
    position: u64,
    /// Where requests end, if before the end of the file.
    until: Option<u64>,
    /// The position of the last progress.
    mark: u64,
    /// The version that every reply must be of, once there has been one.
    pub version: Option<(Validator, Option<u64>)>,
    /// Whether the caller checks digests, so that replies may be of any version.
    pub self_checking: bool,
    /// Whether the next request is to avoid the origin that gave the last reply.
    pub reload: bool,
    /// The size of the file, once it is known.
    pub size: Option<u64>,
    /// What the next conditional request may rely on.
    pub validator: Validator,
    /// Where the last request was redirected to.
    pub redirected_to: Option<Url>,
    /// Whether the server sends parts, as far as is known.
    pub has_ranges: bool,
}

impl Transfer {
    /// A cursor at the start of a file.
    pub fn new(context: &Arc<Context>, servers: Servers) -> Self {
        Self {
            context: context.clone(),
            servers,
            download: None,
            pending: Bytes::new(),
            position: 0,
            until: None,
            mark: 0,
            version: None,
            self_checking: false,
            reload: false,
            size: None,
            validator: Validator::default(),
            redirected_to: None,
            has_ranges: true,
        }
    }

    /// Another cursor over the same version of the file.
    pub fn fork(&self) -> Self {
        let mut fork = Self::new(&self.context, self.servers.clone());
        fork.servers.progressed();
        fork.version = self.version.clone();
        fork.self_checking = self.self_checking;
        fork.has_ranges = self.has_ranges;
        fork
    }

    pub fn location(&self) -> &Url {
        self.servers.location()
    }

    /// Whether a reply is under way.
    pub fn is_connected(&self) -> bool {
        self.download.is_some()
    }

    /// Moves to `wanted`, which bounds the next requests. A reply that passes there is kept.
    pub fn aim(&mut self, wanted: Range<u64>) {
        match wanted.start.checked_sub(self.position) {
            Some(ahead) => {
                let skipped = ahead.min(self.pending.len() as u64);
                self.pending = self.pending.slice(skipped as usize..);
            }
            None => (self.download, self.pending) = (None, Bytes::new()),
        }
        (self.position, self.mark) = (wanted.start, wanted.start);
        self.until = Some(wanted.end);
    }

    /// Lets the next requests run to the end of the file.
    pub fn aim_at_the_end(&mut self) {
        self.until = None;
    }

    /// Makes the first request, on condition that the file is none of the `cached` versions.
    pub async fn start(&mut self, cached: &[Validator]) -> Result<Answer> {
        if self.context.options.offline {
            return Err(not_cached(self.location()));
        }
        loop {
            let (began, mut retry_after) = (Instant::now(), Duration::ZERO);
            let error = match self.request(cached).await {
                Ok(Reply::Content(part)) => match self.accept(part) {
                    Ok(()) => return Ok(Answer::Content),
                    Err(error) => error,
                },
                Ok(Reply::NotModified { redirected_to }) => {
                    self.redirected_to = redirected_to;
                    return Ok(Answer::NotModified);
                }
                Ok(Reply::Absent(error)) if !self.servers.on_mirror() => {
                    return Ok(Answer::Absent(error.caused_by(Withheld)));
                }
                Ok(Reply::Absent(error) | Reply::Denied(error)) => error.caused_by(Withheld),
                Ok(Reply::Busy(error, pause)) => {
                    retry_after = pause;
                    error
                }
                Err(error) => error,
            };
            self.servers.failed(error, retry_after, began).await?;
        }
    }

    /// Makes a request for a file that must be there.
    pub async fn connect(&mut self) -> Result<()> {
        match self.start(&[]).await? {
            Answer::Content => Ok(()),
            Answer::Absent(error) => Err(error),
            Answer::NotModified => Err(unreachable(self.location(), "the server sent no file")),
        }
    }

    async fn request(&mut self, cached: &[Validator]) -> Result<Reply> {
        let mut request = Request::new(self.servers.current().clone());
        request.start = self.position;
        request.end = self.until.filter(|&until| until > self.position);
        request.reload = std::mem::take(&mut self.reload);
        // Validators mean something only to the server that made them.
        if !self.servers.on_mirror() {
            request.cached = cached.to_vec();
        }
        let (began, limit) = (Instant::now(), self.servers.policy.reply_timeout);
        let transport = self.context.transport(&request.url)?;
        let reply = timeout(limit, transport.get(&request)).await;
        let reply = reply.unwrap_or_else(|_| Err(stalled(&request.url, limit)));
        log::debug!(
            "{}, bytes {}-{}: {} after {:.1?}",
            redacted(&request.url),
            request.start,
            request
                .end
                .map_or(String::new(), |end| (end - 1).to_string()),
            match &reply {
                Ok(Reply::Content(_)) => "sending",
                Ok(Reply::NotModified { .. }) => "not modified",
                Ok(Reply::Absent(it) | Reply::Denied(it) | Reply::Busy(it, _)) | Err(it) =>
                    it.reason(),
            },
            began.elapsed()
        );
        reply
    }

    fn accept(&mut self, part: Part) -> Result<()> {
        let url = self.servers.current();
        match &part.range {
            Some(range) if range.is_empty() => {
                self.size = Some(self.position);
                return Ok(());
            }
            Some(range) if !range.contains(&self.position) => {
                return Err(unreachable(
                    url,
                    "the server sent another part than was asked for",
                ));
            }
            _ => {}
        }
        let version = (part.validator.clone(), part.size);
        let is_another = self.version.as_ref().is_some_and(|first| *first != version);
        if is_another && self.position > 0 && !self.self_checking {
            let cause = "was replaced on the server while it was being read";
            return Err(Error::new(
                ErrorKind::Replaced,
                redacted(url),
                cause,
                "try again",
            ));
        }
        self.version = Some(version);
        self.has_ranges = part.range.is_some();
        self.size = part.size;
        self.redirected_to = part.redirected_to.clone();
        self.validator = if self.servers.on_mirror() {
            Validator::default()
        } else {
            part.lasting_validator.clone()
        };
        self.download = Some(Download {
            offset: part.range.as_ref().map_or(0, |range| range.start),
            part: Mutex::new(part),
            waited: Duration::ZERO,
            arrived: 0,
        });
        Ok(())
    }

    /// The next bytes, or none at the end of the file.
    pub async fn next(&mut self, at_most: usize) -> Result<Option<Bytes>> {
        while self.pending.is_empty() {
            if self.size.is_some_and(|size| self.position >= size) {
                return Ok(None);
            }
            let began = Instant::now();
            if self.download.is_none() {
                self.connect().await?;
            } else if let Err(error) = self.receive().await {
                self.download = None;
                self.servers.failed(error, Duration::ZERO, began).await?;
            }
        }
        let bytes = self.pending.split_to(at_most.min(self.pending.len()));
        self.position += bytes.len() as u64;
        if self.position - self.mark >= MIN_PROGRESS_BYTES {
            self.mark = self.position;
            self.servers.progressed();
        }
        Ok(Some(bytes))
    }

    async fn receive(&mut self) -> Result<()> {
        let (url, limit) = (self.servers.current(), self.context.options.stall_timeout);
        let Some(download) = &mut self.download else {
            return Ok(());
        };
        let (part, began) = (download.part.get_mut(), Instant::now());
        let next = timeout(limit.saturating_sub(download.waited), part.bytes.try_next()).await;
        let Some(bytes) = next.map_err(|_| stalled(url, limit))?? else {
            // Only a caller with a table of blocks knows how far an unframed reply should go.
            let known_end = self
                .until
                .filter(|_| self.self_checking && part.is_unframed);
            let end = part.range.as_ref().map(|range| range.end);
            if end.or(known_end).is_some_and(|end| download.offset < end) {
                return Err(unreachable(url, "the reply was cut short"));
            }
            if end.is_none() {
                self.size = Some(download.offset);
            }
            self.download = None;
            return Ok(());
        };
        let count = bytes.len() as u64;
        self.context.fetched.fetch_add(count, Ordering::Relaxed);
        download.waited += began.elapsed();
        download.arrived += count;
        if download.arrived >= MIN_PROGRESS_BYTES {
            (download.waited, download.arrived) = (Duration::ZERO, 0);
        }
        let unwanted = self.position.saturating_sub(download.offset).min(count);
        download.offset = download.offset.saturating_add(count);
        self.pending = bytes.slice(unwanted as usize..);
        Ok(())
    }
}

/// Repeats a download whose file was replaced under it.
pub async fn restarting<T, F: Future<Output = Result<T>>>(download: impl Fn() -> F) -> Result<T> {
    for _ in 0..MAX_RESTARTS {
        match download().await {
            Err(error) if error.kind() == ErrorKind::Replaced => {}
            result => return result,
        }
    }
    download().await
}
