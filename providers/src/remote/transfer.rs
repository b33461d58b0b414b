//! A cursor over a remote file, which makes as many requests as it takes.

use std::ops::Range;
use std::sync::Arc;

use classvault::limits::network::{MAX_RESTARTS, MIN_PROGRESS_BYTES};
use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result, Url};
use reqwest::StatusCode;
use reqwest::header::{HeaderMap, RANGE};
use tokio::time::{Instant, timeout};

use super::Context;
use super::body::{Body, encoding};
use super::failure::{self, Failure, stalled, unreachable};
use super::retry::Servers;
use super::validators::Validators;

/// What the server said to a request.
pub enum Answer {
    Content,
    NotModified,
    Absent(Error),
}

/// Reads on from a position, resuming after cuts and stalls. Use it on the network thread only.
pub struct Transfer {
    context: Arc<Context>,
    pub servers: Servers,
    body: Option<Body>,
    /// Bytes at `position` that have arrived already.
    pending: Bytes,
    position: u64,
    /// Where requests end, if before the end of the file.
    until: Option<u64>,
    /// The position of the last progress.
    mark: u64,
    /// The version that every reply must be of, once there has been one.
    version: Option<(Validators, Option<u64>)>,
    /// Whether the caller checks digests, so that replies may be of any version.
    pub self_checking: bool,
    /// The size of the file, once it is known.
    pub size: Option<u64>,
    /// What the next conditional request may rely on.
    pub validators: Validators,
    /// Whether the server sends parts, as far as is known.
    pub has_ranges: bool,
    /// Whether a part arrived compressed. Nobody agrees on what that means, so none is asked again.
    compresses_parts: bool,
}

impl Transfer {
    /// A cursor at the start of a file that may also be on the mirrors.
    pub fn new(context: &Arc<Context>, url: &Url) -> Self {
        let options = &context.options;
        Self::on(context, Servers::new(options, url, &options.mirrors))
    }

    pub fn on(context: &Arc<Context>, servers: Servers) -> Self {
        Self {
            context: context.clone(),
            servers,
            body: None,
            pending: Bytes::new(),
            position: 0,
            until: None,
            mark: 0,
            version: None,
            self_checking: false,
            size: None,
            validators: Validators::default(),
            has_ranges: true,
            compresses_parts: false,
        }
    }

    /// Another cursor over the same version of the file.
    pub fn fork(&self) -> Self {
        let mut fork = Self::on(&self.context, self.servers.clone());
        fork.servers.progressed();
        fork.version = self.version.clone();
        fork.self_checking = self.self_checking;
        fork.has_ranges = self.has_ranges;
        fork.compresses_parts = self.compresses_parts;
        fork
    }

    pub fn location(&self) -> &Url {
        self.servers.location()
    }

    /// Whether a reply is under way.
    pub fn is_connected(&self) -> bool {
        self.body.is_some()
    }

    /// Moves to `wanted`, which bounds the next requests. A reply that passes there is kept.
    pub fn aim(&mut self, wanted: Range<u64>) {
        match wanted.start.checked_sub(self.position) {
            Some(ahead) => {
                let skipped = ahead.min(self.pending.len() as u64);
                self.pending = self.pending.slice(skipped as usize..);
            }
            None => (self.body, self.pending) = (None, Bytes::new()),
        }
        (self.position, self.mark) = (wanted.start, wanted.start);
        self.until = Some(wanted.end);
    }

    /// Lets the next requests run to the end of the file.
    pub fn aim_at_the_end(&mut self) {
        self.until = None;
    }

    /// Makes the first request, on condition that the file is not the `cached` version.
    pub async fn start(&mut self, cached: &Validators) -> Result<Answer> {
        if self.context.options.offline {
            return Err(failure::not_cached(self.location()));
        }
        loop {
            let began = Instant::now();
            match self.request(cached).await {
                Ok(answer) => return Ok(answer),
                Err(failure) => self.servers.failed(failure, began).await?,
            }
        }
    }

