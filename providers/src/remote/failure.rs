//! The ways in which a download fails.

use std::error::Error as StdError;
use std::fmt::{self, Display};
use std::time::Duration;

use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Setting, Url};

/// The server gave no usable answer, and asking again may help.
pub fn unreachable(url: &Url, cause: impl Display) -> Error {
    let remedy = "check the server and the network, then try again";
    Error::new(ErrorKind::Unreachable, redacted(url), cause, remedy)
}

/// Something answered, but not with the file.
pub fn unusable(url: &Url, cause: impl Display, remedy: &str) -> Error {
    Error::new(ErrorKind::Io, redacted(url), cause, remedy)
}

/// The source of an error in which the server said that the file is absent or not for this client.
#[derive(Debug)]
pub struct Withheld;

impl Display for Withheld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the server withholds the file")
    }
}

impl StdError for Withheld {}

/// Whether anybody on the way to the server could have caused it by blocking or answering.
pub fn is_outage(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::Unreachable | ErrorKind::Io)
        && !error.source().is_some_and(|it| it.is::<Withheld>())
}

pub fn stalled(url: &Url, waited: Duration) -> Error {
    unreachable(url, format_args!("the server stalled for {waited:.1?}"))
}

pub fn interrupted(url: &Url) -> Error {
    unreachable(url, "the download was interrupted")
}

pub fn not_cached(url: &Url) -> Error {
    let cause = "is not all in the cache, and the network is not to be used";
    let remedy = "fetch it while the server can be reached";
    Error::new(ErrorKind::Unreachable, redacted(url), cause, remedy).with_setting(Setting::Offline)
}

pub fn unknown_scheme(url: &Url) -> Error {
    // Nobody can tell where such a URL keeps its secrets.
    let origin = format_args!("{}:…", url.scheme());
    let remedy = "give a path, or an http, https, s3 or maven location";
    Error::new(ErrorKind::Usage, origin, "has an unknown scheme", remedy)
}

/// Refuses the start of a web page or error document where a vault or JAR should be.
pub fn refuse_markup(url: &Url, start: &[u8]) -> Result<()> {
    let text = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start);
    let text = text.trim_ascii_start();
    if text.starts_with(b"<?xml") {
        let cause = "the server sent an XML document in place of the file";
        return Err(unusable(
            url,
            cause,
            "check that the URL names the file itself",
        ));
    }
    if text.starts_with(b"<") {
        let cause = "the server sent a web page, probably a login page, in place of the file";
        let remedy = "log in to the network or give credentials, and check the URL";
        return Err(unusable(url, cause, remedy).with_setting(Setting::CredentialsFile));
    }
    Ok(())
}
