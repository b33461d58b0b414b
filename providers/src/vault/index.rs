//! The listing in the sealed index: members, their entries, and where each entry's bytes lie.

use std::ops::Range;

use bytes::{Buf, BufMut};
use classvault::limits::jar::MAX_ENTRY_DEPTH;
use classvault::limits::vault::{MAX_CHUNK_BYTES, MAX_ENTRIES, MAX_MEMBERS};
use classvault::{Bytes, Modified};
use foldhash::HashSet;
use jiff::Timestamp;
use jiff::tz::Offset;

use super::header::{Format, is_plain_name};
use super::placement::is_relative_path;
use super::tables::ListingBytes;
use super::wire::{self, Malformed, Parsed};
use super::{Extension, Launch, Placement};
use crate::directory::excess_depth;

const NO_TIME: u8 = 0;
const INSTANT: u8 = 1;
const LOCAL_TIME: u8 = 2;
/// The bit of an entry's flags.
const EXECUTABLE: u8 = 1;

/// The content is all chunks' plaintext, joined. An entry is a range of it.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Listing {
    pub(super) main_class: Option<String>,
    /// Where each chunk ends in the content.
    pub(super) chunk_ends: Vec<u64>,
    pub(super) members: Vec<ListedMember>,
    pub(super) launch: Launch,
    /// Those that this reader does not know.
    pub(super) extensions: Vec<Extension>,
}

#[derive(Debug, Default, PartialEq)]
pub(super) struct ListedMember {
    pub(super) name: String,
    /// The manifest without its sections for single files; empty if none applies.
    pub(super) manifest: Bytes,
    /// All paths in one string, since an allocation for each would slow every start.
    paths: String,
    pub(super) entries: Vec<ListedEntry>,
    pub(super) placement: Placement,
}

#[derive(Debug, PartialEq)]
pub(super) struct ListedEntry {
    path: Range<u32>,
    pub(super) start: u64,
    pub(super) size: u64,
    time: (u8, i64),
    pub(super) executable: bool,
}

impl Listing {
    /// The part of the content that a chunk holds.
    pub(super) fn chunk_range(&self, chunk: usize) -> Range<u64> {
        chunk
            .checked_sub(1)
            .map_or(0, |previous| self.chunk_ends[previous])..self.chunk_ends[chunk]
    }

    pub(super) fn content_size(&self) -> u64 {
        self.chunk_ends.last().copied().unwrap_or(0)
    }

    pub(super) fn parse(
        mut bytes: ListingBytes<&[u8]>,
        format: Format,
        chunks: usize,
    ) -> Parsed<Self> {
        let input = &mut bytes.listing;
        let main_class = Some(wire::text(input)?.to_owned()).filter(|name| !name.is_empty());
        let mut end = 0;
        let chunk_ends = (0..chunks)
            .map(|_| {
                let size = wire::count(input, MAX_CHUNK_BYTES, "bytes in a chunk")?;
                wire::ensure(size > 0, "a chunk is empty")?;
                end += size as u64;
                Ok(end)
            })
            .collect::<Parsed<_>>()?;
        let (mut members, mut entries) = (Vec::new(), 0);
        for _ in 0..wire::count(input, MAX_MEMBERS, "members")? {
            members.push(ListedMember::parse(&mut bytes, format, end, &mut entries)?);
        }
        let input = &mut bytes.listing;
        let mut extensions = match format {
            Format::One => Vec::new(),
            Format::Two => Extension::parse_all(input)?,
        };
        wire::ensure(
            input.is_empty() && bytes.table().is_empty(),
            "bytes follow the index's last field",
        )?;
        let names: HashSet<_> = members.iter().map(|member| &member.name).collect();
        wire::ensure(names.len() == members.len(), "two members have one name")?;
        Ok(Self {
            main_class,
            chunk_ends,
            members,
            launch: Launch::take_from(&mut extensions)?,
            extensions,
        })
    }

    pub(super) fn encode(&self, has_table_chunks: bool) -> ListingBytes<Vec<u8>> {
        let mut output = Vec::new();
        wire::put_bytes(&mut output, self.main_class.as_deref().unwrap_or_default());
        for chunk in (0..self.chunk_ends.len()).map(|chunk| self.chunk_range(chunk)) {
            wire::put_count(&mut output, (chunk.end - chunk.start) as usize);
        }
        wire::put_count(&mut output, self.members.len());
        let mut bytes = ListingBytes {
            listing: output,
            tables: has_table_chunks.then(Vec::new),
        };
        for member in &self.members {
            member.write(&mut bytes);
        }
        let mut extensions = self.extensions.clone();
        extensions.extend(self.launch.to_extension());
        Extension::write_all(&extensions, &mut bytes.listing);
        bytes
    }
}

impl ListedMember {
    pub(super) fn new(name: String, manifest: Bytes, placement: Placement) -> Self {
        Self {
            name,
            placement,
            manifest,
            ..Self::default()
        }
    }

