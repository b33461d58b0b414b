//! A JAR's entries by name, with no allocation per entry.

use std::hash::BuildHasher;
use std::ops::Range;

use classvault::{MANIFEST_PATH, Modified};
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use jiff::Timestamp;
use jiff::civil::DateTime;
use rawzip::time::ZipDateTimeKind;
use rawzip::{CompressionMethod, ZipFileHeaderRecord};

/// The fixed part of a central directory record.
const RECORD_BYTES: usize = 46;

/// What the central directory says of one entry.
#[derive(Clone)]
pub(super) struct Record {
    name: Range<u32>,
    /// A later entry has the same name. As in the JDK, that one counts.
    shadowed: bool,
    time: ZipDateTimeKind,
    pub header_offset: u64,
    pub compressed_size: u64,
    pub size: u64,
    pub crc: u32,
    pub method: CompressionMethod,
    pub encrypted: bool,
    pub executable: bool,
}

impl Record {
    pub fn name_length(&self) -> u64 {
        self.name.len() as u64
    }

    pub fn modified(&self) -> Option<Modified> {
        match &self.time {
            ZipDateTimeKind::Utc(at) => Timestamp::new(at.to_unix(), at.nanosecond() as i32)
                .ok()
                .map(Modified::At),
            ZipDateTimeKind::Local(at) => {
                let [month, day, hour, minute, second] =
                    [at.month(), at.day(), at.hour(), at.minute(), at.second()].map(|n| n as i8);
                DateTime::new(at.year() as i16, month, day, hour, minute, second, 0)
                    .ok()
                    .map(Modified::Local)
            }
        }
    }

    fn name<'a>(&self, names: &'a str) -> &'a str {
        &names[self.name.start as usize..self.name.end as usize]
    }
}

pub(super) struct Index {
    names: String,
    records: Vec<Record>,
    by_name: HashTable<u32>,
    hasher: RandomState,
    manifest: Option<u32>,
}

impl Index {
    /// An empty index for a central directory of `length` bytes that claims `count` entries.
    pub fn with_room(count: u64, length: usize) -> Self {
        let count = count.min((length / RECORD_BYTES) as u64) as usize;
        Self {
            names: String::with_capacity(length - count * RECORD_BYTES),
            records: Vec::with_capacity(count),
            by_name: HashTable::with_capacity(count),
            hasher: RandomState::default(),
            manifest: None,
        }
    }

    pub fn push(&mut self, header: &ZipFileHeaderRecord<'_>) -> Result<(), String> {
        // A JAR's names are UTF-8 whatever its flags say.
        let path = header.file_path();
        let name = str::from_utf8(path.as_bytes()).map_err(|_| {
            let name = String::from_utf8_lossy(path.as_bytes());
            format!("the name of its entry {name} is not UTF-8")
        })?;
        let position = self.records.len() as u32;
        let start = self.names.len() as u32;
        self.names.push_str(name);
        self.records.push(Record {
            name: start..self.names.len() as u32,
            shadowed: false,
            time: header.last_modified(),
            header_offset: header.local_header_offset(),
            compressed_size: header.compressed_size_hint(),
            size: header.uncompressed_size_hint(),
            crc: header.crc32(),
            method: header.compression_method(),
            encrypted: header.flags().is_encrypted(),
            executable: !name.ends_with('/') && header.mode().permissions() & 0o100 != 0,
        });
        if name.eq_ignore_ascii_case(MANIFEST_PATH) {
            self.manifest = Some(position);
        }
        let name_at = |at: &u32| self.records[*at as usize].name(&self.names);
        match self.by_name.entry(
            self.hasher.hash_one(name),
            |at| name_at(at) == name,
            |at| self.hasher.hash_one(name_at(at)),
        ) {
            Entry::Occupied(mut slot) => {
                let earlier = std::mem::replace(slot.get_mut(), position);
                self.records[earlier as usize].shadowed = true;
            }
            Entry::Vacant(slot) => drop(slot.insert(position)),
        }
        Ok(())
    }

    pub fn get(&self, path: &str) -> Option<&Record> {
        let at = self.by_name.find(self.hasher.hash_one(path), |at| {
            self.records[*at as usize].name(&self.names) == path
        })?;
        Some(&self.records[*at as usize])
    }

    /// The entries that count, in the archive's order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Record)> {
        let counting = self.records.iter().filter(|record| !record.shadowed);
        counting.map(|record| (record.name(&self.names), record))
    }

    /// The manifest's path: that of the last entry with its name in any letter case.
    pub fn manifest(&self) -> Option<&str> {
        Some(self.records[self.manifest? as usize].name(&self.names))
    }

    /// The paths of the entries that a later one hides.
    pub fn duplicates(&self) -> impl Iterator<Item = &str> {
        let shadowed = self.records.iter().filter(|record| record.shadowed);
        shadowed.map(|record| record.name(&self.names))
    }
}
