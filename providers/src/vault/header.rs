//! The prologue and the public header.

use bytes::{Buf, BufMut};
use classvault::limits::vault::{
    MAX_CHUNK_BYTES, MAX_CHUNKS, MAX_HEADER_BYTES, MAX_INDEX_BYTES, MAX_NAME_BYTES,
    MAX_READER_SLOTS, MAX_SIGNATURE_SECTION_BYTES,
};
use classvault::security::Certificate;
use jiff::Timestamp;

use super::statement::{parse_chain, write_chain};
use super::tables::TableChunks;
use super::wire::{self, Malformed, Parsed};
use super::{Block, Extension, OptionalChunks, Slot};

/// The high bit and the line feed show up a transfer that was not binary-safe.
const MAGIC: &[u8; 8] = b"\x89CVAULT\n";

/// The versions that can be read. The last one is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    One = 1,
    Two = 2,
}

impl Format {
    pub(super) fn of(version: u32) -> Option<Self> {
        [Self::One, Self::Two]
            .into_iter()
            .find(|format| *format as u32 == version)
    }
}

/// The length of the prologue, which tells how long the rest of the signed header is.
pub const PROLOGUE_BYTES: usize = 20;

/// Whether a file that starts with these bytes claims to be a vault.
pub fn is_vault(start: &[u8]) -> bool {
    start.starts_with(MAGIC)
}

/// The fixed fields at the start of a vault.
pub(super) struct Prologue {
    pub(super) format: Format,
    pub(super) header_len: usize,
    pub(super) signature_len: usize,
}

impl Prologue {
    /// The format version, if this is a vault at all.
    pub(super) fn version(start: &[u8]) -> Option<u32> {
        start.strip_prefix(MAGIC)?.try_get_u32().ok()
    }

    pub(super) fn parse(mut start: &[u8]) -> Parsed<Self> {
        wire::ensure(is_vault(start), "it does not start like one")?;
        wire::take(&mut start, MAGIC.len())?;
        Ok(Self {
            format: Format::of(start.try_get_u32()?)
                .ok_or(Malformed::Invalid("its format is unknown"))?,
            header_len: wire::count(&mut start, MAX_HEADER_BYTES, "bytes of header")?,
            signature_len: wire::count(
                &mut start,
                MAX_SIGNATURE_SECTION_BYTES,
                "bytes of signature",
            )?,
        })
    }

    /// The length of the prologue and the header, which the signature covers.
    pub(super) fn signed_len(&self) -> usize {
        PROLOGUE_BYTES + self.header_len
    }

    pub(super) fn signed_header_len(&self) -> usize {
        self.signed_len() + self.signature_len
    }
}

/// What a vault says of itself to anybody.
#[derive(Debug, Clone)]
pub struct Header {
    pub(super) format: Format,
    /// The name, which all its releases share.
    pub name: String,
    /// The number of this release. Clients refuse one lower than they have seen.
    pub serial: u64,
    /// When it stops being accepted.
    pub expires: Option<Timestamp>,
    /// The signer's certificate, then its issuers. There is at least one.
    pub chain: Vec<Certificate>,
    /// One slot for each reader; none if the vault is not encrypted.
    pub slots: Vec<Slot>,
    pub(super) commitment: [u8; 32],
    pub(super) table_chunks: TableChunks,
    /// How many chunks, right after the [index's blocks](Self::index_blocks), hold what the application reads at start.
    pub startup_chunks: usize,
    /// The index, then the chunks, in the order of the file.
    pub blocks: Vec<Block>,
    /// The chunks that not every client must hold, in order.
    pub optional_chunks: Vec<OptionalChunks>,
    /// Whether the vault has a say in which JVM boots, or how. If not, one can boot while it is opened.
    pub affects_boot: bool,
    /// What else the publisher says to anybody.
    pub extensions: Vec<Extension>,
}

impl Header {
    /// The version of the vault format.
    pub fn format_version(&self) -> u32 {
        self.format as u32
    }

    /// The blocks that it takes to open the vault: the index, and any chunks of entry tables.
    pub fn index_blocks(&self) -> &[Block] {
        &self.blocks[..=self.table_chunks.count]
    }

    /// How much a client on `platform` needs each block.
    pub fn needs(&self, platform: &super::Platform) -> Vec<super::Need> {
        let mut needs = vec![super::Need::Required; self.blocks.len()];
        for run in &self.optional_chunks {
            needs[1..][run.chunks.clone()].fill(run.need(platform));
        }
        needs
    }

    /// The body of its extension of this kind.
    pub fn extension(&self, kind: u32) -> Option<&[u8]> {
        let found = self.extensions.iter().find(|it| it.kind == kind);
        found.map(|it| &it.body[..])
    }

