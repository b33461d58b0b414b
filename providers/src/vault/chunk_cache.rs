//! Decoded chunks, kept while they are in use.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use classvault::{Bytes, Result};
use parking_lot::Mutex;

/// A large application reads its classes in no useful order while it starts.
pub(super) const CLASS_BYTES: usize = 96 << 20;
/// A server may read resources without end.
pub(super) const RESOURCE_BYTES: usize = 24 << 20;
/// This near to its room, a queue takes a chunk only in exchange for its oldest.
const NEARLY_FULL_BYTES: usize = 2 << 20;
/// Up to this much of each purpose stays, however long it goes unused.
const IDLE_BYTES: usize = 1 << 20;
/// After this long with no read at all, a start is over.
const IDLE_AFTER: Duration = Duration::from_secs(1);
/// A server that reads one resource for each request is never idle, yet needs only that chunk.
const UNUSED_AFTER: Duration = Duration::from_secs(10);

/// Why a chunk was decoded. Each purpose has its own room, so resources never push out classes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Class,
    Resource,
}

impl Purpose {
    pub(super) fn of(path: &str) -> Self {
        match path.ends_with(".class") {
            true => Self::Class,
            false => Self::Resource,
        }
    }

    fn room(self) -> usize {
        match self {
            Self::Class => CLASS_BYTES,
            Self::Resource => RESOURCE_BYTES,
        }
    }
}

pub(super) struct ChunkCache {
    /// Held while a chunk is fetched and decoded, so that threads that want it do that once.
    decoding: Vec<tokio::sync::Mutex<()>>,
    kept: Arc<Mutex<Kept>>,
}

struct Kept {
    chunks: Vec<Slot>,
    /// By purpose.
    queues: [Queue; 2],
    last_use: Instant,
    is_watched: bool,
}

/// A chunk, with the time of its last use.
type Slot = Option<(Bytes, Instant)>;

#[derive(Default)]
struct Queue {
    oldest_first: VecDeque<usize>,
    bytes: usize,
}

impl ChunkCache {
    pub(super) fn new(chunks: usize) -> Self {
        let kept = Kept {
            chunks: vec![None; chunks],
            queues: Default::default(),
            last_use: Instant::now(),
            is_watched: false,
        };
        Self {
            decoding: (0..chunks).map(|_| tokio::sync::Mutex::new(())).collect(),
            kept: Arc::new(Mutex::new(kept)),
        }
    }

    /// Gives the kept chunk, or else keeps and gives what `decode` puts into a buffer. Failures are
    /// not kept.
    pub(super) async fn get_or<F: Future<Output = Result<Bytes>>>(
        &self,
        chunk: usize,
        purpose: Purpose,
        decode: impl FnOnce(Vec<u8>) -> F,
    ) -> Result<Bytes> {
        if let Some(bytes) = self.get(chunk) {
            return Ok(bytes);
        }
        let _decoding = self.decoding[chunk].lock().await;
        if let Some(bytes) = self.get(chunk) {
            return Ok(bytes);
        }
        let bytes = decode(self.buffer_for(purpose).unwrap_or_default()).await?;
        self.keep(chunk, purpose, bytes.clone());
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

    /// The oldest chunk's memory. Were each thread to take its own, the allocator would hold a full
    /// cache's worth for each.
    fn buffer_for(&self, purpose: Purpose) -> Option<Vec<u8>> {
        let kept = &mut *self.kept.lock();
        let queue = &mut kept.queues[purpose as usize];
        let is_nearly_full = queue.bytes > purpose.room() - NEARLY_FULL_BYTES;
        let oldest = is_nearly_full.then(|| queue.pop(&mut kept.chunks))??;
        oldest.try_into_mut().ok().map(Vec::from)
    }

    fn keep(&self, chunk: usize, purpose: Purpose, bytes: Bytes) {
        let kept = &mut *self.kept.lock();
        let queue = &mut kept.queues[purpose as usize];
        queue.bytes += bytes.len();
        queue.oldest_first.push_back(chunk);
        kept.chunks[chunk] = Some((bytes, Instant::now()));
        queue.shrink_to(purpose.room(), &mut kept.chunks);
        if !kept.is_small() && !kept.is_watched {
            let watched = Arc::downgrade(&self.kept);
            let watcher = thread::Builder::new().name("classvault-idle".into());
            kept.is_watched = watcher.spawn(move || watch(&watched)).is_ok();
        }
    }
}

impl Kept {
    fn bytes(&self) -> usize {
        self.queues.iter().map(|queue| queue.bytes).sum()
    }

    fn is_small(&self) -> bool {
        self.queues.iter().all(|queue| queue.bytes <= IDLE_BYTES)
    }

    fn drop_unused(&mut self, now: Instant) {
        for queue in &mut self.queues {
            if now - self.last_use >= IDLE_AFTER {
                queue.shrink_to(IDLE_BYTES, &mut self.chunks);
                continue;
            }
            queue.oldest_first.retain(|&chunk| {
                let unused = self.chunks[chunk].take_if(|(_, used)| now - *used >= UNUSED_AFTER);
                queue.bytes -= unused.map_or(0, |(bytes, _)| bytes.len());
                self.chunks[chunk].is_some()
            });
        }
    }
}

impl Queue {
    fn pop(&mut self, chunks: &mut [Slot]) -> Option<Bytes> {
        let (oldest, _) = chunks[self.oldest_first.pop_front()?].take()?;
        self.bytes -= oldest.len();
        Some(oldest)
    }

    fn shrink_to(&mut self, bytes: usize, chunks: &mut [Slot]) {
        while self.bytes > bytes && self.pop(chunks).is_some() {}
    }
}

/// Drops what goes unused, until little is left or the vault is closed.
fn watch(kept: &Weak<Mutex<Kept>>) {
    loop {
        thread::sleep(IDLE_AFTER);
        let Some(cache) = kept.upgrade() else { return };
        let mut kept = cache.lock();
        let before = kept.bytes();
        kept.drop_unused(Instant::now());
        let (freed, is_done) = (before - kept.bytes(), kept.is_small());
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
        cache.keep(0, Purpose::Class, vec![0; 10].into());
        cache.keep(1, Purpose::Class, vec![0; 20].into());
        let later = Instant::now() + UNUSED_AFTER;
        let mut kept = cache.kept.lock();
        kept.last_use = later;
        kept.chunks[1].as_mut().unwrap().1 = later;
        kept.drop_unused(later);
        assert_eq!(kept.bytes(), 20);
        assert!(kept.chunks[0].is_none());
    }

    #[test]
    fn resources_push_out_only_each_other() {
        let (cache, megabyte) = (ChunkCache::new(101), Bytes::from(vec![0; 1 << 20]));
        cache.keep(0, Purpose::of("a/B.class"), megabyte.clone());
        for chunk in 1..=100 {
            cache.keep(chunk, Purpose::of("a/b.txt"), megabyte.clone());
        }
        let kept = (0..=100).filter(|chunk| cache.get(*chunk).is_some());
        assert!(kept.eq([0].into_iter().chain(77..=100)));
    }
}
