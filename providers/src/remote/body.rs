//! The bytes of one reply, and where in the file they belong.

use std::io::Write;
use std::mem;
use std::sync::atomic::Ordering;
use std::time::Duration;

use classvault::limits::network::MIN_PROGRESS_BYTES;
use classvault::{Bytes, Result, Url};
use flate2::write::GzDecoder;
use reqwest::header::{CONTENT_ENCODING, CONTENT_RANGE, TRANSFER_ENCODING};
use reqwest::{Response, StatusCode, Version};
use tokio::time::{Instant, timeout};

use super::Context;
use super::failure::{from_transport, refused, stalled, unreachable};
use super::validators::header;

pub struct Body {
    response: Response,
    /// The decoder, and what it has not taken yet.
    gzip: Option<(GzDecoder<Vec<u8>>, Bytes)>,
    /// The place in the file of the next byte.
    pub offset: u64,
    /// Where the reply ends, if it is a part of the file.
    pub end: Option<u64>,
    /// The size of the whole file, if the server says.
    pub size: Option<u64>,
    waited: Duration,
    arrived: u64,
}

impl Body {
    /// Takes a reply with status 200 or 206.
    pub fn new(url: &Url, response: Response) -> Result<Self> {
        let gzip = match encoding(&response).as_deref() {
            None => None,
            Some("gzip" | "x-gzip") => Some((GzDecoder::new(Vec::new()), Bytes::new())),
            Some(other) => {
                let cause = format_args!("the server encoded the file as {other:.20}, unasked");
                return Err(refused(url, cause, "turn compression off for this file"));
            }
        };
        let (offset, end, size) = if response.status() == StatusCode::PARTIAL_CONTENT {
            let range = header(response.headers(), CONTENT_RANGE).and_then(content_range);
            range.ok_or_else(|| unreachable(url, "the server sent a part without saying which"))?
        } else {
            (
                0,
                None,
                response.content_length().filter(|_| gzip.is_none()),
            )
        };
        Ok(Self {
            response,
            gzip,
            offset,
            end,
            size,
            waited: Duration::ZERO,
            arrived: 0,
        })
    }

    /// Whether a cut can be told from the end. It cannot where only closing the connection ends it.
    pub fn is_framed(&self) -> bool {
        self.size.is_some()
            || self.gzip.is_some()
            || self.response.version() >= Version::HTTP_2
            || self.response.headers().contains_key(TRANSFER_ENCODING)
    }

    /// The next decoded bytes, or none at the end of the reply.
    pub async fn next(&mut self, context: &Context, url: &Url) -> Result<Option<Bytes>> {
        let broken = |_| unreachable(url, "the server's gzip data is cut or damaged");
        loop {
            if let Some((decoder, input)) = &mut self.gzip
                && !input.is_empty()
            {
                // One write yields at most the decoder's buffer, however far the input expands.
                let taken = decoder.write(input).map_err(broken)?;
                *input = input.slice(if taken == 0 { input.len() } else { taken }..);
                decoder.flush().map_err(broken)?;
                return Ok(Some(mem::take(decoder.get_mut()).into()));
            }
            match (self.receive(context, url).await?, &mut self.gzip) {
                (Some(bytes), Some((_, input))) => *input = bytes,
                (None, Some((decoder, _))) => {
                    return decoder.try_finish().map(|()| None).map_err(broken);
                }
                (bytes, None) => return Ok(bytes),
            }
        }
    }

    async fn receive(&mut self, context: &Context, url: &Url) -> Result<Option<Bytes>> {
        let (limit, started) = (context.options.stall_timeout, Instant::now());
        let bytes = timeout(limit.saturating_sub(self.waited), self.response.chunk())
            .await
            .map_err(|_| stalled(url, limit))?
            .map_err(|error| from_transport(url, error))?;
        let count = bytes.as_ref().map_or(0, Bytes::len) as u64;
        context.fetched.fetch_add(count, Ordering::Relaxed);
        self.waited += started.elapsed();
        self.arrived += count;
        if self.arrived >= MIN_PROGRESS_BYTES {
            (self.waited, self.arrived) = (Duration::ZERO, 0);
        }
        Ok(bytes)
    }
}

/// The reply's content coding, in lower case.
pub fn encoding(response: &Response) -> Option<String> {
    let name = header(response.headers(), CONTENT_ENCODING)?
        .trim()
        .to_ascii_lowercase();
    // Some object stores echo the framing of the upload, which they have already removed.
    (!matches!(&*name, "" | "identity" | "aws-chunked")).then_some(name)
}

/// Reads `bytes FIRST-LAST/SIZE` (RFC 9110, 14.4) as start, end and size.
fn content_range(text: &str) -> Option<(u64, Option<u64>, Option<u64>)> {
    let (range, size) = text.split_once(' ')?.1.split_once('/')?;
    let (first, last) = range.split_once('-')?;
    let (start, end) = (
        first.parse().ok()?,
        last.parse::<u64>().ok()?.checked_add(1)?,
    );
    (start < end).then_some((start, Some(end), size.parse().ok()))
}