    /// Makes a request for a file that must be there.
    pub async fn connect(&mut self) -> Result<()> {
        match self.start(&Validators::default()).await? {
            Answer::Absent(error) => Err(error),
            Answer::Content | Answer::NotModified => Ok(()),
        }
    }

    async fn request(&mut self, cached: &Validators) -> Result<Answer, Failure> {
        let (url, on_mirror) = (self.servers.current().clone(), self.servers.on_mirror());
        // Validators mean something only to the server that made them.
        let mut headers = if on_mirror {
            HeaderMap::new()
        } else {
            cached.condition()
        };
        let conditional = !headers.is_empty();
        let until = self.until.filter(|&until| until > self.position);
        let last = until
            .map(|until| (until - 1).to_string())
            .unwrap_or_default();
        if !self.compresses_parts {
            let range = format!("bytes={}-{last}", self.position);
            headers.extend(range.parse().ok().map(|range| (RANGE, range)));
        }
        let (context, limit) = (&self.context, self.servers.reply_timeout);
        let response = timeout(limit, context.client.get(&context.options, &url, &headers))
            .await
            .map_err(|_| stalled(&url, limit))??;
        match response.status() {
            StatusCode::PARTIAL_CONTENT if encoding(&response).is_some() => {
                self.compresses_parts = true;
                return Err(unreachable(&url, "the server compressed a part of the file").into());
            }
            StatusCode::OK | StatusCode::PARTIAL_CONTENT => {}
            StatusCode::NOT_MODIFIED if conditional => return Ok(Answer::NotModified),
            StatusCode::RANGE_NOT_SATISFIABLE => {
                self.size = Some(self.position);
                return Ok(Answer::Content);
            }
            status if failure::is_absent(status) && !on_mirror => {
                return Ok(Answer::Absent(failure::from_status(&url, &response).error));
            }
            _ => return Err(failure::from_status(&url, &response)),
        }
        let seen = Validators::of(response.headers());
        let lasting = Validators::lasting(response.headers());
        let body = Body::new(&url, response)?;
        if body.offset > self.position || body.end.is_some_and(|end| end <= self.position) {
            return Err(
                unreachable(&url, "the server sent another part than was asked for").into(),
            );
        }
        self.has_ranges = body.end.is_some();
        self.size = body.size;
        self.validators = if body.is_framed() && !on_mirror {
            lasting
        } else {
            Validators::default()
        };
        let version = (seen, body.size);
        self.body = Some(body);
        if self.position > 0
            && !self.self_checking
            && self.version.as_ref().is_some_and(|first| *first != version)
        {
            self.body = None;
            let cause = "was replaced on the server while it was being read";
            return Err(Error::new(ErrorKind::Replaced, redacted(&url), cause, "try again").into());
        }
        self.version = Some(version);
        Ok(Answer::Content)
    }

    /// The next bytes, or none at the end of the file.
    pub async fn next(&mut self, at_most: usize) -> Result<Option<Bytes>> {
        while self.pending.is_empty() {
            if self.size.is_some_and(|size| self.position >= size) {
                return Ok(None);
            }
            let began = Instant::now();
            if self.body.is_none() {
                self.connect().await?;
            } else if let Err(error) = self.receive().await {
                self.body = None;
                self.servers.failed(error.into(), began).await?;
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
        let url = self.servers.current();
        let Some(body) = &mut self.body else {
            return Ok(());
        };
        let Some(bytes) = body.next(&self.context, url).await? else {
            // Only a caller with a table of blocks knows how far an unframed reply should go.
            let expected = body.end.or(self
                .until
                .filter(|_| self.self_checking && !body.is_framed()));
            let is_cut = expected.is_some_and(|end| body.offset < end);
            match body.end {
                _ if is_cut => return Err(unreachable(url, "the reply was cut short")),
                Some(_) => {}
                None => self.size = Some(body.offset),
            }
            self.body = None;
            return Ok(());
        };
        let unwanted = self
            .position
            .saturating_sub(body.offset)
            .min(bytes.len() as u64);
        body.offset = body.offset.saturating_add(bytes.len() as u64);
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
