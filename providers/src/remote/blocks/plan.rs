//! Which blocks to ask for next. This is bookkeeping only, with no I/O.
//!
//! Each request is for a run of blocks. No block is in two requests and the link is kept busy,
//! so a start that needs everything takes no longer than downloading first.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

use classvault::limits::network::{MAX_BACKGROUND_REQUESTS, MAX_HELD_BYTES, MAX_URGENT_REQUESTS};
use classvault::{Error, Result};
use tokio::sync::oneshot;

use crate::vault::{Block, Checked};

/// A block this near the head of the first reply arrives about as soon as a new request's would:
/// it is two round trips of 40 ms at 50 Mbit/s.
const NEAR_BYTES: u64 = 512 << 10;

/// A background request is sized to take about this long: long enough to outweigh its round trip,
/// short enough to wait for.
const RUN_TIME: Range<Duration> = Duration::from_millis(200)..Duration::from_millis(500);
const RUN_BYTES: Range<u64> = 128 << 10..MAX_HELD_BYTES;

pub type RequestId = u64;

#[derive(Clone)]
pub enum State {
    Missing,
    Coming(RequestId),
    /// In memory, until the cache has it.
    Held(Checked),
    Cached,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Priority {
    /// The reply that brought the signed header.
    Opening,
    Urgent,
    Background,
}

/// A block's number, and where the server has it.
type Place = (usize, Range<u64>);

struct RangeRequest {
    priority: Priority,
    places: VecDeque<Place>,
    is_flowing: bool,
}

/// What a request does next.
pub enum Step {
    /// Read this block, in a request that ends at this offset.
    Read(Place, u64),
    Yield,
    Stop,
}

pub struct Plan {
    pub states: Vec<State>,
    /// Where the server has each block. It is empty for one that a new release has dropped.
    ranges: Vec<Range<u64>>,
    /// How many blocks, from the first, every start needs.
    startup: usize,
    waiters: HashMap<usize, Vec<oneshot::Sender<Result<Checked>>>>,
    /// Blocks that are needed now and may have no request yet.
    wanted: VecDeque<usize>,
    requests: HashMap<RequestId, RangeRequest>,
    next_id: RequestId,
    /// No block before this one is left for the background.
    swept: usize,
    run_bytes: u64,
    held_bytes: u64,
    /// Which blocks are downloaded though nobody has asked for them.
    reads_ahead: Vec<bool>,
    pub has_ranges: bool,
    /// Whether the first blocks hold what the application reads at start.
    pub has_profile: bool,
    /// Whether the background waits for a sign that the server is back.
    pub is_backing_off: bool,
    /// Why blocks are no longer written to the cache.
    pub cache_failure: Option<Error>,
    /// The outage that ended the last request.
    pub outage: Option<Error>,
    /// The size of the blocks that have arrived.
    pub arrived_bytes: u64,
}

impl Plan {
    pub fn new(
        ranges: Vec<Range<u64>>,
        states: Vec<State>,
        startup: usize,
        reads_ahead: Vec<bool>,
    ) -> Self {
        Self {
            states,
            ranges,
            startup,
            waiters: HashMap::new(),
            wanted: (0..startup).collect(),
            requests: HashMap::new(),
            next_id: 0,
            swept: 0,
            run_bytes: NEAR_BYTES,
            held_bytes: 0,
            reads_ahead,
            has_ranges: true,
            has_profile: false,
            is_backing_off: false,
            cache_failure: None,
            outage: None,
            arrived_bytes: 0,
        }
    }

    /// The request of a reply that has brought the signed header and stands at the first block.
    pub fn opening_request(&mut self) -> Option<RequestId> {
        let run = self.run_from(0, u64::MAX);
        self.add_request(Priority::Opening, run)
    }

    /// Lets the background download one more block.
    pub fn read_ahead(&mut self, number: usize) {
        self.reads_ahead[number] = true;
        self.swept = self.swept.min(number);
    }

    /// Whether a block that the background should download is not here yet.
    pub fn is_outstanding(&self, number: usize) -> bool {
        self.reads_ahead[number] && matches!(self.states[number], State::Missing | State::Coming(_))
    }

    /// Asks for a block that is neither held nor cached.
    pub fn want(&mut self, number: usize) -> oneshot::Receiver<Result<Checked>> {
        let (sender, receiver) = oneshot::channel();
        self.waiters.entry(number).or_default().push(sender);
        if let State::Coming(id) = self.states[number] {
            self.shorten_opening(id, number);
        }
        self.wanted.push_back(number);
        receiver
    }

