//! The Rust side of each Java loader, found by number so that Java holds no pointer.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use classvault::{ClassSource, Counters, Gate, Result, Routes};
use parking_lot::RwLock;

use super::Outcome;
use super::classes::Announced;
use super::stack::require_stack;

static MOUNTS: RwLock<BTreeMap<i64, Arc<Mount>>> = RwLock::new(BTreeMap::new());

/// One loader's gate and delegation.
pub(crate) struct Mount {
    /// Never used twice, because frameworks cache by the text of URLs that hold it.
    pub(crate) id: i64,
    pub(crate) gate: Gate,
    /// A peer is an index into the Java loader's array of them.
    pub(crate) routes: Routes<usize>,
    pub(crate) counters: Counters,
    pub(super) announced: Announced,
}

impl Mount {
    /// Registers a mount, which stays until [`remove`](Self::remove).
    pub(crate) fn add(gate: Gate, routes: impl Into<Routes<usize>>) -> Arc<Self> {
        static NEXT_ID: AtomicI64 = AtomicI64::new(1);
        let mount = Arc::new(Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            gate,
            routes: routes.into(),
            counters: Counters::default(),
            announced: Announced::default(),
        });
        MOUNTS.write().insert(mount.id, mount.clone());
        mount
    }

    pub(crate) fn get(id: i64) -> Option<Arc<Self>> {
        MOUNTS.read().get(&id).cloned()
    }

    pub(crate) fn remove(id: i64) -> Option<Arc<Self>> {
        MOUNTS.write().remove(&id)
    }

    /// The source at a position that may have come from a URL.
    pub(super) fn source(&self, root: i32) -> Option<&Arc<dyn ClassSource>> {
        let roots = self.gate.class_path().roots();
        Some(&roots.get(usize::try_from(root).ok()?)?.source)
    }

    /// Whether Java is told the signers of a root's entries.
    pub(super) fn reports_signers(&self, root: i32) -> bool {
        let root = usize::try_from(root)
            .ok()
            .and_then(|it| self.gate.class_path().roots().get(it));
        root.is_some_and(|root| root.grant.reports_signers())
    }

    /// Runs work on the sources to its end on this thread. Java's interrupts do not disturb it.
    pub(crate) fn wait<T>(&self, work: impl Future<Output = Result<T>>) -> Outcome<T> {
        require_stack()?;
        Ok(pollster::block_on(work)?)
    }
}
