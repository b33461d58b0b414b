//! One error type for every layer: what failed, where, and what to do about it.

use std::fmt;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::link::LinkageError;
use crate::text::Printable;

/// The result of a classvault operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for programs to act on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An option, or a key, certificate or policy file, is unusable.
    Usage,
    /// A file cannot be read or written, or a server answered without the file.
    Io,
    /// A server gave no usable answer. Trying again may help.
    Unreachable,
    /// No trusted signer or pin vouches for the source.
    Untrusted,
    /// A signature, or a digest under one, does not match.
    BadSignature,
    /// None of the given keys or passphrases opens the vault.
    WrongKey,
    /// The source does not follow its format.
    Damaged,
    /// The release is older than one already seen, or has expired.
    Stale,
    /// The input is past one of the [`limits`](crate::limits).
    OverLimit,
    /// No source has the class.
    ClassNotFound,
    /// The class may not be defined in its package: a `java.` name, other signers, or a seal.
    Prohibited,
    /// The JVM would throw this `LinkageError`.
    Linkage(LinkageError),
}

/// A failure with its origin, cause and remedy. It displays as one line that is safe to print.
#[derive(Debug, Clone)]
pub struct Error(Arc<Details>);

#[derive(Debug, Clone)]
struct Details {
    kind: ErrorKind,
    origin: String,
    cause: String,
    remedy: String,
}

impl Error {
    /// Makes an error about `origin`: a file, URL or class. Pass URLs through
    /// [`text::shown`](crate::text::shown), which hides their secrets.
    #[cold]
    pub fn new(
        kind: ErrorKind,
        origin: impl fmt::Display,
        cause: impl fmt::Display,
        remedy: impl fmt::Display,
    ) -> Self {
        Self(Arc::new(Details {
            kind,
            origin: origin.to_string(),
            cause: cause.to_string(),
            remedy: remedy.to_string(),
        }))
    }

    /// Describes a failed file operation.
    #[cold]
    pub fn io(path: impl AsRef<Path>, error: io::Error) -> Self {
        let remedy = match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => "check the path",
            io::ErrorKind::IsADirectory => "name a file",
            io::ErrorKind::AlreadyExists => "move it away or choose another path",
            io::ErrorKind::PermissionDenied => "check its permissions",
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => "free some space",
            _ => "check the file and its disk",
        };
        Self::new(ErrorKind::Io, path.as_ref().display(), error, remedy)
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause alone, without origin or remedy.
    pub fn reason(&self) -> &str {
        &self.0.cause
    }

    /// Names the file or archive that holds this error's origin.
    #[must_use]
    pub fn within(mut self, outer: impl fmt::Display) -> Self {
        let details = Arc::make_mut(&mut self.0);
        details.origin = format!("{outer}: {}", details.origin);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [origin, cause, remedy] =
            [&self.0.origin, &self.0.cause, &self.0.remedy].map(|part| Printable(part));
        write!(f, "{origin}: {cause}; {remedy}")
    }
}

impl std::error::Error for Error {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn displays_as_one_line_whatever_the_names_hold() {
        let error = Error::new(ErrorKind::Damaged, "a\n\x1b[2J", "is cut", "fetch it again");
        assert_eq!(
            error.within("x.jar").to_string(),
            r"x.jar: a\n\u{1b}[2J: is cut; fetch it again"
        );
    }
}
