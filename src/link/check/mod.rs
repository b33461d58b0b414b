//! Finds the link errors of a whole program without running it.

mod dispatch;
mod inventory;
mod problem;
mod reach;
mod services;

use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;

use self::inventory::Inventory;
pub use self::problem::Problem;
use self::problem::{problem_loading, problems_in};
use self::reach::Reach;
pub use self::services::parse_name_list;
use super::Fault;
use crate::{Class, ClassLoader, Result};

/// A worker takes so many neighbouring classes at a time, since they tend to need each other.
const BATCH: usize = 16;

/// After checking this much, a check unloads what it can. A class that is needed later is read again.
const ROUND_BYTES: usize = 64 << 20;

/// About what a loaded class takes beside its file.
const CLASS_OVERHEAD_BYTES: usize = 1 << 10;

/// The classes to check, which the workers share.
struct Queue<'a> {
    names: Vec<&'a str>,
    next_batch: AtomicUsize,
    /// The memory of the classes checked in this round.
    checked_bytes: AtomicUsize,
}

impl<'a> Queue<'a> {
    /// None at the end of a round.
    fn take_batch(&self) -> Option<&[&'a str]> {
        if self.checked_bytes.load(Relaxed) >= ROUND_BYTES {
            return None;
        }
        self.names
            .chunks(BATCH)
            .nth(self.next_batch.fetch_add(1, Relaxed))
    }

    fn is_empty(&self) -> bool {
        self.next_batch.load(Relaxed) >= self.names.len().div_ceil(BATCH)
    }
}

/// A search for everything that would make a JVM throw a `LinkageError` in a loader's classes.
///
/// The loader must descend from a JDK's. It keeps the classes that the check loads, except that
/// [`all`](Self::all) unloads unused ones as it goes through a large program.
#[must_use]
pub struct Check<'a> {
    loader: &'a ClassLoader,
    subjects: usize,
    ignored: Vec<String>,
}

impl<'a> Check<'a> {
    /// A check of all the loader's own roots.
    pub fn new(loader: &'a ClassLoader) -> Self {
        Self {
            loader,
            subjects: loader.class_path().roots().len(),
            ignored: Vec::new(),
        }
    }

    /// Checks only the first `count` roots. The others still supply classes.
    pub fn only_first(mut self, count: usize) -> Self {
        self.subjects = count;
        self
    }

    /// Drops the problems whose [`class`](Problem::class), [`target`](Problem::target) or
    /// [`error`](Problem::error) is `pattern`, or starts like it if it ends with `*`.
    pub fn ignore(mut self, pattern: impl Into<String>) -> Self {
        self.ignored.push(pattern.into());
        self
    }

    /// Checks every class, and gives the problems in order of cause. It blocks, and uses all cores.
    pub fn all(&self) -> Result<Vec<Problem>> {
        let inventory = pollster::block_on(Inventory::take(self.loader, self.subjects))?;
        let mut problems = pollster::block_on(inventory.define_packages())?;
        let queue = Queue {
            names: inventory.subject_classes(),
            next_batch: AtomicUsize::new(0),
            checked_bytes: AtomicUsize::new(0),
        };
        let _stay_loaded = self.loader.recorded_classes();
        loop {
            problems.extend(self.round(&inventory, &queue)?);
            if queue.is_empty() {
                break;
            }
            self.loader.unload_unused();
            queue.checked_bytes.store(0, Relaxed);
        }
        Ok(self.finish(problems, &inventory))
    }

    /// Checks the methods that these classes can reach, and gives the problems in order of cause.
    /// Reflection is not followed.
    pub async fn reachable_from(&self, entry_points: &[String]) -> Result<Vec<Problem>> {
        let inventory = Inventory::take(self.loader, self.subjects).await?;
        let (mut reach, mut problems) = (Reach::new(self), Vec::new());
        for name in entry_points {
            match self.loader.lookup(name).await {
                Ok(Some(class)) => reach.enter(&class),
                Ok(None) => problems.push(problem_loading(name, &Fault::missing(name))),
                Err(failure) => problems.push(problem_loading(name, &*failure.into_fault()?)),
            }
        }
        for (class, findings) in reach.run().await? {
            problems.extend(problems_in(&class, findings)?);
            problems.extend(inventory.differing_copies(&class).await?);
        }
        Ok(self.finish(problems, &inventory))
    }

    /// The providers that the checked roots list in `META-INF/services`, for the services that exist.
    pub async fn service_providers(&self) -> Result<Vec<String>> {
        let mut classes = Vec::new();
        for root in self.loader.class_path().roots().iter().take(self.subjects) {
            classes.extend(services::providers(root, self.loader).await?);
        }
        Ok(classes)
    }

    /// Checks classes on all cores, until the queue is empty or they take too much memory.
    fn round(&self, inventory: &Inventory<'_>, queue: &Queue<'_>) -> Result<Vec<Problem>> {
        let work = || {
            let found = pollster::block_on(self.work(inventory, queue));
            // An error ends the other workers too.
            found.inspect_err(|_| queue.next_batch.store(queue.names.len(), Relaxed))
        };
        let workers = thread::available_parallelism().map_or(1, NonZero::get);
        thread::scope(|scope| {
            let helpers: Vec<_> = (1..workers.min(queue.names.len() / BATCH))
                .map(|_| scope.spawn(work))
                .collect();
            let own = work();
            let joined = helpers.into_iter().map(|helper| {
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            let outcomes: Result<Vec<_>> = joined.chain([own]).collect();
            Ok(outcomes?.into_iter().flatten().collect())
        })
    }

    async fn work(&self, inventory: &Inventory<'_>, queue: &Queue<'_>) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        while let Some(batch) = queue.take_batch() {
            let mut bytes = 0;
            for name in batch {
                match self.loader.lookup(name).await {
                    Ok(Some(class)) => {
                        bytes += class.bytes().len() + CLASS_OVERHEAD_BYTES;
                        problems.extend(self.class(inventory, &class).await?);
                    }
                    // It is in a versioned directory that this release does not read.
                    Ok(None) => {}
                    Err(failure) => problems.push(problem_loading(name, &*failure.into_fault()?)),
                }
            }
            queue.checked_bytes.fetch_add(bytes, Relaxed);
        }
        Ok(problems)
    }

    async fn class(&self, inventory: &Inventory<'_>, class: &Arc<Class>) -> Result<Vec<Problem>> {
        let mut problems = inventory.differing_copies(class).await?;
        if self.covers(class) {
            let mut findings = class.link_faults().await?;
            findings.extend(class.resolution_faults().await?);
            findings.extend(dispatch::misdirected_calls(class, self.loader).await?);
            let unselectable = dispatch::unselectable_methods(class, self.loader.release());
            findings.extend(unselectable.into_iter().map(|(_, finding)| finding));
            problems.extend(problems_in(class, findings)?);
        }
        Ok(problems)
    }

    fn covers(&self, class: &Arc<Class>) -> bool {
        class.is_defined_by(self.loader) && class.root.is_none_or(|root| root < self.subjects)
    }

    fn finish(&self, mut problems: Vec<Problem>, inventory: &Inventory<'_>) -> Vec<Problem> {
        problems.retain(|problem| !self.ignored.iter().any(|pattern| problem.matches(pattern)));
        for problem in &mut problems {
            inventory.locate(problem);
        }
        problems.sort_unstable();
        problems.dedup();
        problems
    }
}
