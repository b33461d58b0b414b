//! From a vault's first bytes to a release that a trusted signer vouches for.

use std::fmt;

use classvault::security::{Attestor, Grant, Signer, Trust, TrustRequest};
use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result, Url};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

use super::header::{Format, Prologue};
use super::signature::{SignatureSection, signed_message};
use super::{
    Attachment, Block, BlockStore, Extension, Handover, Header, Lineage, Need, PROLOGUE_BYTES,
    Platform,
};
use crate::transport::ReadAt;

/// The prologue, header and signature: parsed, but not verified.
#[derive(Clone)]
pub struct SignedHeader {
    location: Url,
    bytes: Bytes,
    signed_len: usize,
    header: Header,
    section: SignatureSection,
}

impl SignedHeader {
    /// The length of the signed header of a vault that starts with these [`PROLOGUE_BYTES`] or more.
    pub fn length(start: &[u8], location: &Url) -> Result<usize> {
        Ok(prologue(start, location)?.signed_header_len())
    }

    /// Parses the signed header at the start of `bytes`.
    pub fn parse(bytes: Bytes, location: &Url) -> Result<Self> {
        let prologue = prologue(&bytes, location)?;
        let (signed_len, len) = (prologue.signed_len(), prologue.signed_header_len());
        if bytes.len() < len {
            return Err(wrong_size(location, bytes.len() as u64, len as u64));
        }
        let header = Header::parse(
            &bytes[PROLOGUE_BYTES..signed_len],
            prologue.format,
            len as u64,
        );
        let section = SignatureSection::parse(&bytes.slice(signed_len..len), prologue.format);
        Ok(Self {
            header: header.map_err(|malformed| malformed.in_vault(location))?,
            section: section.map_err(|malformed| malformed.in_vault(location))?,
            location: location.clone(),
            bytes: bytes.slice(..len),
            signed_len,
        })
    }

    /// Reads the signed header of a file, and checks the file's size against it.
    pub async fn read(file: &dyn ReadAt) -> Result<Self> {
        let len = Self::length(
            &file.read_at(0..PROLOGUE_BYTES as u64).await?,
            file.location(),
        )?;
        let signed_header = Self::parse(file.read_at(0..len as u64).await?, file.location())?;
        signed_header.check_size(file.size())?;
        Ok(signed_header)
    }

    /// Where the vault is, as the user gave it.
    pub fn location(&self) -> &Url {
        &self.location
    }

    /// The signed header's exact bytes.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The header.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The signature, which is what a timestamp covers.
    pub fn signature(&self) -> &[u8] {
        &self.section.signature
    }

    /// What lies beside the signature. Nothing vouches for it.
    pub fn attachments(&self) -> &[Attachment] {
        &self.section.attachments
    }

    /// The SHA-256 of the prologue and header, which identifies the whole release.
    pub fn digest(&self) -> [u8; 32] {
        Sha256::digest(&self.bytes[..self.signed_len]).into()
    }

    /// The size of the whole vault, according to the header.
    pub fn vault_size(&self) -> u64 {
        self.header.blocks.last().map_or(0, |block| block.range.end)
    }

    /// Refuses a file that is longer or shorter than the header says.
    pub fn check_size(&self, size: u64) -> Result<()> {
        match self.vault_size() {
            expected if expected == size => Ok(()),
            expected => Err(wrong_size(&self.location, size, expected)),
        }
    }

    /// Checks the signature against the vault's own certificate. That proves who signed it, not
    /// that they are the publisher.
    pub fn signer(&self) -> Result<Signer> {
        Ok(self.attestor()?.signers()[0].clone())
    }

    /// The hand-overs that lead to its signer, with their signatures checked.
    pub fn lineage(&self) -> Result<Lineage> {
        Lineage::of(&self.header).map_err(|malformed| malformed.in_vault(&self.location))
    }

    fn attestor(&self) -> Result<Attestor> {
        let (chain, format) = (self.header.chain.clone(), self.header.format);
        let message = signed_message(&self.bytes[..self.signed_len], format);
        let token = self
            .attachments()
            .iter()
            .find(|it| it.kind == Attachment::TIMESTAMP);
        let token = token.map(|it| &it.body[..]);
        match format {
            Format::One => Attestor::verify_format_1(chain, &message, self.signature()),
            Format::Two => Attestor::verify_stamped(chain, &message, self.signature(), token),
        }
        .ok_or_else(|| {
            Error::new(
                ErrorKind::BadSignature,
                redacted(&self.location),
                "its header does not match its signature",
                "copy or download it again",
            )
        })
    }

    /// Checks the signature, that its signer is trusted for this vault, and the expiry.
    pub fn verify(self, trust: &Trust) -> Result<Release> {
        let release = self.verify_ignoring_expiry(trust)?;
        release.check_expiry()?;
        Ok(release)
    }

