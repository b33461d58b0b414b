use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// What a loader has done so far.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Stats {
    /// The classes that it defined.
    pub classes: u64,
    /// The time spent asking other loaders.
    pub delegation_time: Duration,
    /// The time spent fetching and admitting classes from its own sources.
    pub find_time: Duration,
}

/// The running totals behind [`Stats`], which any thread may add to.
#[derive(Debug, Default)]
pub struct Counters {
    classes: AtomicU64,
    delegation_nanos: AtomicU64,
    find_nanos: AtomicU64,
}

impl Counters {
    /// Counts a defined class.
    pub fn defined(&self) {
        self.classes.fetch_add(1, Relaxed);
    }

    /// Adds the time since `start` to the delegation time.
    pub fn delegated(&self, start: Instant) {
        self.delegation_nanos
            .fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    }

    /// Adds the time since `start` to the find time.
    pub fn searched(&self, start: Instant) {
        self.find_nanos
            .fetch_add(start.elapsed().as_nanos() as u64, Relaxed);
    }

    /// The totals now.
    pub fn stats(&self) -> Stats {
        Stats {
            classes: self.classes.load(Relaxed),
            delegation_time: Duration::from_nanos(self.delegation_nanos.load(Relaxed)),
            find_time: Duration::from_nanos(self.find_nanos.load(Relaxed)),
        }
    }
}
