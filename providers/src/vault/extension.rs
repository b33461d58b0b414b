//! How the format grows: typed extensions under the signature, and attachments beside it.

use bytes::{Buf, BufMut};
use classvault::limits::vault::MAX_EXTENSIONS;
use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result, Url};

use super::wire::{self, Parsed};

/// A typed field of the header, the index or a member. A list has each kind at most once.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Extension {
    /// What it is. Kinds from 2³¹ up are for private use.
    pub kind: u32,
    /// Whether a reader that does not know the kind must refuse the vault, rather than skip this.
    pub critical: bool,
    /// Its content.
    pub body: Bytes,
}

impl Extension {
    /// The kind, in the header, of the hand-overs that lead to the signer.
    pub const HANDOVERS: u32 = 1;
    /// The kind, in the header, of the customers whose licences do not open the release.
    pub const REVOKED_CUSTOMERS: u32 = 2;
    /// The kind, in the header, that tells which chunks hold the entry tables.
    pub(super) const TABLE_CHUNKS: u32 = 3;

    pub(super) fn parse_all(input: &mut &[u8]) -> Parsed<Vec<Self>> {
        let mut all = Vec::<Self>::new();
        for _ in 0..wire::count(input, MAX_EXTENSIONS, "extensions")? {
            let kind = input.try_get_u32()?;
            let is_new = all.iter().all(|earlier| earlier.kind != kind);
            wire::ensure(is_new, "two extensions are of one kind")?;
            all.push(Self {
                kind,
                critical: wire::flag(input)?,
                body: Bytes::copy_from_slice(wire::bytes(input)?),
            });
        }
        Ok(all)
    }

    pub(super) fn write_all(all: &[Self], output: &mut Vec<u8>) {
        wire::put_count(output, all.len());
        for extension in all {
            output.put_u32(extension.kind);
            output.put_u8(extension.critical.into());
            wire::put_bytes(output, &extension.body);
        }
    }

    /// Refuses a vault for a critical one among extensions that this reader does not know.
    pub(super) fn check_skippable(unknown: &[Self], location: &Url) -> Result<()> {
        match unknown.iter().find(|extension| extension.critical) {
            None => Ok(()),
            Some(Self { kind, .. }) => Err(Error::new(
                ErrorKind::Damaged,
                redacted(location),
                format_args!("needs extension {kind}, which this classvault does not know"),
                "upgrade classvault",
            )),
        }
    }
}

/// Something that lies beside the signature, which does not cover it. Anybody can add or remove
/// one, so it counts only for what it proves by itself.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Attachment {
    /// What it is. A kind may come several times.
    pub kind: u32,
    /// Its content.
    pub body: Bytes,
}

impl Attachment {
    /// The kind of an RFC 3161 token over the signature.
    pub const TIMESTAMP: u32 = 1;

    pub(super) fn parse_all(input: &mut &[u8]) -> Parsed<Vec<Self>> {
        (0..wire::count(input, MAX_EXTENSIONS, "attachments")?)
            .map(|_| {
                Ok(Self {
                    kind: input.try_get_u32()?,
                    body: Bytes::copy_from_slice(wire::bytes(input)?),
                })
            })
            .collect()
    }

    pub(super) fn write_all(all: &[Self], output: &mut Vec<u8>) {
        wire::put_count(output, all.len());
        for attachment in all {
            output.put_u32(attachment.kind);
            wire::put_bytes(output, &attachment.body);
        }
    }
}
