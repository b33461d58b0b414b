//! Listing the members that go into a vault.

use classvault::Result;
use classvault::limits::vault::{
    MAX_CHUNKS, MAX_ENTRIES, MAX_INDEX_BYTES, MAX_MEMBERS, MAX_NAME_BYTES,
};
use foldhash::HashMap;
use pollster::block_on;

use super::chunk_writer::compress;
use super::header::{Format, is_reserved};
use super::index::{ListedMember, Listing};
use super::layout::MAX_CHUNK;
use super::tables::{ListingBytes, MIN_ENTRIES_FOR_TABLE_CHUNKS};
use super::{VaultMember, VaultWriter, wire};

impl VaultWriter<'_> {
    pub(super) fn list(&self, members: &[&VaultMember]) -> Result<Listing> {
        let mut taken = HashMap::default();
        let members = members.iter().map(
            |VaultMember {
                 root,
                 placement,
                 executables,
             }| {
                let manifest = block_on(root.source.manifest())?
                    .map(|manifest| manifest.without_file_sections());
                let mut member = ListedMember::new(
                    member_name(&root.name, &mut taken),
                    manifest.unwrap_or_default().into(),
                    placement.clone(),
                );
                for entry in block_on(root.source.entries())? {
                    member.push(
                        &entry.path,
                        entry.size,
                        entry.modified,
                        executables.contains(&entry.path),
                    );
                }
                Ok(member)
            },
        );
        Ok(Listing {
            main_class: self.main_class.clone(),
            chunk_ends: Vec::new(),
            launch: self.launch.clone(),
            extensions: self.index_extensions.clone(),
            members: members.collect::<Result<_>>()?,
        })
    }
}

/// Refuses what cannot fit before it is laid out, and gives the number of entries.
pub(super) fn check_size(listing: &Listing) -> wire::Parsed<usize> {
    wire::at_most(listing.members.len(), MAX_MEMBERS, "members")?;
    listing
        .members
        .iter()
        .try_for_each(ListedMember::check_depth)?;
    let entries = || listing.members.iter().flat_map(|member| &member.entries);
    let size = entries().fold(0_u64, |sum, entry| sum.saturating_add(entry.size));
    wire::at_most(size.div_ceil(MAX_CHUNK) as usize, MAX_CHUNKS, "chunks")?;
    wire::at_most(entries().count(), MAX_ENTRIES, "entries")
}

/// The part of the index that follows the chunk keys, and the entry tables if it leaves them out.
pub(super) fn listing_part(listing: &Listing, entries: usize) -> wire::Parsed<(Vec<u8>, Vec<u8>)> {
    let plain = listing.encode(entries >= MIN_ENTRIES_FOR_TABLE_CHUNKS);
    let size = plain.listing.len() + plain.tables.as_ref().map_or(0, Vec::len);
    wire::at_most(size, MAX_INDEX_BYTES, "bytes of index")?;
    // What no reader would accept is never published.
    let written = ListingBytes {
        listing: &plain.listing[..],
        tables: plain.tables.as_deref(),
    };
    Listing::parse(written, Format::Two, listing.chunk_ends.len())?;
    let mut part = Vec::new();
    wire::put_count(&mut part, plain.listing.len());
    part.append(&mut compress(&plain.listing));
    Ok((part, plain.tables.unwrap_or_default()))
}

/// A plain name ending in `.jar` that differs from those taken even where letter case does not count.
/// Each taken name has the number of its last copy, since a build may name all its inputs alike.
fn member_name(wanted: &str, taken: &mut HashMap<String, usize>) -> String {
    let stem = wanted
        .strip_suffix(".jar")
        .unwrap_or(wanted)
        .replace(is_reserved, "_");
    let stem = &stem[..stem.floor_char_boundary(MAX_NAME_BYTES - "-10000.jar".len())];
    let mut name = format!("{stem}.jar");
    let first = name.to_lowercase();
    let mut copy = taken.get(&first).copied().unwrap_or(1);
    while taken.contains_key(&name.to_lowercase()) {
        copy += 1;
        name = format!("{stem}-{copy}.jar");
    }
    taken.extend([(name.to_lowercase(), 1), (first, copy)]);
    name
}
