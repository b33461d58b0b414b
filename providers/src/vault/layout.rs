//! Which entries share a chunk.

use foldhash::HashMap;

use super::OptionalChunks;
use super::chunk_cache::{Purpose, RESOURCE_BYTES};
use super::cipher::BoundarySecret;
use super::cuts::Cuts;
use super::index::Listing;

/// Below this, compression suffers and the header grows.
pub(super) const MIN_CHUNK: u64 = 64 << 10;
/// Above this, reading one class decodes too much else. Larger entries are cut at this size.
pub(super) const MAX_CHUNK: u64 = 256 << 10;
/// A large entry's first chunk, since many readers want only its header.
const HEAD: u64 = 8 << 10;
/// The least of a chunk of small resources, where readers cannot keep them all decoded.
const MIN_RESOURCE_CHUNK: u64 = 8 << 10;
/// Those chunks grow rather than fill the header.
const MOST_RESOURCE_CHUNKS: u64 = 16 << 10;

/// The positions of a member, and of an entry within it.
pub(super) type EntryId = (usize, usize);

/// A run of the content.
pub(super) enum Run {
    /// One chunk of whole entries.
    Chunk(Vec<EntryId>),
    /// One entry that fills several chunks, and the positions at which it is cut.
    Large(EntryId, Vec<u64>),
}

pub(super) struct Layout {
    pub(super) runs: Vec<Run>,
    pub(super) startup_chunks: usize,
    pub(super) optional_chunks: Vec<OptionalChunks>,
}

/// Places the entries of `profile` first, in its order, and then each member's others in theirs.
/// Members that some clients do without come last. Sets the listing's chunk ends and entry starts.
pub(super) fn lay_out(
    listing: &mut Listing,
    profile: &[String],
    boundaries: &BoundarySecret,
    cuts: Cuts,
) -> Layout {
    // Reversed, so that a path's first mention stands.
    let ranks: HashMap<&str, usize> = profile
        .iter()
        .map(String::as_str)
        .zip(0..profile.len())
        .rev()
        .collect();
    let (optional, common): (Vec<_>, Vec<_>) =
        (0..listing.members.len()).partition(|m| listing.members[*m].placement.is_optional());
    let mut startup = Vec::new();
    for &m in &common {
        let member = &listing.members[m];
        for (e, entry) in member.entries.iter().enumerate() {
            startup.extend(ranks.get(member.path(entry)).map(|rank| (*rank, (m, e))));
        }
    }
    startup.sort_unstable();

    let mut packer = Packer {
        listing,
        boundaries,
        cuts,
        runs: Vec::new(),
        open: Vec::new(),
        end: 0,
        min_resource_chunk: MIN_CHUNK,
        holds_class: false,
    };
    startup.into_iter().for_each(|(_, id)| packer.place(id));
    packer.close_chunk();
    let startup_chunks = packer.listing.chunk_ends.len();
    packer.min_resource_chunk = min_resource_chunk(packer.listing, &common);
    for m in common {
        packer.place_member(m, |path| !ranks.contains_key(path));
    }
    packer.min_resource_chunk = MIN_CHUNK;
    let optional_chunks = optional.into_iter().filter_map(|m| {
        let first = packer.listing.chunk_ends.len();
        packer.place_member(m, |_| true);
        let chunks = first..packer.listing.chunk_ends.len();
        let placement = &packer.listing.members[m].placement;
        (!chunks.is_empty()).then(|| OptionalChunks {
            chunks,
            platform: placement.platform.clone(),
            deferred: placement.is_deferred(),
        })
    });
    let optional_chunks = optional_chunks.collect();
    Layout {
        runs: packer.runs,
        startup_chunks,
        optional_chunks,
    }
}

/// If small resources outgrow a reader's cache, each read decodes a chunk, which should then be small.
fn min_resource_chunk(listing: &Listing, members: &[usize]) -> u64 {
    let sizes = members.iter().flat_map(|m| {
        let member = &listing.members[*m];
        let entries = member.entries.iter();
        let resources = entries.filter(|it| Purpose::of(member.path(it)) == Purpose::Resource);
        resources.map(|it| it.size).filter(|size| *size < MIN_CHUNK)
    });
    match sizes.sum::<u64>() {
        total if total <= RESOURCE_BYTES as u64 => MIN_CHUNK,
        total => (total / (2 * MOST_RESOURCE_CHUNKS))
            .next_power_of_two()
            .clamp(MIN_RESOURCE_CHUNK, MIN_CHUNK),
    }
}

struct Packer<'a> {
    listing: &'a mut Listing,
    boundaries: &'a BoundarySecret,
    cuts: Cuts,
    runs: Vec<Run>,
    open: Vec<EntryId>,
    end: u64,
    min_resource_chunk: u64,
    /// Whether the open chunk does.
    holds_class: bool,
}

impl Packer<'_> {
    fn place_member(&mut self, m: usize, is_unplaced: impl Fn(&str) -> bool) {
        for e in 0..self.listing.members[m].entries.len() {
            let member = &self.listing.members[m];
            if is_unplaced(member.path(&member.entries[e])) {
                self.place((m, e));
            }
        }
        // An upgraded JAR then changes no chunk of its neighbours.
        self.close_chunk();
    }

    fn place(&mut self, id @ (m, e): EntryId) {
        let size = self.listing.members[m].entries[e].size;
        if self.open_size() + size > MAX_CHUNK {
            self.close_chunk();
        }
        let start = self.end;
        self.listing.members[m].entries[e].start = start;
        self.end += size;
        if size > MAX_CHUNK {
            let even = (MAX_CHUNK..size).step_by(MAX_CHUNK as usize);
            let evenly = || [HEAD].into_iter().chain(even).collect();
            let cuts = self.cuts.remove(&id).unwrap_or_else(evenly);
            let ends = cuts.iter().chain([&size]).map(|cut| start + cut);
            self.listing.chunk_ends.extend(ends);
            self.runs.push(Run::Large(id, cuts));
        } else if size > 0 {
            self.open.push(id);
            let member = &self.listing.members[m];
            let path = member.path(&member.entries[e]);
            self.holds_class |= Purpose::of(path) == Purpose::Class;
            if self.is_boundary(path, size) {
                self.close_chunk();
            }
        }
    }

    /// Whether a chunk may end after this entry. That depends on the entry alone, so boundaries
    /// return to their old places soon after a change. Its chance is in proportion to its size.
    fn is_boundary(&self, path: &str, size: u64) -> bool {
        let min = match self.holds_class {
            true => MIN_CHUNK,
            false => self.min_resource_chunk,
        };
        let mean_excess = min * 3 / 2;
        self.open_size() >= min && u64::from(self.boundaries.hash(path)) % mean_excess < size
    }

    fn open_size(&self) -> u64 {
        self.end - self.listing.content_size()
    }

    fn close_chunk(&mut self) {
        self.holds_class = false;
        if !self.open.is_empty() {
            self.listing.chunk_ends.push(self.end);
            self.runs.push(Run::Chunk(std::mem::take(&mut self.open)));
        }
    }
}
