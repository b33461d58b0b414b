//! One lock per name, around the fetch alone. Supertypes load outside it, so no cycle among classes
//! or loaders can deadlock.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::{Admitted, Found};

/// What the first task fetched, kept for the others until the class is defined.
type AdmittedSlot = tokio::sync::Mutex<Option<Found<Admitted>>>;

#[derive(Default)]
pub(super) struct Fetches(Mutex<HashMap<String, Entry>>);

#[derive(Default)]
struct Entry {
    fetched: Arc<AdmittedSlot>,
    tasks: usize,
}

/// A task's share in the fetch of one name. The last to be dropped, or cancelled, clears up.
pub(super) struct Share<'a> {
    fetches: &'a Fetches,
    name: &'a str,
    pub fetched: Arc<AdmittedSlot>,
}

impl Fetches {
    pub fn join<'a>(&'a self, name: &'a str) -> Share<'a> {
        let mut entries = self.0.lock();
        let entry = entries.entry(name.to_owned()).or_default();
        entry.tasks += 1;
        Share {
            fetches: self,
            name,
            fetched: entry.fetched.clone(),
        }
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        let mut entries = self.fetches.0.lock();
        if let Some(entry) = entries.get_mut(self.name) {
            entry.tasks -= 1;
            if entry.tasks == 0 {
                entries.remove(self.name);
            }
        }
    }
}