    /// Whether a key is needed to read the vault.
    pub fn is_encrypted(&self) -> bool {
        !self.slots.is_empty()
    }

    /// Parses a header whose first block lies at `offset`.
    pub(super) fn parse(mut input: &[u8], format: Format, mut offset: u64) -> Parsed<Self> {
        let input = &mut input;
        let name = wire::text(input)?.to_owned();
        wire::ensure(is_plain_name(&name), "its name is not a plain name")?;
        let serial = input.try_get_u64()?;
        let expires = match input.try_get_i64()? {
            0 => None,
            second => Some(
                Timestamp::from_second(second)
                    .map_err(|_| Malformed::Invalid("its expiry is out of range"))?,
            ),
        };
        let chain = parse_chain(input)?;
        let slots = (0..wire::count(input, MAX_READER_SLOTS, "readers")?)
            .map(|_| Slot::parse(input, format))
            .collect::<Parsed<Vec<_>>>()?;
        let passphrases = slots.iter().filter(|slot| slot.is_for_passphrase()).count();
        wire::ensure(passphrases <= 1, "it has several passphrase slots")?;
        let commitment = if slots.is_empty() {
            [0; 32]
        } else {
            wire::array(input)?
        };
        let chunks = wire::count(input, MAX_CHUNKS, "chunks")?;
        let startup_chunks = wire::count(input, chunks, "start-up chunks")?;
        let blocks = (0..=chunks)
            .map(|number| {
                let len = match number {
                    0 => wire::count(input, MAX_INDEX_BYTES, "bytes of index")?,
                    _ => wire::count(input, MAX_CHUNK_BYTES, "bytes in a chunk")?,
                };
                wire::ensure(len > 0, "a block is empty")?;
                let range = offset..offset + len as u64;
                offset = range.end;
                Ok(Block {
                    number,
                    range,
                    digest: wire::array(input)?,
                })
            })
            .collect::<Parsed<Vec<_>>>()?;
        let (optional_chunks, affects_boot, mut extensions) = match format {
            Format::One => Default::default(),
            Format::Two => (
                OptionalChunks::parse_all(input, startup_chunks..chunks)?,
                wire::flag(input)?,
                Extension::parse_all(input)?,
            ),
        };
        wire::ensure(input.is_empty(), "bytes follow the header's last field")?;
        let table_chunks = TableChunks::take_from(&mut extensions)?;
        let required = optional_chunks.first().map_or(chunks, |it| it.chunks.start);
        wire::ensure(
            table_chunks.count + startup_chunks <= required,
            "it has too few chunks for its tables",
        )?;
        let stored: u64 = blocks[1..][..table_chunks.count]
            .iter()
            .map(Block::size)
            .sum();
        wire::at_most(stored as usize, MAX_INDEX_BYTES, "bytes of index")?;
        Ok(Self {
            format,
            name,
            serial,
            expires,
            chain,
            slots,
            commitment,
            table_chunks,
            startup_chunks,
            blocks,
            optional_chunks,
            affects_boot,
            extensions,
        })
    }

    /// The prologue and the header: the bytes to sign.
    pub(super) fn encode(&self, signature_len: usize) -> Vec<u8> {
        let mut header = Vec::new();
        wire::put_bytes(&mut header, &self.name);
        header.put_u64(self.serial);
        header.put_i64(self.expires.map_or(0, Timestamp::as_second));
        write_chain(&self.chain, &mut header);
        wire::put_count(&mut header, self.slots.len());
        for slot in &self.slots {
            slot.write(&mut header);
        }
        if self.is_encrypted() {
            header.put_slice(&self.commitment);
        }
        wire::put_count(&mut header, self.blocks.len() - 1);
        wire::put_count(&mut header, self.startup_chunks);
        for block in &self.blocks {
            wire::put_count(&mut header, block.size() as usize);
            header.put_slice(&block.digest);
        }
        OptionalChunks::write_all(&self.optional_chunks, &mut header);
        header.put_u8(self.affects_boot.into());
        let mut extensions = self.extensions.clone();
        extensions.extend(self.table_chunks.to_extension());
        Extension::write_all(&extensions, &mut header);
        let mut output = MAGIC.to_vec();
        output.put_u32(Format::Two as u32);
        wire::put_count(&mut output, header.len());
        wire::put_count(&mut output, signature_len);
        output.append(&mut header);
        output
    }
}

/// Whether a vault's or member's name is safe as a file name and on a terminal.
pub(super) fn is_plain_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && name.len() <= MAX_NAME_BYTES && !name.contains(is_reserved)
}

pub(super) fn is_reserved(c: char) -> bool {
    c.is_control() || matches!(c, '/' | '\\' | ':')
}
