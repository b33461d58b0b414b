//! Where entry tables and a runtime's large files are cut into chunks. An update moves everything
//! in them a little, so the cuts follow the content and not the position.

use classvault::Result;
use fastcdc::v2020::{FastCDC, Normalization};
use foldhash::HashMap;
use futures_util::TryStreamExt;

use super::cipher::BoundarySecret;
use super::index::Listing;
use super::layout::{EntryId, MAX_CHUNK, MIN_CHUNK};
use super::{Role, VaultMember};

const MEAN_CHUNK: usize = 128 << 10;

/// For each entry that is cut by its content, the positions of the cuts within it.
pub(super) type Cuts = HashMap<EntryId, Vec<u64>>;

pub(super) fn cutter<'a>(bytes: &'a [u8], boundaries: &BoundarySecret) -> FastCDC<'a> {
    let (min, max) = (MIN_CHUNK as usize, MAX_CHUNK as usize);
    let seed = boundaries.hash("").into();
    FastCDC::with_level_and_seed(bytes, min, MEAN_CHUNK, max, Normalization::Level1, seed)
}

pub(super) async fn find_cuts(
    members: &[&VaultMember],
    listing: &Listing,
    boundaries: &BoundarySecret,
) -> Result<Cuts> {
    let mut all = Cuts::default();
    let listed = listing.members.iter().enumerate();
    for (m, member) in listed.filter(|(_, it)| it.placement.role == Role::Runtime) {
        let entries = member.entries.iter().enumerate();
        for (e, entry) in entries.filter(|(_, it)| it.size > MAX_CHUNK) {
            let Some(mut pieces) = members[m].root.source.stream(member.path(entry)).await? else {
                continue;
            };
            let (mut window, mut position, mut cuts) = (Vec::new(), 0, Vec::new());
            while let Some(piece) = pieces.try_next().await? {
                window.extend_from_slice(&piece);
                let cutter = cutter(&window, boundaries);
                let mut start = 0;
                while window.len() - start > MAX_CHUNK as usize {
                    (_, start) = cutter.cut(start, window.len() - start);
                    cuts.push(position + start as u64);
                }
                window.drain(..start);
                position += start as u64;
            }
            // If its size has changed since it was listed, reading it again will say so.
            if position + window.len() as u64 == entry.size {
                all.insert((m, e), cuts);
            }
        }
    }
    Ok(all)
}
