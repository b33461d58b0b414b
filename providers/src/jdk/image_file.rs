//! The format of `lib/modules`, as the JDK's `jdk.internal.jimage` reads it. A number in it is in
//! the byte order of the machine that it is for, except in a location's attributes.

use std::ffi::CStr;
use std::io::Read;
use std::path::Path;

use bytes::Buf;
use classvault::limits::MAX_WHOLE_ENTRY_BYTES;
use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result, Url};
use flate2::read::ZlibDecoder;

use crate::transport::{LocalFile, ReadAt};

const MAGIC: u32 = 0xcafe_dada;
const MAJOR_VERSION: u32 = 1;
/// Since minor version 1 (JDK-8377070), a package's flags have this bit if it has files.
const HAS_RESOURCES: u32 = 4;
const HEADER_BYTES: u64 = 28;
const HASH_MULTIPLIER: u32 = 0x0100_0193;
/// What precedes a compressed resource, and where in that the name of its method is.
const COMPRESSION_HEADER_BYTES: usize = 29;
const METHOD_AT: usize = 20;

/// An image with its index in memory. Every offset is checked, since a copy may be damaged.
pub(super) struct ImageFile {
    file: LocalFile,
    minor_version: u16,
    /// A perfect hash table: for each bucket, a slot or the seed of a second hash.
    redirects: Bytes,
    /// For each slot, where its attributes are.
    offsets: Bytes,
    attributes: Bytes,
    strings: Bytes,
    data_start: u64,
}

/// What the index says of a resource. Its names stay offsets until they are asked for, since each
/// start passes over tens of thousands of classes.
pub(super) struct Resource<'a> {
    image: &'a ImageFile,
    module: usize,
    parent: usize,
    base: usize,
    extension: usize,
    offset: u64,
    /// Zero if it is not compressed.
    compressed_size: u64,
    size: u64,
}

impl<'a> Resource<'a> {
    pub fn module(&self) -> Result<&'a str> {
        self.image.string(self.module)
    }

    pub fn path(&self) -> Result<String> {
        let parent = self.image.string(self.parent)?;
        let extension = self.image.string(self.extension)?;
        let slash = if parent.is_empty() { "" } else { "/" };
        let dot = if extension.is_empty() { "" } else { "." };
        Ok([parent, slash, self.image.string(self.base)?, dot, extension].concat())
    }

    pub fn is_class_in_a_package(&self) -> bool {
        let from = |at| self.image.strings.get(at..).unwrap_or_default();
        from(self.extension).starts_with(b"class\0") && !from(self.parent).starts_with(b"\0")
    }
}

impl ImageFile {
    pub async fn open(path: &Path) -> Result<Self> {
        let file = LocalFile::open(path)?;
        let mut header = read(&file, 0, HEADER_BYTES).await?;
        let [magic, version, _flags, _count, slots, attributes, strings] =
            [(); 7].map(|()| header.get_u32_ne());
        if (magic, version >> 16) != (MAGIC, MAJOR_VERSION) || slots == 0 {
            return Err(unreadable(file.location(), "it does not start like one"));
        }
        let size = 8 * u64::from(slots) + u64::from(attributes) + u64::from(strings);
        let mut index = read(&file, HEADER_BYTES, size).await?;
        Ok(Self {
            redirects: index.split_to(4 * slots as usize),
            offsets: index.split_to(4 * slots as usize),
            attributes: index.split_to(attributes as usize),
            strings: index,
            minor_version: version as u16,
            data_start: HEADER_BYTES + size,
            file,
        })
    }

    pub fn location(&self) -> &Url {
        self.file.location()
    }

    /// Whether a module with these flags for a package has files there, and not only subdirectories.
    pub fn has_files(&self, flags: u32) -> bool {
        match self.minor_version {
            0 => flags == 0,
            _ => flags & HAS_RESOURCES != 0,
        }
    }

