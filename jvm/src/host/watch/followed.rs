//! What a watch knows of one file or URL: when to read it, and what to report.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;
use std::{fs, io};

use classvault::{Error, ErrorKind, Url};

use super::retry::Retry;
use crate::host::PluginError;
use crate::host::verification::Digest;

#[derive(Default)]
pub(super) struct Followed {
    /// The file at the last poll, and when it was last read.
    seen: Option<Stamp>,
    read: Option<Stamp>,
    /// The release last tried, so that it is not verified again and again.
    tried: Option<(Digest, Result<(), Error>)>,
    /// The plugin that it has supplied.
    pub plugin: Option<String>,
    /// The last that listeners were told, so that they hear it once.
    pub refusal: Option<Error>,
    pub retry: Retry,
}

impl Followed {
    /// Whether a file has changed and come to rest. Until then it may be half written.
    pub fn is_due(&mut self, stamp: Stamp, is_first: bool) -> bool {
        let is_at_rest = self.seen.replace(stamp) == Some(stamp) || is_first;
        let is_due = is_at_rest && self.read.replace(stamp) != Some(stamp);
        if is_due {
            (self.refusal, self.retry) = (None, Retry::default());
        }
        is_due
    }

    /// How a release was judged, if it is not to be tried again. A file that was written anew is.
    pub fn earlier_verdict(&mut self, digest: Option<Digest>) -> Option<Result<(), Error>> {
        let (tried, verdict) = self.tried.clone().filter(|_| self.read.is_none())?;
        let verdict = (Some(tried) == digest).then_some(verdict)?;
        // What had gone wrong is over, and is news again the next time.
        self.refusal.take_if(|it| is_transient(it));
        Some(verdict)
    }

    /// Records how the verification of a release ended.
    pub fn verified(&mut self, digest: Option<Digest>, failure: Option<&Error>) {
        self.retry = Retry::default();
        if !failure.is_some_and(is_transient) {
            let verdict = failure.cloned().map_or(Ok(()), Err);
            (self.tried, self.refusal) = (digest.map(|it| (it, verdict)), None);
        }
    }

    /// Records a refusal, and tells whether it differs from the last.
    pub fn refuse(&mut self, error: &PluginError) -> bool {
        // Without the exception, which would keep the failed generation's loader alive.
        let last = self.refusal.replace(error.error().clone());
        last.is_none_or(|it| it.to_string() != error.to_string())
    }
}

/// What changes when a file does. A missing file has nothing in it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// Copying can keep the size and time of modification, but not these.
    inode_and_change: Option<(u64, i64, i64)>,
}

impl Stamp {
    pub fn of(path: &Path) -> Self {
        fs::metadata(path).map_or(Self::default(), |file| Self {
            size: file.len(),
            modified: file.modified().ok(),
            inode_and_change: crate::os::inode_and_change(&file),
        })
    }
}

/// Whether the same release may yet arrive well, as after an outage or an unfinished upload.
fn is_transient(error: &Error) -> bool {
    use ErrorKind::{BadSignature, Damaged, Io, Replaced, Unreachable};
    matches!(
        error.kind(),
        Unreachable | Io | Replaced | BadSignature | Damaged
    )
}

/// Hidden files are left out, since tools write to those before renaming them.
pub(super) fn plugins_in(folder: &Path) -> io::Result<BTreeSet<Url>> {
    let mut locations = BTreeSet::new();
    for file in fs::read_dir(folder)? {
        let file = file?;
        let name = file.file_name().to_string_lossy().to_lowercase();
        let is_plugin = [".vault", ".jar", ".zip"]
            .iter()
            .any(|it| name.ends_with(it));
        if is_plugin && !name.starts_with('.') {
            locations.extend(Url::from_file_path(file.path()));
        }
    }
    Ok(locations)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(kind: ErrorKind) -> Error {
        Error::new(kind, "a", format_args!("{kind:?}"), "mend it")
    }

    #[test]
    fn a_file_is_read_once_when_it_has_come_to_rest() {
        let mut file = Followed::default();
        let mut poll = |size, is_first| {
            file.is_due(
                Stamp {
                    size,
                    ..Stamp::default()
                },
                is_first,
            )
        };
        assert!(poll(1, true));
        let due = [1, 2, 3, 3, 3].map(|size| poll(size, false));
        assert_eq!(due, [false, false, false, true, false]);
    }

    #[test]
    fn a_remote_release_is_tried_again_only_after_a_transient_failure() {
        let (mut url, digest) = (Followed::default(), Some([1; 32]));
        url.verified(digest, Some(&error(ErrorKind::Damaged)));
        assert!(url.earlier_verdict(digest).is_none());
        url.verified(digest, Some(&error(ErrorKind::Untrusted)));
        assert!(matches!(url.earlier_verdict(digest), Some(Err(_))));
        assert!(url.earlier_verdict(Some([2; 32])).is_none());
    }

    #[test]
    fn an_outage_is_reported_once_and_the_next_one_again() {
        let (mut url, digest) = (Followed::default(), Some([1; 32]));
        let outage = error(ErrorKind::Unreachable).into();
        url.verified(digest, None);
        assert_eq!([url.refuse(&outage), url.refuse(&outage)], [true, false]);
        assert!(matches!(url.earlier_verdict(digest), Some(Ok(()))));
        assert!(url.refuse(&outage));
    }
}