    /// Ends the first reply before a block that is far ahead, which frees it for a request of its own.
    fn shorten_opening(&mut self, id: RequestId, number: usize) {
        if let Some(request) = self.requests.get_mut(&id)
            && request.priority == Priority::Opening
            && self.has_ranges
            && number >= self.startup
            && let Ok(at) = request
                .places
                .binary_search_by_key(&number, |(number, _)| *number)
            && request.places[at].1.start > request.places[0].1.end + NEAR_BYTES
        {
            let freed = request.places.split_off(at);
            self.release(freed);
        }
    }

    /// Plans one more request, if one is due.
    pub fn next_request(&mut self) -> Option<RequestId> {
        if !self.has_ranges && !self.requests.is_empty() {
            return None;
        }
        while self.count(|priority| priority == Priority::Urgent) < MAX_URGENT_REQUESTS
            && let Some(number) = self.wanted.pop_front()
        {
            if self.is_missing(number) {
                let run = self.run_from(number, 0);
                return self.add_request(Priority::Urgent, run);
            }
        }
        let is_starting = self
            .requests
            .values()
            .any(|request| self.is_at_startup(request));
        let is_busy =
            self.count(|priority| priority != Priority::Urgent) >= MAX_BACKGROUND_REQUESTS;
        if self.is_backing_off || self.is_full() || is_starting || is_busy {
            return None;
        }
        let all = self.states.len();
        self.swept = (self.swept..all)
            .find(|&number| self.reads_ahead[number] && self.is_available(number))
            .unwrap_or(all);
        let run = (self.swept < all).then(|| self.run_from(self.swept, self.run_bytes))?;
        self.add_request(Priority::Background, run)
    }

    /// The missing blocks that follow on from `first`: those needed now, or up to `ahead` bytes.
    fn run_from(&self, first: usize, ahead: u64) -> VecDeque<Place> {
        let place = |number: usize| (number, self.ranges[number].clone());
        if !self.has_ranges && !self.ranges[first].is_empty() {
            // Every request brings the whole file, so all of it is put to use.
            let available = (0..self.states.len()).filter(|&number| self.is_available(number));
            let mut run: Vec<_> = available.map(place).collect();
            run.sort_by_key(|(_, range)| range.start);
            return run.into();
        }
        let belongs = |&number: &usize| {
            let range = &self.ranges[number];
            self.is_missing(number)
                && (number == first
                    || (self.ranges[number - 1].end == range.start && !range.is_empty())
                        && (number < self.startup
                            || self.waiters.contains_key(&number)
                            || self.reads_ahead[number]
                                && range.end - self.ranges[first].start <= ahead))
        };
        (first..self.states.len())
            .take_while(belongs)
            .map(place)
            .collect()
    }

    fn add_request(&mut self, priority: Priority, places: VecDeque<Place>) -> Option<RequestId> {
        places.front()?;
        let id = self.next_id;
        self.next_id += 1;
        for (number, _) in &places {
            self.states[*number] = State::Coming(id);
        }
        let is_flowing = priority == Priority::Opening;
        self.requests.insert(
            id,
            RangeRequest {
                priority,
                places,
                is_flowing,
            },
        );
        Some(id)
    }

    /// A request that nobody waits for yields, but only to a reply that is using the link already.
    pub fn step(&self, id: RequestId) -> Step {
        let Some((first, last)) = self
            .requests
            .get(&id)
            .and_then(|request| request.places.front().zip(request.places.back()))
        else {
            return Step::Stop;
        };
        if !self.is_pressing(id) {
            if self.is_full() && self.cache_failure.is_some() {
                return Step::Stop;
            }
            // Without a profile, the next thing needed may be anywhere, and speed in total counts most.
            let is_in_the_way =
                |(&id, other): (_, &RangeRequest)| other.is_flowing && self.is_pressing(id);
            if self.is_full() || self.has_profile && self.requests.iter().any(is_in_the_way) {
                return Step::Yield;
            }
        }
        Step::Read(first.clone(), last.1.end)
    }

    pub fn flowing(&mut self, id: RequestId) {
        self.requests
            .entry(id)
            .and_modify(|request| request.is_flowing = true);
    }

