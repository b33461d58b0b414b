//! One error type for every layer: what failed, where, and what to do about it.

use std::error::Error as StdError;
use std::fmt;
use std::io;
use std::path::Path;
use std::sync::Arc;

use crate::Setting;
use crate::linkage_error::LinkageError;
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
    /// The release may not follow one that was seen before, or is below a policy's lowest serial.
    Rollback,
    /// The release is past its expiry.
    Expired,
    /// The file was replaced while it was being read. Opening it again may help.
    Replaced,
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
    settings: Vec<Setting>,
    source: Option<Arc<dyn StdError + Send + Sync>>,
}

impl Error {
    /// Makes an error about `origin`: a file, URL or class. Pass URLs through
    /// [`text::redacted`](crate::text::redacted), which hides their secrets.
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
            settings: Vec::new(),
            source: None,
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
        Self::new(ErrorKind::Io, path.as_ref().display(), &error, remedy).caused_by(error)
    }

    /// Keeps the failure that led to this one, as its [`source`](StdError::source).
    #[must_use]
    pub fn caused_by(mut self, source: impl StdError + Send + Sync + 'static) -> Self {
        Arc::make_mut(&mut self.0).source = Some(Arc::new(source));
        self
    }

    /// Adds a setting that the remedy refers to. The remedy's text names no flag or method, since
    /// each front end has its own.
    #[must_use]
    pub fn with_setting(mut self, setting: Setting) -> Self {
        Arc::make_mut(&mut self.0).settings.push(setting);
        self
    }

    /// The settings that the remedy refers to.
    pub fn settings(&self) -> &[Setting] {
        &self.0.settings
    }

    /// The message, followed by those settings for which `spell` has a front end's name.
    pub fn worded(&self, spell: impl Fn(Setting) -> Option<String>) -> String {
        let names = Vec::from_iter(self.settings().iter().copied().filter_map(spell));
        if names.is_empty() {
            return self.to_string();
        }
        format!("{self} ({})", names.join(", "))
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

impl StdError for Error {
    fn source(&self) -> Option<&(dyn StdError + 'static)> {
        self.0.source.as_deref().map(|source| source as _)
    }
}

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

    #[test]
    fn keeps_its_source_and_lets_a_front_end_name_the_settings() {
        let error = Error::io("a", io::ErrorKind::NotFound.into()).with_setting(Setting::Trust);
        let source = error.source().and_then(|it| it.downcast_ref::<io::Error>());
        assert_eq!(source.map(io::Error::kind), Some(io::ErrorKind::NotFound));
        assert_eq!(
            error.worded(|setting| Some(format!("--{}", setting.key()))),
            "a: entity not found; check the path (--trust)"
        );
    }
}
