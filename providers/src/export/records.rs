//! The records of a ZIP archive (APPNOTE 4.3). A ZIP writer only appends, whereas
//! these are made in any order, and their lengths are known before the CRCs.

use bytes::BufMut;
use classvault::{Entry, Modified};
use jiff::civil::{DateTime, date};
use jiff::tz::Offset;

/// In a field of 32 bits, this refers to the ZIP64 field.
const IN_ZIP64: u32 = u32::MAX;
const VERSION_WITH_ZIP64: u16 = 45;
/// Some readers take no later version, so only an entry that needs ZIP64 says so.
const VERSION_WITH_FOLDERS: u16 = 20;
const NAMES_ARE_UTF8: u16 = 1 << 11;
const MADE_ON_UNIX: u16 = 3 << 8;
const DEFLATED: u16 = 8;
const EXECUTABLE_FILE_MODE: u32 = 0o100_755;

/// How an entry lies in the archive. By default it is not compressed.
#[derive(Clone, Copy, Default)]
pub(super) struct Storage {
    pub crc: u32,
    pub deflated_size: Option<u64>,
    pub is_executable: bool,
}

impl Storage {
    pub(super) fn plain(crc: u32) -> Self {
        Self {
            crc,
            ..Self::default()
        }
    }
}

pub(super) fn local_header(entry: &Entry, storage: Storage) -> Vec<u8> {
    let extra = extra_fields(entry, storage, 0);
    let mut record = b"PK\x03\x04".to_vec();
    put_description(&mut record, entry, storage, &extra);
    record.put_slice(entry.path.as_bytes());
    record.put_slice(&extra);
    record
}

pub(super) fn put_directory_record(
    output: &mut Vec<u8>,
    entry: &Entry,
    storage: Storage,
    offset: u64,
) {
    let extra = extra_fields(entry, storage, offset);
    output.put_slice(b"PK\x01\x02");
    let (system, mode) = if storage.is_executable {
        (MADE_ON_UNIX, EXECUTABLE_FILE_MODE)
    } else {
        (0, 0)
    };
    output.put_u16_le(system | VERSION_WITH_ZIP64);
    put_description(output, entry, storage, &extra);
    // No comment, the first disk, and no internal attributes.
    output.put_bytes(0, 6);
    output.put_u32_le(mode << 16);
    output.put_u32_le(narrow(offset));
    output.put_slice(entry.path.as_bytes());
    output.put_slice(&extra);
}

/// Ends a central directory of `count` records, which lies at `offset` in the archive.
pub(super) fn put_end(directory: &mut Vec<u8>, count: u64, offset: u64) {
    let length = directory.len() as u64;
    let short_count = u16::try_from(count).unwrap_or(u16::MAX);
    if short_count == u16::MAX || narrow(offset.max(length)) == IN_ZIP64 {
        directory.put_slice(b"PK\x06\x06");
        directory.put_u64_le(44);
        directory.put_u16_le(VERSION_WITH_ZIP64);
        directory.put_u16_le(VERSION_WITH_ZIP64);
        for number in [0, count, count, length, offset] {
            directory.put_u64_le(number);
        }
        directory.put_slice(b"PK\x06\x07\0\0\0\0");
        directory.put_u64_le(offset + length);
        directory.put_u32_le(1);
    }
    directory.put_slice(b"PK\x05\x06\0\0\0\0");
    directory.put_u16_le(short_count);
    directory.put_u16_le(short_count);
    directory.put_u32_le(narrow(length));
    directory.put_u32_le(narrow(offset));
    directory.put_u16_le(0);
}

/// The fields that an entry's two records share.
fn put_description(output: &mut Vec<u8>, entry: &Entry, storage: Storage, extra: &[u8]) {
    let has_zip64_field = extra.starts_with(&[1, 0]);
    output.put_u16_le(if has_zip64_field {
        VERSION_WITH_ZIP64
    } else {
        VERSION_WITH_FOLDERS
    });
    output.put_u16_le(NAMES_ARE_UTF8);
    output.put_u16_le(storage.deflated_size.map_or(0, |_| DEFLATED));
    output.put_u32_le(dos_time(entry.modified));
    output.put_u32_le(storage.crc);
    output.put_u32_le(narrow(storage.deflated_size.unwrap_or(entry.size)));
    output.put_u32_le(narrow(entry.size));
    output.put_u16_le(entry.path.len() as u16);
    output.put_u16_le(extra.len() as u16);
}

fn extra_fields(entry: &Entry, storage: Storage, offset: u64) -> Vec<u8> {
    let mut extra = Vec::new();
    let numbers = [
        entry.size,
        storage.deflated_size.unwrap_or(entry.size),
        offset,
    ]
    .into_iter();
    let wide = numbers.filter(|number| narrow(*number) == IN_ZIP64);
    let wide: Vec<_> = wide.flat_map(u64::to_le_bytes).collect();
    if !wide.is_empty() {
        extra.put_u16_le(1);
        extra.put_u16_le(wide.len() as u16);
        extra.put_slice(&wide);
    }
    if let Some(Modified::At(instant)) = entry.modified
        && let Ok(seconds) = i32::try_from(instant.as_second())
    {
        // An extended timestamp of five bytes, with only the time of the last change.
        extra.put_slice(b"UT\x05\0\x01");
        extra.put_i32_le(seconds);
    }
    extra
}

fn narrow(number: u64) -> u32 {
    u32::try_from(number).unwrap_or(IN_ZIP64)
}

fn dos_time(modified: Option<Modified>) -> u32 {
    let time = match modified {
        Some(Modified::At(instant)) => Offset::UTC.to_datetime(instant),
        Some(Modified::Local(time)) => time,
        None => DateTime::MIN,
    };
    let time = time.clamp(date(1980, 1, 1).into(), date(2107, 12, 31).into());
    let fields = [
        (time.month(), 21),
        (time.day(), 16),
        (time.hour(), 11),
        (time.minute(), 5),
        (time.second() / 2, 0),
    ];
    let year = ((time.year() - 1980) as u32) << 25;
    fields
        .into_iter()
        .fold(year, |bits, (field, shift)| bits | (field as u32) << shift)
}