    /// Hands a request's first block to whoever waits for it, and says whether it is now held.
    pub fn arrived(&mut self, id: RequestId, block: &Checked) -> bool {
        let Some((number, _)) = self
            .requests
            .get_mut(&id)
            .and_then(|request| request.places.pop_front())
        else {
            return false;
        };
        (self.is_backing_off, self.outage) = (false, None);
        self.arrived_bytes += block.bytes().len() as u64;
        self.answer(number, &Ok(block.clone()));
        if self.is_full() && self.cache_failure.is_some() {
            self.states[number] = State::Missing;
            return false;
        }
        self.held_bytes += block.bytes().len() as u64;
        self.states[number] = State::Held(block.clone());
        true
    }

    pub fn cached(&mut self, block: &Block) {
        self.held_bytes -= block.size();
        self.states[block.number()] = State::Cached;
    }

    pub fn answer(&mut self, number: usize, answer: &Result<Checked>) {
        for waiter in self.waiters.remove(&number).into_iter().flatten() {
            let _ = waiter.send(answer.clone());
        }
    }

    /// The blocks of a request that somebody waits for.
    pub fn awaited(&self, id: RequestId) -> impl Iterator<Item = usize> {
        let is_in_request = move |&number: &usize| matches!(self.states[number], State::Coming(request) if request == id);
        self.waiters.keys().copied().filter(is_in_request)
    }

    /// Ends a request that took this long. Blocks that it has not brought are planned again.
    pub fn end_request(&mut self, id: RequestId, took: Duration) {
        let Some(request) = self.requests.remove(&id) else {
            return;
        };
        if request.priority == Priority::Background && took < RUN_TIME.start {
            self.run_bytes = RUN_BYTES.end.min(self.run_bytes * 2);
        } else if request.priority == Priority::Background && took > RUN_TIME.end {
            self.run_bytes = RUN_BYTES.start.max(self.run_bytes / 2);
        }
        self.release(request.places);
    }

    fn release(&mut self, places: VecDeque<Place>) {
        for (number, _) in places {
            self.states[number] = State::Missing;
            self.swept = self.swept.min(number);
            if self.waiters.contains_key(&number) {
                self.wanted.push_back(number);
            }
        }
    }

    /// Finds this release's `blocks` among those of the release that the server has now.
    pub fn relocate(&mut self, blocks: &[Block], served: &[Block]) {
        let served: HashMap<_, _> = served
            .iter()
            .map(|block| (block.digest(), block.range()))
            .collect();
        // The server's word is taken for where a block is, never for how large.
        let find = |block: &Block| {
            served
                .get(block.digest())
                .filter(|at| at.end - at.start == block.size())
                .cloned()
        };
        self.ranges = blocks
            .iter()
            .map(|block| find(block).unwrap_or_default())
            .collect();
        self.swept = 0;
    }

    /// Whether nothing more will arrive unless it is asked for.
    pub fn is_idle(&self) -> bool {
        self.requests.is_empty() && (self.cache_failure.is_some() || !self.is_full())
    }

    pub fn is_missing(&self, number: usize) -> bool {
        matches!(self.states[number], State::Missing)
    }

    fn is_available(&self, number: usize) -> bool {
        self.is_missing(number) && !self.ranges[number].is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.held_bytes >= MAX_HELD_BYTES
    }

    fn is_at_startup(&self, request: &RangeRequest) -> bool {
        request
            .places
            .front()
            .is_some_and(|(number, _)| *number < self.startup)
    }

    fn is_pressing(&self, id: RequestId) -> bool {
        self.is_at_startup(&self.requests[&id]) || self.awaited(id).next().is_some()
    }

    fn count(&self, counts: impl Fn(Priority) -> bool) -> usize {
        self.requests
            .values()
            .filter(|request| counts(request.priority))
            .count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_background_yields_while_a_needed_block_is_flowing() {
        let ranges = (0..100)
            .map(|n| n * NEAR_BYTES..(n + 1) * NEAR_BYTES)
            .collect();
        let mut states = vec![State::Missing; 100];
        states[..2].fill(State::Cached);
        let mut plan = Plan::new(ranges, states, 2, vec![true; 100]);
        plan.has_profile = true;
        let background: Vec<_> = std::iter::from_fn(|| plan.next_request()).collect();
        assert_eq!(background.len(), MAX_BACKGROUND_REQUESTS);

        let _arrival = plan.want(90);
        let urgent = plan.next_request().unwrap();
        assert!(matches!(plan.step(urgent), Step::Read((90, _), _)));
        assert!(matches!(plan.step(background[0]), Step::Read((2, _), _)));
        plan.flowing(urgent);
        assert!(matches!(plan.step(background[0]), Step::Yield));
    }
}