    pub fn resources(&self) -> impl Iterator<Item = Result<Resource<'_>>> {
        (0..self.slots()).map(|slot| self.resource(slot).ok_or_else(|| self.damaged()))
    }

    pub async fn read(&self, module: &str, path: &str) -> Result<Option<Bytes>> {
        let name = format!("/{module}/{path}");
        let hash = |seed: u32| {
            let mix = |hash: u32, byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte);
            (name.bytes().fold(seed, mix) & 0x7fff_ffff) as usize % self.slots()
        };
        let redirect = word_at(&self.redirects, 4 * hash(HASH_MULTIPLIER));
        let slot = match redirect.ok_or_else(|| self.damaged())? {
            0 => return Ok(None),
            negative @ 0x8000_0000.. => !negative as usize,
            seed => hash(seed),
        };
        let found = self.resource(slot).ok_or_else(|| self.damaged())?;
        if found.module()? != module || found.path()? != path {
            return Ok(None);
        }
        let start = self.data_start.saturating_add(found.offset);
        if found.compressed_size == 0 {
            return read(&self.file, start, found.size).await.map(Some);
        }
        let stored = read(&self.file, start, found.compressed_size).await?;
        self.inflate(&stored, found.size).map(Some)
    }

    /// The string whose offset is the word at this place in `bytes`.
    pub fn string_named_by(&self, bytes: &[u8], at: usize) -> Result<&str> {
        self.string(word_at(bytes, at).ok_or_else(|| self.damaged())? as usize)
    }

    fn string(&self, at: usize) -> Result<&str> {
        let text = CStr::from_bytes_until_nul(self.strings.get(at..).unwrap_or_default());
        let text = text.ok().and_then(|text| text.to_str().ok());
        text.ok_or_else(|| self.damaged())
    }

    fn damaged(&self) -> Error {
        unreadable(self.location(), "it is damaged")
    }

    fn slots(&self) -> usize {
        self.offsets.len() / 4
    }

    /// An attribute is a byte with its kind and length, and then a big-endian number.
    fn resource(&self, slot: usize) -> Option<Resource<'_>> {
        let at = word_at(&self.offsets, slot.checked_mul(4)?)?;
        let (mut rest, mut values) = (self.attributes.get(at as usize..)?, [0; 32]);
        while let tag @ 8.. = usize::from(rest.try_get_u8().ok()?) {
            values[tag >> 3] = rest.try_get_uint((tag & 7) + 1).ok()?;
        }
        let [module, parent, base, extension] = [1, 2, 3, 4].map(|it| values[it] as usize);
        Some(Resource {
            image: self,
            module,
            parent,
            base,
            extension,
            offset: values[5],
            compressed_size: values[6],
            size: values[7],
        })
    }

    fn inflate(&self, stored: &[u8], size: u64) -> Result<Bytes> {
        let parts = stored.split_at_checked(COMPRESSION_HEADER_BYTES);
        let (header, compressed) = parts.ok_or_else(|| self.damaged())?;
        if self.string_named_by(header, METHOD_AT)? != "zip" {
            let cause = "it is compressed with a method other than zip";
            return Err(unreadable(self.location(), cause));
        }
        let mut plain = Vec::new();
        let mut decoder = ZlibDecoder::new(compressed).take(MAX_WHOLE_ENTRY_BYTES);
        match decoder.read_to_end(&mut plain) {
            Ok(length) if length as u64 == size => Ok(plain.into()),
            _ => Err(self.damaged()),
        }
    }
}

pub(super) fn word_at(bytes: &[u8], offset: usize) -> Option<u32> {
    bytes.get(offset..)?.try_get_u32_ne().ok()
}

async fn read(file: &LocalFile, start: u64, length: u64) -> Result<Bytes> {
    let end = start.saturating_add(length);
    if end > file.size() {
        return Err(unreadable(file.location(), "it is cut short"));
    }
    file.read_at(start..end).await
}

fn unreadable(location: &Url, cause: &str) -> Error {
    let cause = format!("cannot be read as a Java runtime image: {cause}");
    Error::new(
        ErrorKind::Io,
        redacted(location),
        cause,
        "reinstall the JDK",
    )
}
