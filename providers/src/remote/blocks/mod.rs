//! The blocks of one release of a remote vault: from memory, the cache or the server.

mod lane;
mod plan;

use std::sync::Arc;

use classvault::{Result, Url, async_trait};
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio::task::JoinSet;

use super::failure::{interrupted, not_cached, unreachable};
use super::transfer::Transfer;
use super::{Context, FetchMode, Remote};
use crate::vault::{Block, BlockStore, Checked, Release, SignedHeader};
use plan::{LaneId, Plan, State};

/// What a store shares with the tasks that download for it.
struct Downloads {
    context: Arc<Context>,
    signed_header: SignedHeader,
    runtime: Handle,
    plan: Mutex<Plan>,
    /// Signals every change of the plan.
    changed: Notify,
    /// None once the store is dropped.
    tasks: Mutex<Option<JoinSet<()>>>,
    /// The last request's cursor. The next ones start with what it has learnt of the servers.
    latest: Mutex<Transfer>,
}

/// A release whose blocks are on their way. Dropping it stops them.
pub struct Delivery(Arc<Downloads>);

impl Delivery {
    /// Starts on the network thread. `opening` stands at the first block, if it has a reply.
    pub fn start(
        context: &Arc<Context>,
        release: &Release,
        mut opening: Transfer,
        reachable: bool,
    ) -> Self {
        let (signed_header, options) = (release.signed_header().clone(), &context.options);
        let blocks = &signed_header.header().blocks;
        let is_cached = |block: &Block| match options.fetch {
            // This mode promises to need no network later, so damage must show now.
            FetchMode::First => context
                .cache
                .block(block, signed_header.location())
                .is_some(),
            _ => context.cache.has(block.digest(), block.size()),
        };
        let states = blocks.iter().map(|block| {
            if is_cached(block) {
                State::Cached
            } else {
                State::Missing
            }
        });
        let reads_ahead = match options.fetch {
            FetchMode::Background => signed_header.vault_size() <= options.cache_limit,
            FetchMode::Lazy => false,
            FetchMode::First => true,
        };
        let mut plan = Plan::new(
            blocks.iter().map(Block::range).collect(),
            states.collect(),
            release.startup_blocks().len(),
            reads_ahead,
        );
        plan.has_ranges = opening.has_ranges;
        plan.is_resting = !reachable;
        opening.self_checking = true;
        let first_lane = opening
            .is_connected()
            .then(|| plan.opening_lane())
            .flatten();
        let downloads = Arc::new(Downloads {
            context: context.clone(),
            signed_header,
            runtime: Handle::current(),
            plan: Mutex::new(plan),
            changed: Notify::new(),
            tasks: Mutex::new(Some(JoinSet::new())),
            latest: Mutex::new(opening.fork()),
        });
        if let Some(id) = first_lane {
            downloads.spawn(downloads.clone().run_lane(id, opening));
        }
        if !reachable {
            downloads.spawn(downloads.clone().rest());
        }
        downloads.update(|_| ());
        Self(downloads)
    }

    /// Waits until every block has arrived.
    pub async fn complete(&self) -> Result<()> {
        self.0.wait_for(|plan| plan.is_idle().then_some(())).await;
        for block in self.0.blocks() {
            if self.0.plan.lock().is_missing(block.number()) {
                self.0.fetch(block).await?;
            }
        }
        Ok(())
    }

    /// The store, which keeps the threads of `remote` alive.
    pub fn into_store(self, remote: Remote) -> Arc<dyn BlockStore> {
        Arc::new(RemoteStore {
            delivery: self,
            _remote: remote,
        })
    }
}

impl Drop for Delivery {
    fn drop(&mut self) {
        let tasks = self.0.tasks.lock().take();
        drop(tasks);
    }
}

struct RemoteStore {
    delivery: Delivery,
    _remote: Remote,
}

#[async_trait]
impl BlockStore for RemoteStore {
    async fn fetch(&self, block: &Block) -> Result<Checked> {
        self.delivery.0.fetch(block).await
    }

    async fn is_at_hand(&self, block: &Block) -> bool {
        let verdict = |plan: &Plan| match plan.states.get(block.number()) {
            Some(State::Held(_) | State::Cached) => Some(true),
            _ => plan.is_idle().then_some(false),
        };
        self.delivery.0.wait_for(verdict).await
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
            && let Some(id) = plan.next_lane()
        {
            let transfer = self.latest.lock().fork();
            self.spawn(self.clone().run_lane(id, transfer));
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
    fn arrived(self: &Arc<Self>, id: LaneId, number: usize, checked: Checked) {
        if !self.update(|plan| plan.arrived(id, &checked)) {
            return;
        }
        let downloads = self.clone();
        self.context.write_cache(move |context| {
            let block = &downloads.blocks()[number];
            let stored = context.cache.store(block.digest(), checked.bytes());
            downloads.update(|plan| {
                plan.cache_failed = stored.is_err();
                if stored.is_ok() {
                    plan.cached(block);
                }
            });
            stored
        });
    }
}
