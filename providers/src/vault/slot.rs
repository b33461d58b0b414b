//! The index key, wrapped for each reader.

use argon2::{Algorithm, Argon2, Block, Params, Version};
use bytes::{Buf, BufMut};
use classvault::limits::vault::{MAX_ARGON2_KIB, MAX_ARGON2_LANES, MAX_ARGON2_PASSES};
use classvault::security::Certificate;
use classvault::{Error, ErrorKind, Result};
use hpke::aead::AesGcm256;
use hpke::kdf::HkdfSha256;
use hpke::kem::X25519HkdfSha256;
use hpke::{Deserializable, OpModeR, OpModeS, Serializable};
use sha2::{Digest, Sha256};
use zeroize::Zeroizing;

use super::cipher::{IndexKey, SealingKey, TAG_BYTES, derive};
use super::wire::{self, Malformed, Parsed};
use crate::keys::{Passphrase, ReaderId, ReaderKey, ReaderPublicKey, Secret, fill_random};

const KEY_SLOT: u8 = 1;
const PASSPHRASE_SLOT: u8 = 2;
const WRAPPED_BYTES: usize = 32 + TAG_BYTES;
/// RFC 9106's second recommended option, for where memory is scarce.
const ARGON2_COST: [usize; 3] = [64 << 10, 3, 4];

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
pub struct Slot {
    lock: Lock,
    wrapped: Vec<u8>,
}

#[derive(Debug, Clone)]
enum Lock {
    Key {
        reader: ReaderId,
        encapsulated: [u8; 32],
    },
    Passphrase {
        salt: [u8; 16],
        cost: Params,
    },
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
                .map(|reader| Slot::for_key(reader, key, &binding))
                .collect(),
            Self::Passphrase(passphrase) => {
                Ok(vec![Slot::for_passphrase(passphrase, key, &binding)?])
            }
            Self::Anybody => Ok(Vec::new()),
        }
    }
}

impl Slot {
    /// The reader whose key opens it; none if a passphrase does.
    pub fn reader(&self) -> Option<ReaderId> {
        match self.lock {
            Lock::Key { reader, .. } => Some(reader),
            Lock::Passphrase { .. } => None,
        }
    }

    fn for_key(reader: &ReaderPublicKey, key: &IndexKey, binding: &[u8]) -> Result<Self> {
        let sealed = hpke::single_shot_seal::<AesGcm256, HkdfSha256, X25519HkdfSha256>(
            &OpModeS::Base,
            &reader.0,
            binding,
            &*key.0,
            &[],
        );
        let (encapsulated, wrapped) = sealed.map_err(|_| {
            Error::new(
                ErrorKind::Usage,
                format_args!("reader {}", reader.id()),
                "is a point that anybody could decrypt for",
                "ask for a key made by keygen",
            )
        })?;
        let lock = Lock::Key {
            reader: reader.id(),
            encapsulated: encapsulated.to_bytes().into(),
        };
        Ok(Self { lock, wrapped })
    }

    fn for_passphrase(passphrase: &Passphrase, key: &IndexKey, binding: &[u8]) -> Result<Self> {
        passphrase.check_unpadded(ErrorKind::Usage)?;
        let mut salt = [0; 16];
        fill_random(&mut salt)?;
        let cost = argon2_cost(ARGON2_COST).expect("the default cost is valid");
        // With room for the tag, so that sealing leaves no copy of the key behind.
        let mut plain = Vec::with_capacity(WRAPPED_BYTES);
        plain.extend(*key.0);
        let wrapped = stretch(passphrase, &salt, &cost, binding)?.seal(plain);
        Ok(Self {
            lock: Lock::Passphrase { salt, cost },
            wrapped,
        })
    }

    pub(super) fn open_with_key(&self, key: &ReaderKey, signer: &Certificate) -> Option<IndexKey> {
        let Lock::Key { encapsulated, .. } = &self.lock else {
            return None;
        };
        let encapsulated = Deserializable::from_bytes(encapsulated).ok()?;
        let plain = hpke::single_shot_open::<AesGcm256, HkdfSha256, X25519HkdfSha256>(
            &OpModeR::Base,
            &key.0,
            &encapsulated,
            &binding(signer),
            &self.wrapped,
            &[],
        );
        index_key(plain.ok()?)
    }

