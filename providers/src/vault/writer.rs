//! Packing class sources into a vault.

use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use classvault::limits::vault::MAX_NAME_BYTES;
use classvault::{Error, ErrorKind, Result, Root, Setting};
use jiff::Timestamp;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::chunk_writer::ChunkWriter;
use super::cipher::{BoundarySecret, ChunkSecret, IndexKey, SealingKey, TAG_BYTES};
use super::cuts::{cutter, find_cuts};
use super::header::{Format, Prologue, is_plain_name};
use super::index::Listing;
use super::index_writer::{check_size, listing_part};
use super::layout::{Layout, lay_out};
use super::signature::SignatureSection;
use super::tables::TableChunks;
use super::{
    Attachments, Block, Extension, Header, Launch, OptionalChunks, PROLOGUE_BYTES, Readers, Role,
    VaultMember, wire,
};
use crate::atomic::{Access, AtomicFile};
use crate::keys::{PackingSecret, SigningKey};

/// Everything that goes into a vault.
pub struct VaultWriter<'a> {
    /// The public name. It must not change between releases.
    pub name: String,
    /// The number of this release. It must rise with each.
    pub serial: u64,
    /// When clients stop accepting it.
    pub expires: Option<Timestamp>,
    /// Who signs it.
    pub identity: &'a dyn SigningKey,
    /// What the chunk keys come from, in place of the signing key's own packing secret.
    pub packing_secret: Option<PackingSecret>,
    /// Who may read it.
    pub readers: Readers,
    /// The members. Those of one role are used in this order.
    pub members: Vec<VaultMember>,
    /// The class that `run` starts.
    pub main_class: Option<String>,
    /// The paths that the application reads at start, in order.
    pub profile: Vec<String>,
    /// The rest of how the application starts.
    pub launch: Launch,
    /// Extensions of the header, which anybody can read.
    pub header_extensions: Vec<Extension>,
    /// Extensions of the index, which only readers can.
    pub index_extensions: Vec<Extension>,
    /// What goes beside the signature.
    pub attachments: Attachments<'a>,
}

/// What was written.
#[derive(Debug, Clone, Copy)]
pub struct Packed {
    /// The number of entries in all members.
    pub entries: usize,
    /// The size of the vault in bytes.
    pub size: u64,
}

impl<'a> VaultWriter<'a> {
    /// A vault of this class path and nothing else, whose serial is the time in milliseconds.
    pub fn new(
        name: impl Into<String>,
        members: Vec<Root>,
        identity: &'a dyn SigningKey,
        readers: Readers,
    ) -> Self {
        Self {
            name: name.into(),
            serial: Timestamp::now().as_millisecond().unsigned_abs(),
            expires: None,
            identity,
            readers,
            members: members.into_iter().map(VaultMember::from).collect(),
            main_class: None,
            packing_secret: None,
            launch: Launch::default(),
            header_extensions: Vec::new(),
            index_extensions: Vec::new(),
            attachments: Attachments::default(),
            profile: Vec::new(),
        }
    }

    /// Writes the vault, whole or not at all, blocking on all cores. `progress` gets the bytes of
    /// content that are done, and their total.
    pub fn write(&self, path: &Path, progress: impl Fn(u64, u64)) -> Result<Packed> {
        self.check_fields()?;
        let over_limit = |malformed: wire::Malformed| {
            let remedy = match malformed {
                wire::Malformed::OverLimit { .. } => "split it into several vaults",
                wire::Malformed::Invalid(_) => "correct that, and pack again",
            };
            malformed.explain(path.display(), remedy)
        };
        let signature_len = SignatureSection::length(self.identity, &self.attachments)?;
        let (key, secret, boundaries) = self.secrets()?;
        let mut members = Vec::from_iter(&self.members);
        // A reader takes the first member for the application's own.
        members.sort_by_key(|member| member.placement.role != Role::ClassPath);
        let mut listing = self.list(&members)?;
        let entries = check_size(&listing).map_err(over_limit)?;
        let cuts = pollster::block_on(find_cuts(&members, &listing, &boundaries))?;
        let layout = lay_out(&mut listing, &self.profile, &boundaries, cuts);
        let (listing_part, tables) = listing_part(&listing, entries).map_err(over_limit)?;
        let pieces = cutter(&tables, &boundaries).map(|it| &tables[it.offset..][..it.length]);
        let pieces = Vec::from_iter(pieces);
        let table_chunks = TableChunks {
            count: pieces.len(),
            size: tables.len(),
        };

        let mut header = self.header(key.as_ref(), &listing, &layout, table_chunks)?;
        let chunks = header.blocks.len() - 1;
        let draft = header.encode(signature_len);
        // What no reader would accept fails here, before the long part.
        Prologue::parse(&draft).map_err(over_limit)?;
        Header::parse(&draft[PROLOGUE_BYTES..], Format::Two, 0).map_err(over_limit)?;

        // The signed header and index have known sizes, so the chunks go straight to their places.
        let sealing = if secret.is_some() {
            chunks * 32 + TAG_BYTES
        } else {
            0
        };
        let index_len = listing_part.len() + sealing;
        let mut output = AtomicFile::create(path, Access::Shared)?;
        let failed = |error| Error::io(path, error);
        let file = output.file();
        file.seek(SeekFrom::Start(
            (draft.len() + signature_len + index_len) as u64,
        ))
        .map_err(failed)?;
        let (mut index, mut done) = (Zeroizing::new(Vec::with_capacity(index_len)), 0);
        let writer = ChunkWriter {
            members: &members,
            listing: &listing,
            secret: secret.as_ref(),
        };
        writer.seal_all(&pieces, &layout.runs, |chunk| {
            done += 1;
            header.blocks[done] = block(done, chunk.bytes.len(), chunk.digest);
            index.extend(chunk.key.iter().flat_map(|SealingKey(key)| key.iter()));
            if let Some(chunk) = done.checked_sub(1 + pieces.len()) {
                progress(listing.chunk_ends[chunk], listing.content_size());
            }
            file.write_all(&chunk.bytes).map_err(failed)
        })?;
        let size = file.stream_position().map_err(failed)?;

        index.extend(listing_part);
        // It is sealed where it lies, so that no copy of the chunk keys remains.
        let mut index = std::mem::take(&mut *index);
        if let Some(key) = key {
            index = key.sealing_key().seal(index);
        }
        header.blocks[0] = block(0, index.len(), Sha256::digest(&index).into());
        let signed = header.encode(signature_len);
        let signature =
            SignatureSection::sign(&signed, self.identity, &self.attachments, signature_len)?;
        file.rewind()
            .and_then(|()| file.write_all(&[signed, signature, index].concat()))
            .map_err(failed)?;
        output.replace()?;
        Ok(Packed { entries, size })
    }

