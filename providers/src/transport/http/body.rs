//! The bytes of one response, and where in the file they belong.

use std::io::Write;
use std::mem;
use std::ops::Range;

use classvault::{Bytes, Result, Url};
use flate2::write::GzDecoder;
use futures_util::{StreamExt, stream};
use reqwest::header::{CONTENT_ENCODING, CONTENT_RANGE, TRANSFER_ENCODING};
use reqwest::{Response, StatusCode, Version};

use super::client::redirected_to;
use super::failure::from_connection;
use super::headers::{header, lasting_validator, validator};
use crate::remote::failure::{unreachable, unusable};
use crate::transport::{Part, Request, Validator};

/// Takes a response with status 200 or 206.
pub fn part(url: &Url, response: Response) -> Result<Part> {
    let is_partial = response.status() == StatusCode::PARTIAL_CONTENT;
    let gzip = match encoding(&response).as_deref() {
        None => None,
        Some("gzip" | "x-gzip") if !is_partial => Some((GzDecoder::new(Vec::new()), Bytes::new())),
        Some(other) => {
            let cause = format_args!("the server encoded the file as {other:.20}, unasked");
            return Err(unusable(url, cause, "turn compression off for this file"));
        }
    };
    let headers = response.headers();
    let (range, size) = if is_partial {
        let range = header(headers, CONTENT_RANGE).and_then(content_range);
        let unplaced = || unreachable(url, "the server sent a part without saying which");
        range
            .map(|(range, size)| (Some(range), size))
            .ok_or_else(unplaced)?
    } else {
        (None, response.content_length().filter(|_| gzip.is_none()))
    };
    let is_framed = size.is_some()
        || gzip.is_some()
        || response.version() >= Version::HTTP_2
        || headers.contains_key(TRANSFER_ENCODING);
    let url = url.clone();
    Ok(Part {
        range,
        size,
        validator: validator(headers),
        lasting_validator: if is_framed {
            lasting_validator(headers)
        } else {
            Validator::default()
        },
        is_unframed: !is_framed,
        redirected_to: redirected_to(&response),
        bytes: stream::try_unfold(
            Body {
                url,
                response,
                gzip,
            },
            |mut body| async { Ok(body.next().await?.map(|bytes| (bytes, body))) },
        )
        .boxed(),
    })
}

pub fn past_the_end(request: &Request) -> Part {
    let end = request.start;
    Part::new(end..end, end, None, stream::empty().boxed())
}

struct Body {
    url: Url,
    response: Response,
    /// The decoder, and what it has not taken yet.
    gzip: Option<(GzDecoder<Vec<u8>>, Bytes)>,
}

impl Body {
    /// The next decoded bytes, or none at the end.
    async fn next(&mut self) -> Result<Option<Bytes>> {
        let broken = |_| unreachable(&self.url, "the server's gzip data is cut or damaged");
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
            let received = self.response.chunk().await;
            let received = received.map_err(|error| from_connection(&self.url, error))?;
            match (received, &mut self.gzip) {
                (Some(bytes), Some((_, input))) => *input = bytes,
                (None, Some((decoder, _))) => {
                    return decoder.try_finish().map(|()| None).map_err(broken);
                }
                (bytes, None) => return Ok(bytes),
            }
        }
    }
}

/// The response's content coding, in lower case.
pub fn encoding(response: &Response) -> Option<String> {
    let name = header(response.headers(), CONTENT_ENCODING)?
        .trim()
        .to_ascii_lowercase();
    // Some object stores echo the framing of the upload, which they have already removed.
    (!matches!(&*name, "" | "identity" | "aws-chunked")).then_some(name)
}

/// Reads `bytes FIRST-LAST/SIZE` (RFC 9110, 14.4).
fn content_range(text: &str) -> Option<(Range<u64>, Option<u64>)> {
    let (range, size) = text.split_once(' ')?.1.split_once('/')?;
    let (first, last) = range.split_once('-')?;
    let range = first.parse().ok()?..last.parse::<u64>().ok()?.checked_add(1)?;
    (!range.is_empty()).then_some((range, size.parse().ok()))
}