    pub(super) fn open_with_passphrase(
        &self,
        passphrase: &Passphrase,
        signer: &Certificate,
    ) -> Result<Option<IndexKey>> {
        let Lock::Passphrase { salt, cost } = &self.lock else {
            return Ok(None);
        };
        let key = stretch(passphrase, salt, cost, &binding(signer))?;
        match key.open(self.wrapped.clone()) {
            Some(plain) => Ok(index_key(plain)),
            None => passphrase
                .check_unpadded(ErrorKind::WrongKey)
                .map(|()| None),
        }
    }

    pub(super) fn parse(input: &mut &[u8]) -> Parsed<Self> {
        let lock = match input.try_get_u8()? {
            KEY_SLOT => Lock::Key {
                reader: ReaderId(wire::array(input)?),
                encapsulated: wire::array(input)?,
            },
            PASSPHRASE_SLOT => Lock::Passphrase {
                salt: wire::array(input)?,
                cost: argon2_cost([
                    wire::count(input, MAX_ARGON2_KIB, "KiB of Argon2 memory")?,
                    wire::count(input, MAX_ARGON2_PASSES, "Argon2 passes")?,
                    wire::count(input, MAX_ARGON2_LANES, "Argon2 lanes")?,
                ])?,
            },
            _ => return Err(Malformed::Invalid("a reader slot is of an unknown kind")),
        };
        Ok(Self {
            lock,
            wrapped: wire::take(input, WRAPPED_BYTES)?.to_vec(),
        })
    }

    pub(super) fn write(&self, output: &mut Vec<u8>) {
        match &self.lock {
            Lock::Key {
                reader,
                encapsulated,
            } => {
                output.put_u8(KEY_SLOT);
                output.put_slice(&reader.0);
                output.put_slice(encapsulated);
            }
            Lock::Passphrase { salt, cost } => {
                output.put_u8(PASSPHRASE_SLOT);
                output.put_slice(salt);
                for number in [cost.m_cost(), cost.t_cost(), cost.p_cost()] {
                    output.put_u32(number);
                }
            }
        }
        output.put_slice(&self.wrapped);
    }
}

/// Ties a slot to its signer, so that a vault that somebody else signs anew opens for nobody.
fn binding(signer: &Certificate) -> Vec<u8> {
    [
        b"classvault/1 slot\0",
        &Sha256::digest(signer.public_key())[..],
    ]
    .concat()
}

fn argon2_cost(cost: [usize; 3]) -> Parsed<Params> {
    let [kib, passes, lanes] = cost.map(|number| number as u32);
    Params::new(kib, passes, lanes, None)
        .map_err(|_| Malformed::Invalid("the Argon2 cost is below the minimum"))
}

fn stretch(
    passphrase: &Passphrase,
    salt: &[u8],
    cost: &Params,
    binding: &[u8],
) -> Result<SealingKey> {
    let failed = |error: &dyn std::fmt::Display| {
        let cause = format!("Argon2 failed: {error}");
        Error::new(
            ErrorKind::Io,
            "passphrase",
            cause,
            "give the process more memory",
        )
    };
    // The key follows from Argon2's last blocks, which the crate would free without wiping.
    let mut memory = Vec::new();
    memory
        .try_reserve_exact(cost.block_count())
        .map_err(|error| failed(&error))?;
    memory.resize(cost.block_count(), Block::new());
    let mut memory = Zeroizing::new(memory.into_boxed_slice());
    let mut stretched = Secret::default();
    let text = passphrase.expose().as_bytes();
    Argon2::new(Algorithm::Argon2id, Version::V0x13, cost.clone())
        .hash_password_into_with_memory(text, salt, &mut *stretched, &mut memory[..])
        .map_err(|error| failed(&error))?;
    Ok(SealingKey(derive(&*stretched, &[binding])))
}

fn index_key(plain: Vec<u8>) -> Option<IndexKey> {
    Some(IndexKey(Secret::new(
        Zeroizing::new(plain).as_slice().try_into().ok()?,
    )))
}
