//! Reading entries by position, from sources that stream them.

use std::collections::VecDeque;
use std::sync::Arc;

use classvault::text::redacted;
use classvault::{Bytes, ClassSource, ContentStream, Entry, Error, ErrorKind, Result};
use futures_util::TryStreamExt;

/// How many entries can be read in turns before one has to start again.
const MOST_OPEN: usize = 8;

/// Up to this distance, reading on is cheaper than asking the source to skip.
const NEAR_BYTES: u64 = 1 << 20;

/// The streams that were read last.
pub(super) struct Cursors {
    source: Arc<dyn ClassSource>,
    open: VecDeque<Cursor>,
}

struct Cursor {
    path: String,
    /// Where `piece` lies in the entry.
    start: u64,
    piece: Bytes,
    rest: ContentStream,
}

impl Cursors {
    pub(super) fn new(source: Arc<dyn ClassSource>) -> Self {
        Self {
            source,
            open: VecDeque::new(),
        }
    }

    /// At least one of an entry's bytes from `position` on, which must lie within it.
    pub(super) async fn piece(&mut self, entry: &Entry, position: u64) -> Result<Bytes> {
        let is_usable = |cursor: &Cursor| cursor.path == entry.path && cursor.start <= position;
        let usable = self.open.iter().position(is_usable);
        let changed = || {
            let origin = redacted(self.source.location());
            let cause = "has changed while it was open";
            Error::new(ErrorKind::Io, &entry.path, cause, "open it again").within(origin)
        };
        let mut cursor = match usable.and_then(|index| self.open.remove(index)) {
            Some(near) if position <= near.end() + NEAR_BYTES => near,
            far => {
                let opened = self.source.stream_from(&entry.path, position).await?;
                let (start, rest) = opened.ok_or_else(changed)?;
                far.filter(|far| far.end() > start).unwrap_or(Cursor {
                    path: entry.path.clone(),
                    start,
                    piece: Bytes::new(),
                    rest,
                })
            }
        };
        while cursor.end() <= position {
            cursor.start = cursor.end();
            cursor.piece = cursor.rest.try_next().await?.ok_or_else(changed)?;
            if cursor.end() > entry.size {
                return Err(changed());
            }
            // A source may make its last check when it is asked for more.
            while cursor.end() == entry.size
                && let Some(more) = cursor.rest.try_next().await?
            {
                if !more.is_empty() {
                    return Err(changed());
                }
            }
        }
        let piece = cursor.piece.slice((position - cursor.start) as usize..);
        self.open.truncate(MOST_OPEN - 1);
        self.open.push_front(cursor);
        Ok(piece)
    }
}

impl Cursor {
    fn end(&self) -> u64 {
        self.start + self.piece.len() as u64
    }
}
