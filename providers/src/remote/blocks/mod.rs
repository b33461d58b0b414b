//! The blocks of one release of a remote vault: from memory, the cache or the server.

mod plan;
mod range_request;

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use classvault::{Result, Url, async_trait};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio::task::JoinSet;

use super::cache::{Lease, Part, parts_of};
use super::failure::{interrupted, not_cached, unreachable};
use super::retry::{RetryPolicy, Servers};
use super::transfer::Transfer;
use super::{Context, FetchMode, Remote};
use crate::vault::{Block, BlockStore, Checked, Need, Platform, Release, SignedHeader};
use plan::{Plan, RequestId, State};

/// What a store shares with the tasks that download for it.
struct Downloads {
    context: Arc<Context>,
    signed_header: SignedHeader,
    runtime: Handle,
    /// Taken before `latest` and `tasks`.
    plan: Mutex<Plan>,
    /// Signals every change of the plan.
    changed: Notify,
    /// None once the store is dropped.
    tasks: Mutex<Option<JoinSet<()>>>,
    /// The last request's cursor. The next ones start with what it has learnt of the servers.
    latest: Mutex<Transfer>,
    _lease: Option<Lease>,
}

/// A release whose blocks are on their way. Dropping it stops them.
pub struct Delivery {
    downloads: Arc<Downloads>,
    /// The size of the blocks that the cache lacked.
    missing_bytes: u64,
    /// The blocks that follow once the application runs.
    deferred: Vec<usize>,
    /// Whether an application may be reading.
    is_serving: AtomicBool,
    /// It keeps the threads alive.
    remote: Remote,
}

impl Delivery {
    /// `opening` stands at the first block, if it has a reply. Without it, the server is away.
    pub fn start(
        remote: &Remote,
        release: &Release,
        opening: Option<Transfer>,
        mode: FetchMode,
        is_update: bool,
    ) -> Result<Arc<Self>> {
        let (context, signed_header) = (remote.context(), release.signed_header().clone());
        let (cache, location) = (&context.cache, signed_header.location());
        let (blocks, lease) = (
            &signed_header.header().blocks,
            cache.lease(&parts_of(&signed_header, &[Need::Required, Need::Deferred])),
        );
        let is_reachable = opening.is_some();
        let mut opening = opening.unwrap_or_else(|| {
            let policy = RetryPolicy::persistent(&context.options);
            Transfer::new(
                context,
                Servers::new(location, &context.options.mirrors, policy),
            )
        });
        let is_cached = |block: &Block| match mode {
            // This mode promises to need no network later, so damage must show now.
            FetchMode::First => cache.block(block, location).is_some(),
            _ => cache.has(block.digest(), block.size()),
        };
        let state = |block| {
            if is_cached(block) {
                State::Cached
            } else {
                State::Missing
            }
        };
        let needs = signed_header.header().needs(&Platform::current());
        let required = release
            .required_blocks()
            .into_iter()
            .map(Block::size)
            .sum::<u64>();
        let fits = is_update || required <= context.options.cache_limit;
        let is_fetched_now = |need: &Need| match mode {
            FetchMode::Background => fits && *need == Need::Required,
            FetchMode::Lazy => false,
            FetchMode::First => matches!(need, Need::Required | Need::Deferred),
        };
        let deferred = release.deferred_blocks().into_iter().map(Block::number);
        let deferred = deferred
            .filter(|_| fits && mode == FetchMode::Background)
            .collect();
        let mut plan = Plan::new(
            blocks.iter().map(Block::range).collect(),
            blocks.iter().map(state).collect(),
            release.startup_blocks().len(),
            needs.iter().map(is_fetched_now).collect(),
        );
        let missing = blocks.iter().filter(|it| plan.is_outstanding(it.number()));
        let missing_bytes = missing.map(Block::size).sum();
        plan.has_ranges = opening.has_ranges;
        plan.has_profile = release.header().startup_chunks > 0;
        plan.is_backing_off = !is_reachable;
        opening.self_checking = true;
        // A `latest` link may move on while this release runs.
        if let Some(target) = opening.redirected_to.take() {
            opening.servers.prefer(target);
        }
        let first = opening
            .is_connected()
            .then(|| plan.opening_request())
            .flatten();
        let downloads = Arc::new(Downloads {
            context: context.clone(),
            runtime: context.runtime(location)?,
            signed_header,
            plan: Mutex::new(plan),
            changed: Notify::new(),
            tasks: Mutex::new(Some(JoinSet::new())),
            latest: Mutex::new(opening.fork()),
            _lease: lease,
        });
        if let Some(id) = first {
            downloads.spawn(downloads.clone().run_request(id, opening));
        }
        if !is_reachable {
            downloads.spawn(downloads.clone().back_off());
        }
        downloads.update(|_| ());
        Ok(Arc::new(Self {
            downloads,
            missing_bytes,
            deferred,
            is_serving: AtomicBool::new(false),
            remote: remote.clone(),
        }))
    }

    /// Waits until every block is in the cache or in memory.
    pub async fn complete(&self) -> Result<()> {
        let (progress, total) = (&self.downloads.context.options.progress, self.missing_bytes);
        let completed = self
            .gather(|arrived| progress(arrived.min(total), total))
            .await;
        progress(total, total);
        completed
    }

