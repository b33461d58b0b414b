//! Packing class sources into a vault.

use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use classvault::limits::vault::{
    MAX_CHUNKS, MAX_ENTRIES, MAX_INDEX_BYTES, MAX_MEMBERS, MAX_NAME_BYTES,
};
use classvault::{Error, ErrorKind, Result, Root, Setting};
use foldhash::HashMap;
use jiff::Timestamp;
use pollster::block_on;
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::chunk_writer::{ChunkWriter, compress};
use super::cipher::{BoundarySecret, ChunkSecret, IndexKey, SealingKey, TAG_BYTES};
use super::header::{is_plain_name, is_reserved};
use super::index::{ListedMember, Listing};
use super::layout::{MAX_CHUNK, lay_out};
use super::release::signed_message;
use super::{Block, Header, PROLOGUE_BYTES, Readers, wire};
use crate::atomic::{Access, AtomicFile};
use crate::keys::SigningIdentity;

/// Everything that goes into a vault.
pub struct VaultWriter<'a> {
    /// The public name. It must not change between releases.
    pub name: String,
    /// The number of this release. It must rise with each.
    pub serial: u64,
    /// When clients stop accepting it.
    pub expires: Option<Timestamp>,
    /// Who signs it.
    pub identity: &'a SigningIdentity,
    /// Who may read it.
    pub readers: Readers,
    /// The JARs and directories, in class path order.
    pub members: Vec<Root>,
    /// The class that `run` starts.
    pub main_class: Option<String>,
    /// The paths that the application reads at start, in order.
    pub profile: Vec<String>,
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
    /// A vault with no main class, profile or expiry, whose serial is the time in milliseconds.
    pub fn new(
        name: impl Into<String>,
        members: Vec<Root>,
        identity: &'a SigningIdentity,
        readers: Readers,
    ) -> Self {
        Self {
            name: name.into(),
            serial: Timestamp::now().as_millisecond().unsigned_abs(),
            expires: None,
            identity,
            readers,
            members,
            main_class: None,
            profile: Vec::new(),
        }
    }

    /// Writes the vault, whole or not at all, blocking on all cores. `progress` gets the bytes of
    /// content that are done, and their total.
    pub fn write(&self, path: &Path, progress: impl Fn(u64, u64)) -> Result<Packed> {
        self.check_fields()?;
        let over_limit = |malformed: wire::Malformed| {
            malformed.explain(path.display(), "split it into several vaults")
        };
        let (key, secret, boundaries) = match self.readers {
            Readers::Anybody => (None, None, BoundarySecret::public()),
            _ => (
                Some(IndexKey::generate()?),
                Some(ChunkSecret::derive(self.identity, &self.name)?),
                BoundarySecret::derive(self.identity, &self.name)?,
            ),
        };
        let mut listing = self.list()?;
        let entries = check_size(&listing).map_err(over_limit)?;
        let layout = lay_out(&mut listing, &self.profile, &boundaries);
        let chunks = listing.chunk_ends.len();
        let listing_part = listing_part(&listing).map_err(over_limit)?;

        let mut header = self.header(key.as_ref(), chunks, layout.startup_chunks)?;
        let signature_len = self.identity.signature_len();
        let draft = header.encode(signature_len);
        // What no reader would accept fails here, before the long part.
        Header::parse(&draft[PROLOGUE_BYTES..], 0).map_err(over_limit)?;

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
            members: &self.members,
            listing: &listing,
            secret: secret.as_ref(),
        };
        writer.seal_all(&layout.runs, |chunk| {
            done += 1;
            header.blocks[done] = block(done, chunk.bytes.len(), chunk.digest);
            index.extend(chunk.key.iter().flat_map(|SealingKey(key)| key.iter()));
            progress(listing.chunk_ends[done - 1], listing.content_size());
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
        let signature = self.identity.sign(&signed_message(&signed))?;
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

    /// The header, with a placeholder for each block.
    fn header(
        &self,
        key: Option<&IndexKey>,
        chunks: usize,
        startup_chunks: usize,
    ) -> Result<Header> {
        let slots = key.map(|key| self.readers.slots(key, self.identity.certificate()));
        Ok(Header {
            name: self.name.clone(),
            serial: self.serial,
            expires: self.expires,
            chain: self.identity.chain().to_vec(),
            slots: slots.transpose()?.unwrap_or_default(),
            commitment: key.map_or([0; 32], IndexKey::commitment),
            startup_chunks,
            blocks: (0..=chunks)
                .map(|number| block(number, 1, [0; 32]))
                .collect(),
        })
    }

    fn list(&self) -> Result<Listing> {
        let mut taken = HashMap::default();
        let members = self.members.iter().map(|root| {
            let manifest =
                block_on(root.source.manifest())?.map(|manifest| manifest.without_file_sections());
            let mut member = ListedMember::new(
                member_name(&root.name, &mut taken),
                manifest.unwrap_or_default().into(),
            );
            for entry in block_on(root.source.entries())? {
                member.push(&entry.path, entry.size, entry.modified);
            }
            Ok(member)
        });
        Ok(Listing {
            main_class: self.main_class.clone(),
            chunk_ends: Vec::new(),
            members: members.collect::<Result<_>>()?,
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

/// Refuses what cannot fit before it is laid out, and gives the number of entries.
fn check_size(listing: &Listing) -> wire::Parsed<usize> {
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

/// The part of the index that follows the chunk keys.
fn listing_part(listing: &Listing) -> wire::Parsed<Vec<u8>> {
    let plain = listing.encode();
    let mut part = Vec::new();
    wire::put_count(
        &mut part,
        wire::at_most(plain.len(), MAX_INDEX_BYTES, "bytes of index")?,
    );
    part.append(&mut compress(&plain));
    Ok(part)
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
