//! Decoded chunks, kept while they are in use.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use classvault::{Bytes, Result};
use parking_lot::Mutex;

/// A large application reads its classes in no useful order while it starts.
pub(super) const BUSY_BYTES: usize = 96 << 20;
/// What stays once reading has stopped.
const IDLE_BYTES: usize = 1 << 20;
const IDLE_AFTER: Duration = Duration::from_secs(1);

pub(super) struct ChunkCache {
    /// Held while a chunk is fetched and decoded, so that threads that want it do that once.
    decoding: Vec<tokio::sync::Mutex<()>>,
    kept: Arc<Mutex<Kept>>,
}

struct Kept {
    chunks: Vec<Option<Bytes>>,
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
        kept.last_use = Instant::now();
        kept.chunks[chunk].clone()
    }

    fn keep(&self, chunk: usize, bytes: Bytes) {
        let mut kept = self.kept.lock();
        kept.bytes += bytes.len();
        kept.chunks[chunk] = Some(bytes);
        kept.oldest_first.push_back(chunk);
        kept.shrink_to(BUSY_BYTES);
        if kept.bytes > IDLE_BYTES && !kept.is_watched {
            let watched = Arc::downgrade(&self.kept);
            let watcher = thread::Builder::new().name("classvault-idle".into());
            kept.is_watched = watcher.spawn(move || shrink_when_idle(&watched)).is_ok();
        }
    }
}

impl Kept {
    fn shrink_to(&mut self, bytes: usize) {
        while self.bytes > bytes
            && let Some(chunk) = self.oldest_first.pop_front()
        {
            self.bytes -= self.chunks[chunk].take().map_or(0, |bytes| bytes.len());
        }
    }
}

fn shrink_when_idle(kept: &Weak<Mutex<Kept>>) {
    loop {
        thread::sleep(IDLE_AFTER);
        let Some(kept) = kept.upgrade() else { return };
        let mut kept = kept.lock();
        if kept.last_use.elapsed() >= IDLE_AFTER {
            kept.shrink_to(IDLE_BYTES);
            kept.is_watched = false;
            return;
        }
    }
}