    async fn gather(&self, progress: impl Fn(u64)) -> Result<()> {
        let downloads = &self.downloads;
        loop {
            let is_idle = |plan: &Plan| {
                progress(plan.arrived_bytes);
                plan.is_idle().then_some(())
            };
            downloads.wait_for(is_idle).await;
            let missing = {
                let plan = downloads.plan.lock();
                let is_missing = |it: &&Block| plan.is_outstanding(it.number());
                let Some(missing) = downloads.blocks().iter().find(is_missing) else {
                    return Ok(());
                };
                let no_room = plan.cache_failure.as_ref().filter(|_| plan.is_full());
                if let Some(failure) = plan.outage.as_ref().or(no_room) {
                    return Err(failure.clone());
                }
                missing
            };
            downloads.fetch(missing).await?;
        }
    }

    /// Waits until a complete release is safe on disk, given that the `old` parts are.
    pub fn persist(&self, old: &[Part]) -> Result<()> {
        self.remote.finish();
        if let Some(failure) = &self.downloads.plan.lock().cache_failure {
            return Err(failure.clone());
        }
        let old = HashSet::<_>::from_iter(old);
        let parts = parts_of(&self.downloads.signed_header, &[Need::Required]).into_iter();
        self.downloads
            .context
            .cache
            .sync(parts.filter(|it| !old.contains(it)))
    }

    /// From now on a read waits out an outage, and is reported if it fails.
    pub fn start_serving(&self) {
        self.is_serving.store(true, Ordering::Relaxed);
        self.downloads
            .update(|plan| self.deferred.iter().for_each(|it| plan.read_ahead(*it)));
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        let tasks = self.downloads.tasks.lock().take();
        drop(tasks);
    }
}

#[async_trait]
impl BlockStore for Delivery {
    async fn fetch(&self, block: &Block) -> Result<Checked> {
        let (downloads, fetch) = (&self.downloads, || self.downloads.fetch(block));
        if self.is_serving.load(Ordering::Relaxed) {
            downloads
                .context
                .wait_out_outage(downloads.location(), fetch)
                .await
        } else {
            fetch().await
        }
    }

    fn is_here(&self, block: &Block) -> bool {
        let plan = self.downloads.plan.lock();
        matches!(
            plan.states.get(block.number()),
            Some(State::Held(_) | State::Cached)
        )
    }

    async fn is_at_hand(&self, block: &Block) -> bool {
        let verdict = |plan: &Plan| match plan.states.get(block.number()) {
            Some(State::Held(_) | State::Cached) => Some(true),
            _ => plan.is_idle().then_some(false),
        };
        self.downloads.wait_for(verdict).await
    }
}

impl Downloads {
    fn location(&self) -> &Url {
        self.signed_header.location()
    }

    fn blocks(&self) -> &[Block] {
        &self.signed_header.header().blocks
    }

    /// A block that is in memory or on disk is served on the calling thread.
    async fn fetch(self: &Arc<Self>, block: &Block) -> Result<Checked> {
        let (number, location) = (block.number(), self.location());
        if self.blocks().get(number) != Some(block) {
            return Err(unreachable(
                location,
                "was asked for a block of another release",
            ));
        }
        let mut is_lost = false;
        loop {
            let state = self.plan.lock().states[number].clone();
            if let State::Held(checked) = state {
                return Ok(checked);
            }
            // Even a missing block may be there by now, from another process.
            if let Some(checked) = self.context.cache.block(block, location) {
                if let state @ State::Missing = &mut self.plan.lock().states[number] {
                    *state = State::Cached;
                }
                return Ok(checked);
            }
            if self.context.options.offline {
                return Err(not_cached(location));
            }
            is_lost |= matches!(state, State::Cached);
            let arrival = self.update(|plan| {
                match plan.states[number] {
                    State::Cached if is_lost => plan.states[number] = State::Missing,
                    State::Cached | State::Held(_) => return None,
                    State::Missing | State::Coming(_) => {}
                }
                Some(plan.want(number))
            });
            if let Some(arrival) = arrival {
                return arrival.await.map_err(|_| interrupted(location))?;
            }
        }
    }

    /// Changes the plan, and makes the requests that are then due.
    fn update<T>(self: &Arc<Self>, change: impl FnOnce(&mut Plan) -> T) -> T {
        let mut plan = self.plan.lock();
        let result = change(&mut plan);
        while !self.context.options.offline
            && let Some(id) = plan.next_request()
        {
            let transfer = self.latest.lock().fork();
            self.spawn(self.clone().run_request(id, transfer));
        }
        self.changed.notify_waiters();
        result
    }

    async fn wait_for<T>(&self, ready: impl Fn(&Plan) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(value) = ready(&self.plan.lock()) {
                return value;
            }
            changed.await;
        }
    }

    fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        if let Some(tasks) = &mut *self.tasks.lock() {
            while tasks.try_join_next().is_some() {}
            tasks.spawn_on(task, &self.runtime);
        }
    }

    /// Gives a block to its readers now, and to the cache when the disk is ready.
    fn arrived(self: &Arc<Self>, id: RequestId, number: usize, checked: Checked) {
        let (downloads, kept) = (self.clone(), checked.clone());
        let store = move |context: &Context| {
            if downloads.plan.lock().cache_failure.is_some() {
                return Ok(());
            }
            let block = &downloads.blocks()[number];
            let stored = context.cache.store(block.digest(), kept.bytes());
            downloads.update(|plan| match &stored {
                Ok(()) => plan.cached(block),
                Err(error) => plan.cache_failure = Some(error.clone()),
            });
            stored
        };
        // Under the lock, so that whoever sees the block and then waits for the disk waits for it.
        self.update(|plan| {
            if plan.arrived(id, &checked)
                && let Err(error) = self.context.write_cache(store)
            {
                plan.cache_failure = Some(error);
            }
        });
    }
}
