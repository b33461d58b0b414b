//! The index key, wrapped for each reader.

use std::fmt;

use bytes::{Buf, BufMut};
use classvault::security::Certificate;
use classvault::{Bytes, Error, ErrorKind, Result};

use super::PassphraseSlot;
use super::cipher::{IndexKey, TAG_BYTES};
use super::header::Format;
use super::statement::key_digest;
use super::wire::{self, Malformed, Parsed};
use crate::keys::{Curve, Passphrase, ReaderId, ReaderPublicKey};

const X25519: u8 = 1;
const PASSPHRASE: u8 = 2;
const P256: u8 = 3;
pub(super) const WRAPPED_BYTES: usize = 32 + TAG_BYTES;

/// Who may open a new vault.
#[derive(Debug, Clone)]
pub enum Readers {
    /// The holders of these keys. There must be at least one.
    Keys(Vec<ReaderPublicKey>),
    /// Whoever knows this passphrase.
    Passphrase(Passphrase),
    /// Anybody: the vault is signed, but not encrypted.
    Anybody,
}

/// One reader's copy of the index key.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Slot {
    /// For a reader key.
    Key(KeySlot),
    /// For a passphrase.
    Passphrase(PassphraseSlot),
    /// Of a kind that no built-in [`KeyProvider`](crate::keys::KeyProvider) opens.
    Unknown {
        /// Its kind.
        kind: u8,
        /// Its content.
        body: Bytes,
    },
}

/// The index key under HPKE, as `docs/reference/vault-format.md` specifies.
#[derive(Debug, Clone)]
pub struct KeySlot {
    /// The curve of the reader's key.
    pub curve: Curve,
    /// The reader whose key opens it.
    pub reader: ReaderId,
    /// HPKE's `enc`: the sender's ephemeral public key.
    pub encapsulated: Vec<u8>,
    /// The sealed index key.
    pub wrapped: Vec<u8>,
}

impl Readers {
    pub(super) fn slots(&self, key: &IndexKey, signer: &Certificate) -> Result<Vec<Slot>> {
        let binding = binding(signer);
        match self {
            Self::Keys(readers) if readers.is_empty() => Err(Error::new(
                ErrorKind::Usage,
                "vault",
                "has no readers",
                "name at least one",
            )),
            Self::Keys(readers) => readers
                .iter()
                .map(|reader| reader.wrap(&key.0, &binding).map(Slot::Key))
                .collect(),
            Self::Passphrase(passphrase) => {
                let slot = PassphraseSlot::seal(passphrase, key, &binding)?;
                Ok(vec![Slot::Passphrase(slot)])
            }
            Self::Anybody => Ok(Vec::new()),
        }
    }
}

impl Slot {
    /// The reader whose key opens it, if it is for a key.
    pub fn reader(&self) -> Option<ReaderId> {
        match self {
            Self::Key(slot) => Some(slot.reader),
            _ => None,
        }
    }

    pub(super) fn is_for_passphrase(&self) -> bool {
        matches!(self, Self::Passphrase(_))
    }

    pub(super) fn parse(input: &mut &[u8], format: Format) -> Parsed<Self> {
        let kind = input.try_get_u8()?;
        let body = &mut match (format, kind) {
            (Format::Two, _) => wire::bytes(input)?,
            (Format::One, X25519) => wire::take(input, 88)?,
            (Format::One, PASSPHRASE) => wire::take(input, 76)?,
            (Format::One, _) => {
                return Err(Malformed::Invalid("a reader slot is of an unknown kind"));
            }
        };
        let slot = match kind {
            X25519 => Self::Key(KeySlot::parse(body, Curve::X25519, 32)?),
            P256 => Self::Key(KeySlot::parse(body, Curve::P256, 65)?),
            PASSPHRASE => Self::Passphrase(PassphraseSlot::parse(body)?),
            _ => {
                let body = Bytes::copy_from_slice(body);
                return Ok(Self::Unknown { kind, body });
            }
        };
        wire::ensure(body.is_empty(), "bytes follow a reader slot's last field")?;
        Ok(slot)
    }

    pub(super) fn write(&self, output: &mut Vec<u8>) {
        let (kind, body) = match self {
            Self::Key(slot) => (
                match slot.curve {
                    Curve::X25519 => X25519,
                    Curve::P256 => P256,
                },
                [&slot.reader.0[..], &slot.encapsulated, &slot.wrapped].concat(),
            ),
            Self::Passphrase(slot) => (PASSPHRASE, slot.encode()),
            Self::Unknown { kind, body } => (*kind, body.to_vec()),
        };
        output.put_u8(kind);
        wire::put_bytes(output, body);
    }
}

/// Whom it is for.
impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Key(slot) => slot.reader.fmt(f),
            Self::Passphrase(_) => f.write_str("passphrase"),
            Self::Unknown { kind, .. } => write!(f, "unknown kind {kind}"),
        }
    }
}

impl KeySlot {
    fn parse(input: &mut &[u8], curve: Curve, point_len: usize) -> Parsed<Self> {
        Ok(Self {
            curve,
            reader: ReaderId(wire::array(input)?),
            encapsulated: wire::take(input, point_len)?.to_vec(),
            wrapped: wire::take(input, WRAPPED_BYTES)?.to_vec(),
        })
    }
}

/// Ties a slot to its signer, so that a vault that somebody else signs anew opens for nobody.
pub(super) fn binding(signer: &Certificate) -> Vec<u8> {
    [&b"classvault/1 slot\0"[..], &key_digest(signer)].concat()
}
