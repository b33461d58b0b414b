//! Credentials, each tied to the one origin that may see it.

use std::fmt::Display;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use classvault::text::decode;
use classvault::{Error, ErrorKind, Result, Url};
use reqwest::header::HeaderValue;
use url::{Host, Origin};
use zeroize::Zeroizing;

use super::is_http;

/// Bearer tokens and passwords, by origin (scheme, host and port).
#[derive(Debug, Clone, Default)]
pub struct Credentials(Vec<(Origin, HeaderValue)>);

impl Credentials {
    /// Reads a file of the lines that [`parse`](Self::parse) takes.
    pub fn read(path: &Path, locations: &[Url]) -> Result<Self> {
        let (bytes, source) = (crate::keys::read(path)?, path.display());
        Self::parse(decode(&bytes, &source)?, &source, locations)
    }

    /// Reads lines of the form `[ORIGIN] bearer TOKEN` or `[ORIGIN] basic USER:PASSWORD`.
    ///
    /// A line without an origin is for the server of `locations`, provided that there is only one
    /// and that it is reached by HTTPS or loopback. Errors name `source` and never quote `text`.
    pub fn parse(text: &str, source: impl Display, locations: &[Url]) -> Result<Self> {
        let mut credentials = Vec::new();
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let refuse = |(cause, remedy): Refusal| {
                let origin = format_args!("{source}, line {number}");
                Error::new(ErrorKind::Usage, origin, cause, remedy)
            };
            let (first, rest) = first_word(line);
            let named = Url::parse(first).ok().filter(is_http);
            let header = header(if named.is_some() { rest } else { line }).ok_or_else(|| {
                refuse((
                    "holds no credentials",
                    "write `bearer TOKEN` or `basic USER:PASSWORD`, after the server's URL or alone",
                ))
            })?;
            let origin = match named {
                Some(url) => Some(url.origin()),
                None => only_origin(locations).map_err(refuse)?,
            };
            credentials.extend(origin.map(|origin| (origin, header)));
        }
        Ok(Self(credentials))
    }

    /// The `Authorization` header for a request to `url`.
    pub(super) fn header_for(&self, url: &Url) -> Option<&HeaderValue> {
        let origin = url.origin();
        let credential = self.0.iter().find(|(allowed, _)| *allowed == origin);
        credential.map(|(_, header)| header)
    }
}

type Refusal = (&'static str, &'static str);

fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    (word, rest.trim_start())
}

fn header(credential: &str) -> Option<HeaderValue> {
    let (scheme, secret) = first_word(credential);
    let text = Zeroizing::new(match &*scheme.to_ascii_lowercase() {
        "bearer" if !secret.is_empty() => format!("Bearer {secret}"),
        "basic" if secret.contains(':') => format!("Basic {}", BASE64_STANDARD.encode(secret)),
        _ => return None,
    });
    let mut header = HeaderValue::from_str(&text).ok()?;
    header.set_sensitive(true);
    Some(header)
}

fn only_origin(locations: &[Url]) -> Result<Option<Origin>, Refusal> {
    let mut remote = locations.iter().filter(|url| is_http(url));
    let Some(first) = remote.next() else {
        return Ok(None);
    };
    if remote.any(|other| other.origin() != first.origin()) {
        return Err((
            "does not say which of several servers the credentials are for",
            "start the line with that server's URL",
        ));
    }
    let is_loopback = match first.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    if first.scheme() == "http" && !is_loopback {
        return Err((
            "would send credentials unencrypted",
            "use https, or start the line with the server's http URL to allow it",
        ));
    }
    Ok(Some(first.origin()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn url(text: &str) -> Url {
        Url::parse(text).unwrap()
    }

    #[test]
    fn credentials_are_for_one_origin() {
        let text = "# credentials\r\n\r\nBEARER abc \r\nhttps://b.example\tbasic me:pass word\r\n";
        let credentials = Credentials::parse(text, "f", &[url("https://a.example/x")]).unwrap();
        let sent = |to| {
            credentials
                .header_for(&url(to))
                .map(|h| h.to_str().unwrap())
        };
        assert_eq!(sent("https://a.example:443/y"), Some("Bearer abc"));
        assert_eq!(sent("https://b.example/"), Some("Basic bWU6cGFzcyB3b3Jk"));
        assert_eq!(sent("http://a.example/x"), None);
        assert_eq!(sent("https://a.example:8443/x"), None);
        assert!(!format!("{credentials:?}").contains("abc"));
    }

    #[test]
    fn an_unclear_line_is_refused_without_being_quoted() {
        for (text, locations, cause) in [
            (
                "hunter2",
                &["https://a.example"][..],
                "holds no credentials",
            ),
            (
                "basic hunter2",
                &["https://a.example"],
                "holds no credentials",
            ),
            ("bearer hunter2", &["http://a.example"], "unencrypted"),
            (
                "bearer hunter2",
                &["https://a.example", "https://b.example"],
                "several servers",
            ),
        ] {
            let locations: Vec<_> = locations.iter().copied().map(url).collect();
            let error = Credentials::parse(text, "f", &locations)
                .unwrap_err()
                .to_string();
            assert!(
                error.contains(cause) && !error.contains("hunter2"),
                "{error}"
            );
        }
    }
}
