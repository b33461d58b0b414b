//! Which blocks to ask for next. This is bookkeeping only, with no I/O.
//!
//! A *lane* is one request for a run of blocks. No block is in two lanes and the link is kept busy,
//! so a start that needs everything takes no longer than downloading first.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

use classvault::Result;
use classvault::limits::network::{MAX_BACKGROUND_REQUESTS, MAX_HELD_BYTES, MAX_URGENT_REQUESTS};
use tokio::sync::oneshot;

use crate::vault::{Block, Checked};

/// A block this near the head of the first reply arrives about as soon as a new request's would:
/// it is two round trips of 40 ms at 50 Mbit/s.
const NEAR_BYTES: u64 = 512 << 10;

/// A background request is sized to take about this long: long enough to outweigh its round trip,
/// short enough to wait for.
const RUN_TIME: Range<Duration> = Duration::from_millis(200)..Duration::from_millis(500);
const RUN_BYTES: Range<u64> = 128 << 10..MAX_HELD_BYTES;

pub type LaneId = u64;

#[derive(Clone)]
pub enum State {
    Missing,
    Coming(LaneId),
    /// In memory, until the cache has it.
    Held(Checked),
    Cached,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// The reply that brought the signed header.
    Opening,
    Urgent,
    Background,
}

/// A block's number, and where the server has it.
type Place = (usize, Range<u64>);

struct Lane {
    purpose: Purpose,
    places: VecDeque<Place>,
    is_flowing: bool,
}

/// What a lane does next.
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
    /// Blocks that are needed now and may have no lane yet.
    wanted: VecDeque<usize>,
    lanes: HashMap<LaneId, Lane>,
    next_lane: LaneId,
    /// No block before this one is left for the background.
    swept: usize,
    run_bytes: u64,
    held_bytes: u64,
    /// Whether blocks that nobody has asked for are downloaded.
    reads_ahead: bool,
    pub has_ranges: bool,
    /// Whether the background waits for a sign that the server is back.
    pub is_resting: bool,
    pub cache_failed: bool,
}

impl Plan {
    pub fn new(
        ranges: Vec<Range<u64>>,
        states: Vec<State>,
        startup: usize,
        reads_ahead: bool,
    ) -> Self {
        Self {
            states,
            ranges,
            startup,
            waiters: HashMap::new(),
            wanted: (0..startup).collect(),
            lanes: HashMap::new(),
            next_lane: 0,
            swept: 0,
            run_bytes: NEAR_BYTES,
            held_bytes: 0,
            reads_ahead,
            has_ranges: true,
            is_resting: false,
            cache_failed: false,
        }
    }

