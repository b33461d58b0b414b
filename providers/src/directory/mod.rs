//! Directories as class sources.

mod local;
mod pinned;
mod remote;

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use classvault::limits::MAX_WHOLE_ENTRY_BYTES;
use classvault::limits::jar::MAX_ENTRY_DEPTH;
use classvault::{ContentStream, Error, ErrorKind};
use futures_util::{StreamExt, stream};

use crate::transport::ReadAt;

pub use local::Directory;
pub(crate) use local::is_absence;
pub use pinned::Pinned;
pub use remote::RemoteDirectory;

/// The size of a stream's pieces: large enough to spread each read's cost, and within a CPU's cache.
pub(crate) const PIECE_BYTES: u64 = 256 << 10;

/// A whole file as a stream.
pub(crate) fn pieces(file: Arc<dyn ReadAt>) -> ContentStream {
    let size = file.size();
    pieces_of(file, 0..size)
}

/// A part of a file as a stream.
pub(crate) fn pieces_of(file: Arc<dyn ReadAt>, range: Range<u64>) -> ContentStream {
    let stream = stream::try_unfold((file, range.start), move |(file, start)| async move {
        let end = range.end.min(start + PIECE_BYTES);
        if start >= end {
            return Ok(None);
        }
        Ok(Some((file.read_at(start..end).await?, (file, end))))
    });
    stream.boxed()
}

/// Refuses to hold an entry in memory.
pub(crate) fn too_large(entry: impl Display) -> Error {
    Error::new(
        ErrorKind::OverLimit,
        entry,
        format_args!("is over the {MAX_WHOLE_ENTRY_BYTES} bytes that can be read at once"),
        "read it as a stream",
    )
}

/// The number of directories above an entry, if that is past the limit.
pub(crate) fn excess_depth(path: &str) -> Option<usize> {
    let depth = (path.len() > MAX_ENTRY_DEPTH).then(|| path.matches('/').count());
    depth.filter(|depth| *depth > MAX_ENTRY_DEPTH)
}

/// Whether a path names a file by going only downwards.
fn is_plain(path: &str) -> bool {
    !path.contains('\0') && path.split('/').all(|name| !matches!(name, "" | "." | ".."))
}
