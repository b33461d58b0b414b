//! Why a request failed, and whether asking again may help.

use std::error::Error as StdError;
use std::io;
use std::time::Duration;

use classvault::{Error, Result, Setting, Url};
use jiff::Timestamp;
use reqwest::Response;
use reqwest::header::{DATE, RETRY_AFTER};

use super::headers::{header, header_date};
use crate::remote::failure::{unreachable, unusable};
use crate::transport::Reply;

const CHECK_PROXY: &str = "check the user and password in the proxy's URL";

/// Explains a status that brings no file.
pub fn from_status(url: &Url, response: &Response) -> Result<Reply> {
    let status = response.status();
    let cause = format!("the server answered {status}");
    let error = |remedy| unusable(url, &cause, remedy);
    let denied = |remedy| Reply::Denied(error(remedy).with_setting(Setting::CredentialsFile));
    Ok(match status.as_u16() {
        401 => denied("check the credentials"),
        403 => denied(
            "check the credentials, renew a presigned URL, and check that the file exists, \
             since an object store answers so for one that does not",
        ),
        404 | 410 => Reply::Absent(error("check the URL")),
        407 => return Err(error(CHECK_PROXY)),
        511 => return Err(error("log in to the network first")),
        408 | 425 | 429 | 500..=599 => Reply::Busy(
            unreachable(url, &cause),
            retry_after(response).unwrap_or_default(),
        ),
        _ => {
            return Err(error(
                "check the URL, and whether the server wants a client certificate",
            ));
        }
    })
}

/// RFC 9110, 10.2.3: a number of seconds, or a date by the server's clock.
fn retry_after(response: &Response) -> Option<Duration> {
    let headers = response.headers();
    if let Ok(seconds) = header(headers, RETRY_AFTER)?.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let now = header_date(headers, DATE).unwrap_or_else(Timestamp::now);
    let until = header_date(headers, RETRY_AFTER)?;
    until.duration_since(now).try_into().ok()
}

/// Explains an error of the connection by its innermost cause, which holds no URL.
pub fn from_connection(url: &Url, error: reqwest::Error) -> Error {
    let error = error.without_url();
    let mut cause: &(dyn StdError + 'static) = &error;
    // `io::Error::source` skips the error that it wraps, which is where rustls puts its own.
    while let Some(inner) = match cause.downcast_ref::<io::Error>() {
        Some(io) => io.get_ref().map(|inner| inner as _),
        None => cause.source(),
    } {
        cause = inner;
    }
    let explained = if let Some(tls) = cause.downcast_ref().filter(|_| error.is_request()) {
        let cause = format_args!("TLS failed: {}", super::tls::explain(tls));
        unusable(
            url,
            cause,
            "check the server's certificate, the trusted CAs and the client's certificate",
        )
        .with_setting(Setting::TlsRoots)
        .with_setting(Setting::ClientCert)
    } else if cause.to_string().ends_with("proxy authorization required") {
        unusable(url, "the proxy wants credentials", CHECK_PROXY)
    } else if error.proxy_url().is_some() {
        unreachable(
            url,
            format_args!("cannot be reached through the proxy: {cause}"),
        )
    } else if error.is_connect() {
        unreachable(url, format_args!("cannot be reached: {cause}"))
    } else {
        unreachable(url, format_args!("the connection broke: {cause}"))
    };
    explained.caused_by(error)
}
