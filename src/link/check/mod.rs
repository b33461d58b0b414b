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

/// A search for everything that would make a JVM throw a `LinkageError` in a loader's classes.
///
/// The loader must descend from a JDK's. It keeps the classes that the check loads.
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
        let (names, next) = (inventory.subject_classes(), AtomicUsize::new(0));
        let work = || pollster::block_on(self.work(&inventory, &names, &next));
        let workers = thread::available_parallelism().map_or(1, NonZero::get);
        let outcomes: Vec<_> = thread::scope(|scope| {
            let helpers: Vec<_> = (1..workers.min(names.len() / BATCH))
                .map(|_| scope.spawn(work))
                .collect();
            let own = work();
            let joined = helpers.into_iter().map(|helper| {
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            joined.chain([own]).collect()
        });
        for outcome in outcomes {
            problems.extend(outcome?);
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

    async fn work(
        &self,
        inventory: &Inventory<'_>,
        names: &[&str],
        next: &AtomicUsize,
    ) -> Result<Vec<Problem>> {
        let mut problems = Vec::new();
        while let Some(batch) = names.chunks(BATCH).nth(next.fetch_add(1, Relaxed)) {
            for name in batch {
                let found = self.class(inventory, name).await;
                // An error ends the other workers too.
                problems.extend(found.inspect_err(|_| next.store(names.len(), Relaxed))?);
            }
        }
        Ok(problems)
    }

    async fn class(&self, inventory: &Inventory<'_>, name: &str) -> Result<Vec<Problem>> {
        let class = match self.loader.lookup(name).await {
            Ok(Some(class)) => class,
            // It is in a versioned directory that this release does not read.
            Ok(None) => return Ok(Vec::new()),
            Err(failure) => return Ok(vec![problem_loading(name, &*failure.into_fault()?)]),
        };
        let mut problems = inventory.differing_copies(&class).await?;
        if self.covers(&class) {
            let mut findings = class.link_faults().await?;
            findings.extend(class.resolution().await?.findings());
            findings.extend(dispatch::misdirected_calls(&class, self.loader).await?);
            let unselectable = dispatch::unselectable_methods(&class, self.loader.release());
            findings.extend(unselectable.into_iter().map(|(_, finding)| finding));
            problems.extend(problems_in(&class, findings)?);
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