    fn check_fields(&self) -> Result<()> {
        if !is_plain_name(&self.name) {
            let remedy = format!(
                "choose a name of 1 to {MAX_NAME_BYTES} bytes without slashes, colons or control characters"
            );
            return Err(Error::new(
                ErrorKind::Usage,
                format_args!("\"{}\"", self.name),
                "cannot name a vault",
                remedy,
            )
            .with_setting(Setting::Name));
        }
        match self.expires {
            Some(expiry) if expiry <= Timestamp::now() => Err(Error::new(
                ErrorKind::Usage,
                expiry,
                "has passed, so the vault would never open",
                "choose a later expiry",
            )),
            _ => Ok(()),
        }
    }

    fn secrets(&self) -> Result<(Option<IndexKey>, Option<ChunkSecret>, BoundarySecret)> {
        if matches!(self.readers, Readers::Anybody) {
            return Ok((None, None, BoundarySecret::public()));
        }
        let secret = match &self.packing_secret {
            Some(secret) => secret.clone(),
            None => self.identity.packing_secret()?.ok_or_else(|| {
                let cause = "has a key from which no packing secret can be derived";
                Error::new(
                    ErrorKind::Usage,
                    &self.identity.chain()[0],
                    cause,
                    "give one, which keygen makes, and keep it for all releases",
                )
                .with_setting(Setting::PackingSecret)
            })?,
        };
        Ok((
            Some(IndexKey::generate()?),
            Some(ChunkSecret::derive(&secret, &self.name)),
            BoundarySecret::derive(&secret, &self.name),
        ))
    }

    /// The header, with a placeholder for each block.
    fn header(
        &self,
        key: Option<&IndexKey>,
        listing: &Listing,
        layout: &Layout,
        table_chunks: TableChunks,
    ) -> Result<Header> {
        let after_tables = |run: &OptionalChunks| OptionalChunks {
            chunks: table_chunks.count + run.chunks.start..table_chunks.count + run.chunks.end,
            ..run.clone()
        };
        let slots = key.map(|key| self.readers.slots(key, &self.identity.chain()[0]));
        Ok(Header {
            format: Format::Two,
            name: self.name.clone(),
            serial: self.serial,
            expires: self.expires,
            chain: self.identity.chain().to_vec(),
            slots: slots.transpose()?.unwrap_or_default(),
            commitment: key.map_or([0; 32], IndexKey::commitment),
            table_chunks,
            startup_chunks: layout.startup_chunks,
            optional_chunks: layout.optional_chunks.iter().map(after_tables).collect(),
            affects_boot: listing.affects_boot(),
            extensions: self.header_extensions.clone(),
            blocks: (0..=table_chunks.count + listing.chunk_ends.len())
                .map(|number| block(number, 1, [0; 32]))
                .collect(),
        })
    }
}

/// A block as the header stores it; offsets follow from the lengths when it is read.
fn block(number: usize, len: usize, digest: [u8; 32]) -> Block {
    Block {
        number,
        range: 0..len as u64,
        digest,
    }
}