    /// The lane of a reply that has brought the signed header and stands at the first block.
    pub fn opening_lane(&mut self) -> Option<LaneId> {
        let run = self.run_from(0, if self.reads_ahead { u64::MAX } else { 0 });
        self.add_lane(Purpose::Opening, run)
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
    fn shorten_opening(&mut self, id: LaneId, number: usize) {
        if let Some(lane) = self.lanes.get_mut(&id)
            && lane.purpose == Purpose::Opening
            && self.has_ranges
            && number >= self.startup
            && let Ok(at) = lane
                .places
                .binary_search_by_key(&number, |(number, _)| *number)
            && lane.places[at].1.start > lane.places[0].1.end + NEAR_BYTES
        {
            let freed = lane.places.split_off(at);
            self.release(freed);
        }
    }

    /// Plans one more request, if one is due.
    pub fn next_lane(&mut self) -> Option<LaneId> {
        if !self.has_ranges && !self.lanes.is_empty() {
            return None;
        }
        while self.count(|purpose| purpose == Purpose::Urgent) < MAX_URGENT_REQUESTS
            && let Some(number) = self.wanted.pop_front()
        {
            if self.is_missing(number) {
                let run = self.run_from(number, 0);
                return self.add_lane(Purpose::Urgent, run);
            }
        }
        let is_starting = self.lanes.values().any(|lane| self.is_at_startup(lane));
        let is_busy = self.count(|purpose| purpose != Purpose::Urgent) >= MAX_BACKGROUND_REQUESTS;
        if !self.reads_ahead || self.is_resting || self.is_full() || is_starting || is_busy {
            return None;
        }
        let all = self.states.len();
        self.swept = (self.swept..all)
            .find(|&number| self.is_available(number))
            .unwrap_or(all);
        let run = (self.swept < all).then(|| self.run_from(self.swept, self.run_bytes))?;
        self.add_lane(Purpose::Background, run)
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
                            || range.end - self.ranges[first].start <= ahead))
        };
        (first..self.states.len())
            .take_while(belongs)
            .map(place)
            .collect()
    }

    fn add_lane(&mut self, purpose: Purpose, places: VecDeque<Place>) -> Option<LaneId> {
        places.front()?;
        let id = self.next_lane;
        self.next_lane += 1;
        for (number, _) in &places {
            self.states[*number] = State::Coming(id);
        }
        let is_flowing = purpose == Purpose::Opening;
        self.lanes.insert(
            id,
            Lane {
                purpose,
                places,
                is_flowing,
            },
        );
        Some(id)
    }

    /// A lane that nobody waits for yields, but only to a reply that is using the link already.
    pub fn step(&self, id: LaneId) -> Step {
        let Some((first, last)) = self
            .lanes
            .get(&id)
            .and_then(|lane| lane.places.front().zip(lane.places.back()))
        else {
            return Step::Stop;
        };
        if !self.is_pressing(id) {
            if self.is_full() && self.cache_failed {
                return Step::Stop;
            }
            // Without a profile, the next thing needed may be anywhere, and speed in total counts most.
            let has_profile = self.startup > 1;
            let is_in_the_way = |(&id, other): (_, &Lane)| other.is_flowing && self.is_pressing(id);
            if self.is_full() || has_profile && self.lanes.iter().any(is_in_the_way) {
                return Step::Yield;
            }
        }
        Step::Read(first.clone(), last.1.end)
    }

    pub fn flowing(&mut self, id: LaneId) {
        self.lanes
            .entry(id)
            .and_modify(|lane| lane.is_flowing = true);
    }

    /// Hands a lane's first block to whoever waits for it, and says whether it is now held.
    pub fn arrived(&mut self, id: LaneId, block: &Checked) -> bool {
        let Some((number, _)) = self
            .lanes
            .get_mut(&id)
            .and_then(|lane| lane.places.pop_front())
        else {
            return false;
        };
        self.is_resting = false;
        self.answer(number, &Ok(block.clone()));
        if self.is_full() && self.cache_failed {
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

    /// The blocks of a lane that somebody waits for.
    pub fn awaited(&self, id: LaneId) -> impl Iterator<Item = usize> {
        let is_in_lane =
            move |&number: &usize| matches!(self.states[number], State::Coming(lane) if lane == id);
        self.waiters.keys().copied().filter(is_in_lane)
    }

    /// Ends a lane that took this long. Blocks that it has not brought are planned again.
    pub fn end_lane(&mut self, id: LaneId, took: Duration) {
        let Some(lane) = self.lanes.remove(&id) else {
            return;
        };
        if lane.purpose == Purpose::Background && took < RUN_TIME.start {
            self.run_bytes = RUN_BYTES.end.min(self.run_bytes * 2);
        } else if lane.purpose == Purpose::Background && took > RUN_TIME.end {
            self.run_bytes = RUN_BYTES.start.max(self.run_bytes / 2);
        }
        self.release(lane.places);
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

    pub fn range(&self, number: usize) -> &Range<u64> {
        &self.ranges[number]
    }

    /// Whether nothing more will arrive unless it is asked for.
    pub fn is_idle(&self) -> bool {
        self.lanes.is_empty() && (self.cache_failed || !self.is_full())
    }

    pub fn is_missing(&self, number: usize) -> bool {
        matches!(self.states[number], State::Missing)
    }

    fn is_available(&self, number: usize) -> bool {
        self.is_missing(number) && !self.ranges[number].is_empty()
    }

    fn is_full(&self) -> bool {
        self.held_bytes >= MAX_HELD_BYTES
    }

    fn is_at_startup(&self, lane: &Lane) -> bool {
        lane.places
            .front()
            .is_some_and(|(number, _)| *number < self.startup)
    }

    fn is_pressing(&self, id: LaneId) -> bool {
        self.is_at_startup(&self.lanes[&id]) || self.awaited(id).next().is_some()
    }

    fn count(&self, counts: impl Fn(Purpose) -> bool) -> usize {
        self.lanes
            .values()
            .filter(|lane| counts(lane.purpose))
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
        let mut plan = Plan::new(ranges, states, 2, true);
        let background: Vec<_> = std::iter::from_fn(|| plan.next_lane()).collect();
        assert_eq!(background.len(), MAX_BACKGROUND_REQUESTS);

        let _arrival = plan.want(90);
        let urgent = plan.next_lane().unwrap();
        assert!(matches!(plan.step(urgent), Step::Read((90, _), _)));
        assert!(matches!(plan.step(background[0]), Step::Read((2, _), _)));
        plan.flowing(urgent);
        assert!(matches!(plan.step(background[0]), Step::Yield));
    }
}
