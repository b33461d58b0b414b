//! Why a request failed, and whether asking again may help.

use std::error::Error as StdError;
use std::fmt::Display;
use std::io;
use std::time::Duration;

use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Url};
use jiff::Timestamp;
use reqwest::header::RETRY_AFTER;
use reqwest::{Response, StatusCode};

use super::validators::{header, header_date};

const CHECK_LOGIN: &str = "check the login (--credentials-file), or renew a presigned URL";
const CHECK_PROXY: &str = "check the user and password in the proxy's URL";

/// One failed request. Its error is [`ErrorKind::Unreachable`] if it is worth repeating.
pub struct Failure {
    pub error: Error,
    /// The pause that the server asked for.
    pub retry_after: Option<Duration>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            error,
            retry_after: None,
        }
    }
}

/// The server gave no usable answer.
pub fn unreachable(url: &Url, cause: impl Display) -> Error {
    let remedy = "check the server and the network, then try again";
    Error::new(ErrorKind::Unreachable, redacted(url), cause, remedy)
}

/// The server answered, but not with the file. That never falls back on the cache.
pub fn refused(url: &Url, cause: impl Display, remedy: &str) -> Error {
    Error::new(ErrorKind::Io, redacted(url), cause, remedy)
}

pub fn stalled(url: &Url, waited: Duration) -> Error {
    unreachable(url, format_args!("the server stalled for {waited:.1?}"))
}

pub fn interrupted(url: &Url) -> Error {
    unreachable(url, "the download was interrupted")
}

pub fn not_cached(url: &Url) -> Error {
    Error::new(
        ErrorKind::Unreachable,
        redacted(url),
        "is not all in the cache, and the network is not to be used",
        "run once without --offline and with --fetch first",
    )
}

pub fn homeless(flag: &str) -> Error {
    Error::new(
        ErrorKind::Io,
        "HOME",
        "is not set",
        format_args!("set it, or give {flag}"),
    )
}

/// Explains a status that brings no file.
pub fn from_status(url: &Url, response: &Response) -> Failure {
    let status = response.status();
    let cause = format!("the server answered {status}");
    let remedy = match status.as_u16() {
        401 | 403 => CHECK_LOGIN,
        404 | 410 => "check the URL",
        407 => CHECK_PROXY,
        511 => "log in to the network first",
        408 | 425 | 429 | 500..=599 => {
            return Failure {
                error: unreachable(url, cause),
                retry_after: retry_after(response),
            };
        }
        _ => "check the URL, and whether the server wants a client certificate",
    };
    refused(url, cause, remedy).into()
}

pub fn is_absent(status: StatusCode) -> bool {
    matches!(status, StatusCode::NOT_FOUND | StatusCode::GONE)
}

/// RFC 9110, 10.2.3: a number of seconds, or a date by the server's clock.
fn retry_after(response: &Response) -> Option<Duration> {
    let headers = response.headers();
    if let Ok(seconds) = header(headers, RETRY_AFTER)?.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let now = header_date(headers, reqwest::header::DATE).unwrap_or_else(Timestamp::now);
    header_date(headers, RETRY_AFTER)?
        .duration_since(now)
        .try_into()
        .ok()
}

/// Explains an error of the connection by its innermost cause, which holds no URL.
pub fn from_transport(url: &Url, error: reqwest::Error) -> Error {
    let error = error.without_url();
    let mut cause: &(dyn StdError + 'static) = &error;
    let mut is_tls = false;
    loop {
        // `io::Error::source` skips the error that it wraps, which is where rustls puts its own.
        let inner = match cause.downcast_ref::<io::Error>() {
            Some(io) => {
                is_tls |= io.kind() == io::ErrorKind::InvalidData && error.is_request();
                io.get_ref().map(|inner| inner as _)
            }
            None => cause.source(),
        };
        let Some(inner) = inner else { break };
        cause = inner;
    }
    if is_tls {
        let remedy = "check the server's certificate, --tls-roots and --client-cert";
        refused(url, format_args!("TLS failed: {cause}"), remedy)
    } else if cause.to_string().ends_with("proxy authorization required") {
        refused(url, "the proxy wants a login", CHECK_PROXY)
    } else if error.proxy_url().is_some() {
        unreachable(
            url,
            format_args!("cannot be reached through the proxy: {cause}"),
        )
    } else if error.is_connect() {
        unreachable(url, format_args!("cannot be reached: {cause}"))
    } else {
        unreachable(url, format_args!("the connection broke: {cause}"))
    }
}

/// Refuses the start of a web page where a vault or JAR should be.
pub fn refuse_web_page(url: &Url, start: &[u8]) -> Result<()> {
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    if text.trim_ascii_start().starts_with(b"<") {
        return Err(refused(
            url,
            "the server sent a web page, probably a login page, in place of the file",
            "log in to the network or give --credentials-file, and check the URL",
        ));
    }
    Ok(())
}