    /// For a publisher who renews a vault by packing it again.
    pub(crate) fn verify_ignoring_expiry(self, trust: &Trust) -> Result<Release> {
        // Passing over a pin would let a server answer for a pinned JAR with any trusted vault.
        if self.location.fragment().is_some() {
            return Err(Error::new(
                ErrorKind::Untrusted,
                redacted(&self.location),
                "is a vault, and a pin can only vouch for a JAR or directory",
                "if you expect a vault, remove the # and what follows it",
            ));
        }
        let attestor = self.attestor()?;
        let vault = Some((self.header.name.as_str(), self.header.serial));
        let lineage = self.lineage()?;
        let (grant, admitting_handovers) = lineage.admit(
            &attestor.signers()[0],
            &self.header,
            trust,
            TrustRequest {
                location: &self.location,
                vault,
            },
        )?;
        Extension::check_skippable(&self.header.extensions, &self.location)?;
        Ok(Release {
            signed_header: self,
            attestor,
            grant,
            lineage,
            admitting_handovers,
        })
    }
}

/// Without the location's credentials and query.
impl fmt::Debug for SignedHeader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Header { name, serial, .. } = &self.header;
        write!(
            f,
            "SignedHeader({}, {name:?}, {serial})",
            redacted(&self.location)
        )
    }
}

/// A signed header that a trusted signer vouches for. Only [`SignedHeader::verify`] makes one.
#[derive(Debug, Clone)]
pub struct Release {
    signed_header: SignedHeader,
    attestor: Attestor,
    grant: Grant,
    lineage: Lineage,
    admitting_handovers: usize,
}

impl Release {
    /// The signed header.
    pub fn signed_header(&self) -> &SignedHeader {
        &self.signed_header
    }

    /// The header.
    pub fn header(&self) -> &Header {
        &self.signed_header.header
    }

    /// The signer.
    pub fn signer(&self) -> &Signer {
        &self.attestor.signers()[0]
    }

    pub(super) fn attestor(&self) -> &Attestor {
        &self.attestor
    }

    /// The hand-overs that lead to the signer.
    pub fn lineage(&self) -> &Lineage {
        &self.lineage
    }

    /// Those of them through which the signer is trusted.
    pub fn admitting_handovers(&self) -> &[Handover] {
        &self.lineage.handovers()[..self.admitting_handovers]
    }

    /// What the trust rules allow this release.
    pub fn grant(&self) -> &Grant {
        &self.grant
    }

    /// The index's blocks and the start-up chunks, which lie together right after the signed header.
    pub fn startup_blocks(&self) -> &[Block] {
        let header = self.header();
        &header.blocks[..header.index_blocks().len() + header.startup_chunks]
    }

    /// The blocks that a client on this platform must hold for the release to be whole, in order.
    pub fn required_blocks(&self) -> Vec<&Block> {
        self.blocks_for(&Platform::current(), Need::Required)
    }

    /// The blocks that only make a start on this platform faster, and so may arrive later.
    pub fn deferred_blocks(&self) -> Vec<&Block> {
        self.blocks_for(&Platform::current(), Need::Deferred)
    }

    /// The blocks of which a client on `platform` has this need, in order.
    pub fn blocks_for(&self, platform: &Platform, need: Need) -> Vec<&Block> {
        let (blocks, needs) = (&self.header().blocks, self.header().needs(platform));
        blocks
            .iter()
            .filter(|block| needs[block.number] == need)
            .collect()
    }

    /// Checks every block against its signed digest, which needs no key. `progress` gets the size
    /// of each.
    pub async fn check_blocks(&self, store: &dyn BlockStore, progress: impl Fn(u64)) -> Result<()> {
        for block in &self.header().blocks {
            store.fetch(block).await?;
            progress(block.size());
        }
        Ok(())
    }

    fn check_expiry(&self) -> Result<()> {
        match self.header().expires {
            Some(expiry) if expiry <= Timestamp::now() => Err(Error::new(
                ErrorKind::Expired,
                redacted(&self.signed_header.location),
                format_args!("expired at {expiry}"),
                "ask the publisher for a new release, or if that time is yet to come, set this computer's clock",
            )),
            _ => Ok(()),
        }
    }
}

fn prologue(start: &[u8], location: &Url) -> Result<Prologue> {
    match Prologue::version(start) {
        Some(version) if Format::of(version).is_none() => Err(Error::new(
            ErrorKind::Damaged,
            redacted(location),
            format_args!("has vault format {version}, and this classvault reads formats 1 and 2"),
            "upgrade classvault, or download the vault again",
        )),
        _ => Prologue::parse(start).map_err(|malformed| malformed.in_vault(location)),
    }
}

fn wrong_size(location: &Url, found: u64, expected: u64) -> Error {
    let fault = if found < expected {
        "is cut short"
    } else {
        "has bytes appended"
    };
    Error::new(
        ErrorKind::Damaged,
        redacted(location),
        format_args!("{fault}: it has {found} bytes and its header says {expected}"),
        "copy or download it again",
    )
}