    /// Adds an entry, whose place in the content is settled later.
    pub(super) fn push(
        &mut self,
        path: &str,
        size: u64,
        modified: Option<Modified>,
        executable: bool,
    ) {
        let start = self.paths.len() as u32;
        self.paths.push_str(path);
        let time = match modified {
            None => None,
            Some(Modified::At(instant)) => Some((INSTANT, instant)),
            Some(Modified::Local(time)) => Offset::UTC
                .to_timestamp(time)
                .ok()
                .map(|time| (LOCAL_TIME, time)),
        };
        self.entries.push(ListedEntry {
            path: start..self.paths.len() as u32,
            start: 0,
            executable,
            size,
            time: time.map_or((NO_TIME, 0), |(kind, time)| (kind, time.as_millisecond())),
        });
    }

    pub(super) fn path(&self, entry: &ListedEntry) -> &str {
        &self.paths[entry.path.start as usize..entry.path.end as usize]
    }

    fn parse(
        input: &mut ListingBytes<&[u8]>,
        format: Format,
        content_size: u64,
        entries_so_far: &mut usize,
    ) -> Parsed<Self> {
        let name = wire::text(&mut input.listing)?.to_owned();
        wire::ensure(is_plain_name(&name), "a member's name is not a plain name")?;
        let manifest = Bytes::copy_from_slice(wire::bytes(input.table())?);
        let paths = wire::text(input.table())?.to_owned();
        let count = wire::count(input.table(), MAX_ENTRIES, "entries")?;
        *entries_so_far = wire::at_most(*entries_so_far + count, MAX_ENTRIES, "entries")?;
        let mut lengths = wire::take(input.table(), count * 4)?;
        let mut sizes = wire::take(input.table(), count * 8)?;
        let mut gaps = wire::take(&mut input.listing, count * 8)?;
        let mut column = |width: usize| wire::take(input.table(), count * width);
        let (mut time_kinds, mut times) = (column(1)?, column(8)?);
        let (flags, placement) = match format {
            Format::One => Default::default(),
            Format::Two => (column(1)?, Placement::parse(&mut input.listing)?),
        };

        let mut entries = Vec::with_capacity(count);
        let (mut path_end, mut end) = (0_u32, 0_u64);
        for position in 0..count {
            let path = path_end..path_end.saturating_add(lengths.try_get_u32()?);
            wire::ensure(
                paths.is_char_boundary(path.end as usize),
                "a path runs past its text",
            )?;
            let (start, size) = (end.wrapping_add(gaps.try_get_u64()?), sizes.try_get_u64()?);
            let within = start.checked_add(size).filter(|end| *end <= content_size);
            (path_end, end) = (
                path.end,
                within.ok_or(Malformed::Invalid("an entry lies outside the chunks"))?,
            );
            let time = (time_kinds.try_get_u8()?, times.try_get_i64()?);
            wire::ensure(
                matches!(time, (NO_TIME, 0) | (INSTANT | LOCAL_TIME, _)),
                "a time is of an unknown kind",
            )?;
            entries.push(ListedEntry {
                path,
                start,
                size,
                time,
                executable: flags
                    .get(position)
                    .is_some_and(|bits| bits & EXECUTABLE != 0),
            });
        }
        wire::ensure(
            path_end as usize == paths.len(),
            "text follows the last path",
        )?;
        let member = Self {
            name,
            manifest,
            paths,
            entries,
            placement,
        };
        if member.placement.role.holds_files() {
            let is_safe = member
                .entries
                .iter()
                .all(|it| is_relative_path(member.path(it)));
            wire::ensure(is_safe, "a file's path is not a plain relative path")?;
        }
        member.check_depth().map(|()| member)
    }

    pub(super) fn check_depth(&self) -> Parsed<()> {
        let excess = self
            .entries
            .iter()
            .find_map(|it| excess_depth(self.path(it)));
        wire::at_most(
            excess.unwrap_or(0),
            MAX_ENTRY_DEPTH,
            "directories above an entry",
        )
        .map(drop)
    }

    /// Writes each field as a column, because like values side by side compress far better.
    fn write(&self, bytes: &mut ListingBytes<Vec<u8>>) {
        wire::put_bytes(&mut bytes.listing, &self.name);
        let output = bytes.table();
        wire::put_bytes(output, &self.manifest);
        wire::put_bytes(output, &self.paths);
        wire::put_count(output, self.entries.len());
        let entries = || self.entries.iter();
        entries().for_each(|entry| wire::put_count(output, entry.path.len()));
        entries().for_each(|entry| output.put_u64(entry.size));
        entries().fold(0, |end, entry| {
            bytes.listing.put_u64(entry.start.wrapping_sub(end));
            entry.range().end
        });
        let output = bytes.table();
        entries().for_each(|entry| output.put_u8(entry.time.0));
        entries().for_each(|entry| output.put_i64(entry.time.1));
        entries().for_each(|entry| output.put_u8(EXECUTABLE * u8::from(entry.executable)));
        self.placement.write(&mut bytes.listing);
    }
}

impl ListedEntry {
    pub(super) fn range(&self) -> Range<u64> {
        self.start..self.start + self.size
    }

    pub(super) fn modified(&self) -> Option<Modified> {
        let time = Timestamp::from_millisecond(self.time.1).ok()?;
        match self.time.0 {
            INSTANT => Some(Modified::At(time)),
            LOCAL_TIME => Some(Modified::Local(Offset::UTC.to_datetime(time))),
            _ => None,
        }
    }
}
