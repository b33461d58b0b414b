//! The files that Java is streaming, by number.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use classvault::Bytes;
use classvault_providers::export::VirtualFile;
use parking_lot::Mutex;

use super::{Mount, Outcome};

/// A source may give a whole large entry as one piece, and Java's heap should not get it so.
const MOST_AT_ONCE: usize = 256 << 10;

static STREAMS: Mutex<BTreeMap<i64, Arc<Stream>>> = Mutex::new(BTreeMap::new());

struct Stream {
    mount: Arc<Mount>,
    file: Mutex<VirtualFile>,
}

/// Gives the stream's number, which is never 0.
pub(super) fn add(mount: Arc<Mount>, file: VirtualFile) -> i64 {
    static NEXT_ID: AtomicI64 = AtomicI64::new(1);
    let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
    let file = Mutex::new(file);
    STREAMS.lock().insert(id, Arc::new(Stream { mount, file }));
    id
}

pub(super) fn size(id: i64) -> u64 {
    get(id).map_or(0, |stream| stream.file.lock().size())
}

pub(super) fn read_at(id: i64, position: u64, most: usize) -> Outcome<Option<Bytes>> {
    let Some(stream) = get(id) else {
        return Ok(None);
    };
    let piece = stream.mount.wait(stream.file.lock().piece(position))?;
    Ok(piece.map(|piece| piece.slice(..piece.len().min(most).min(MOST_AT_ONCE))))
}

pub(super) fn close(id: i64) {
    let _dropped_outside_the_lock = STREAMS.lock().remove(&id);
}

fn get(id: i64) -> Option<Arc<Stream>> {
    STREAMS.lock().get(&id).cloned()
}
