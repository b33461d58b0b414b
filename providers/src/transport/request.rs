//! The interface through which files are downloaded.

use std::ops::Range;
use std::time::Duration;

use classvault::{ContentStream, Error, Result, Url, async_trait};
use serde::{Deserialize, Serialize};

/// Fetches bytes by range for one URL scheme, and decides nothing.
///
/// Trust, rollback protection, time limits, retries, mirrors and the cache lie above it. Its
/// futures and streams run on a Tokio runtime. [`contract`](super::contract) tests the rules.
#[async_trait]
pub trait Transport: Send + Sync {
    /// Makes one attempt. An error of the kind [`Unreachable`](classvault::ErrorKind::Unreachable)
    /// is tried again. It, like one of the kind `Io`, lets a cached release start.
    async fn get(&self, request: &Request) -> Result<Reply>;
}

/// Which bytes of which file are wanted.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Request {
    /// The file. It may hold credentials, so messages show it [`redacted`](classvault::text::redacted).
    pub url: Url,
    /// The first byte. It may lie past the end of the file.
    pub start: u64,
    /// Where to stop, if before the end of the file. A reply may stop earlier or later.
    pub end: Option<u64>,
    /// The versions that need not be sent.
    pub cached: Vec<Validator>,
    /// Whether an earlier reply was out of date, so that another connection or node may do better.
    pub reload: bool,
}

impl Request {
    /// Asks for a whole file.
    pub fn new(url: Url) -> Self {
        Self {
            url,
            start: 0,
            end: None,
            cached: Vec::new(),
            reload: false,
        }
    }
}

/// What a server said.
pub enum Reply {
    /// Some or all of the file.
    Content(Part),
    /// The file is one of the cached versions.
    NotModified {
        /// As in [`Part`].
        redirected_to: Option<Url>,
    },
    /// There is provably no such file. The error says so to a user.
    Absent(Error),
    /// This client may not have the file. No cached copy stands in for it.
    Denied(Error),
    /// An outage, and how long the server asks to be left alone.
    Busy(Error, Duration),
}

/// A stretch of a file, on its way.
#[non_exhaustive]
pub struct Part {
    /// Where it lies in the file, which is not after the start that was asked for. It is none from
    /// a server that can only send the whole file, and empty past the file's end.
    pub range: Option<Range<u64>>,
    /// The size of the whole file, if the server says.
    pub size: Option<u64>,
    /// The version that it is of.
    pub validator: Validator,
    /// What of that any later version is sure to change, and so may be cached.
    pub lasting_validator: Validator,
    /// Whether a cut would look like the end.
    pub is_unframed: bool,
    /// Where to ask for more of the same file, if the URL led elsewhere.
    pub redirected_to: Option<Url>,
    /// The bytes.
    pub bytes: ContentStream,
}

impl Part {
    /// This range of a file of this size. The tag must change whenever the file does.
    pub fn new(range: Range<u64>, size: u64, tag: Option<String>, bytes: ContentStream) -> Self {
        let validator = Validator {
            etag: tag,
            last_modified: None,
        };
        Self {
            range: Some(range),
            size: Some(size),
            lasting_validator: validator.clone(),
            validator,
            is_unframed: false,
            redirected_to: None,
            bytes,
        }
    }
}

/// What tells one version of a file from the next (RFC 9110, 8.8).
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Validator {
    /// Any text that only the transport understands.
    pub etag: Option<String>,
    /// The time of the last change, as the server wrote it.
    pub last_modified: Option<String>,
}
