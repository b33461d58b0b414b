//! Decoded chunks, kept while they are in use.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use classvault::{Bytes, Result};
use parking_lot::Mutex;

/// A large application reads its classes in no useful order while it starts.
pub(super) const BUSY_BYTES: usize = 96 << 20;
/// Up to this much stays, however long it goes unused.
const IDLE_BYTES: usize = 1 << 20;
/// After this long with no read at all, a start is over.
const IDLE_AFTER: Duration = Duration::from_secs(1);
/// A server that reads one resource for each request is never idle, yet needs only that chunk.
const UNUSED_AFTER: Duration = Duration::from_secs(10);

pub(super) struct ChunkCache {
    /// Held while a chunk is fetched and decoded, so that threads that want it do that once.
    decoding: Vec<tokio::sync::Mutex<()>>,
    kept: Arc<Mutex<Kept>>,
}

struct Kept {
    /// Each with the time of its last use.
    chunks: Vec<Option<(Bytes, Instant)>>,
    oldest_first: VecDeque<usize>,
    bytes: usize,
    last_use: Instant,
    is_watched: bool,
}

impl ChunkCache {
    pub(super) fn new(chunks: usize) -> Self {
        let kept = Kept {
            chunks: vec![None; chunks],
            oldest_first: VecDeque::new(),
            bytes: 0,
            last_use: Instant::now(),
            is_watched: false,
        };
        Self {
            decoding: (0..chunks).map(|_| tokio::sync::Mutex::new(())).collect(),
            kept: Arc::new(Mutex::new(kept)),
        }
    }

    /// Gives the kept chunk, or else keeps and gives what `decode` yields. Failures are not kept.
    pub(super) async fn get_or(
        &self,
        chunk: usize,
        decode: impl Future<Output = Result<Bytes>>,
    ) -> Result<Bytes> {
        if let Some(bytes) = self.get(chunk) {
            return Ok(bytes);
        }
        let _decoding = self.decoding[chunk].lock().await;
        if let Some(bytes) = self.get(chunk) {
            return Ok(bytes);
        }
        let bytes = decode.await?;
        self.keep(chunk, bytes.clone());
        Ok(bytes)
    }

    pub(super) fn get(&self, chunk: usize) -> Option<Bytes> {
        let mut kept = self.kept.lock();
        let now = Instant::now();
        kept.last_use = now;
        let (bytes, last_use) = kept.chunks[chunk].as_mut()?;
        *last_use = now;
        Some(bytes.clone())
    }

    fn keep(&self, chunk: usize, bytes: Bytes) {
        let mut kept = self.kept.lock();
        kept.bytes += bytes.len();
        kept.chunks[chunk] = Some((bytes, Instant::now()));
        kept.oldest_first.push_back(chunk);
        kept.shrink_to(BUSY_BYTES);
        if kept.bytes > IDLE_BYTES && !kept.is_watched {
            let watched = Arc::downgrade(&self.kept);
            let watcher = thread::Builder::new().name("classvault-idle".into());
            kept.is_watched = watcher.spawn(move || watch(&watched)).is_ok();
        }
    }
}

impl Kept {
    fn shrink_to(&mut self, bytes: usize) {
        while self.bytes > bytes
            && let Some(chunk) = self.oldest_first.pop_front()
        {
            self.bytes -= self.chunks[chunk]
                .take()
                .map_or(0, |(bytes, _)| bytes.len());
        }
    }

    fn drop_unused(&mut self, now: Instant) {
        if now - self.last_use >= IDLE_AFTER {
            return self.shrink_to(IDLE_BYTES);
        }
        self.oldest_first.retain(|&chunk| {
            let unused = self.chunks[chunk].take_if(|(_, used)| now - *used >= UNUSED_AFTER);
            self.bytes -= unused.map_or(0, |(bytes, _)| bytes.len());
            self.chunks[chunk].is_some()
        });
    }
}

/// Drops what goes unused, until little is left or the vault is closed.
fn watch(kept: &Weak<Mutex<Kept>>) {
    loop {
        thread::sleep(IDLE_AFTER);
        let Some(cache) = kept.upgrade() else { return };
        let mut kept = cache.lock();
        let before = kept.bytes;
        kept.drop_unused(Instant::now());
        let (freed, is_done) = (before - kept.bytes, kept.bytes <= IDLE_BYTES);
        kept.is_watched = !is_done;
        drop(kept);
        if freed > IDLE_BYTES {
            crate::os::return_free_memory();
        }
        if is_done {
            return;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steady_reads_of_one_chunk_keep_no_other() {
        let cache = ChunkCache::new(2);
        cache.keep(0, vec![0; 10].into());
        cache.keep(1, vec![0; 20].into());
        let later = Instant::now() + UNUSED_AFTER;
        let mut kept = cache.kept.lock();
        kept.last_use = later;
        kept.chunks[1].as_mut().unwrap().1 = later;
        kept.drop_unused(later);
        assert_eq!(
            (kept.bytes, Vec::from(kept.oldest_first.clone())),
            (20, vec![1])
        );
    }
}
