//! The index key, wrapped under a passphrase.

use argon2::{Algorithm, Argon2, Block, Params, Version};
use classvault::limits::vault::{MAX_ARGON2_KIB, MAX_ARGON2_LANES, MAX_ARGON2_PASSES};
use classvault::{Error, ErrorKind, Result};
use zeroize::Zeroizing;

use super::cipher::{IndexKey, SealingKey, derive};
use super::slot::WRAPPED_BYTES;
use super::wire::{self, Malformed, Parsed};
use crate::keys::{Passphrase, Secret, fill_random};

/// RFC 9106's second recommended option, for where memory is scarce.
const ARGON2_COST: [usize; 3] = [64 << 10, 3, 4];

/// The index key under a passphrase that Argon2id stretches.
#[derive(Debug, Clone)]
pub struct PassphraseSlot {
    salt: [u8; 16],
    cost: Params,
    wrapped: Vec<u8>,
}

impl PassphraseSlot {
    /// The index key, or none for a wrong passphrase.
    pub fn open(&self, passphrase: &Passphrase, binding: &[u8]) -> Result<Option<IndexKey>> {
        let key = stretch(passphrase, &self.salt, &self.cost, binding)?;
        match key.open(self.wrapped.clone()) {
            Some(plain) => Ok(IndexKey::from_bytes(&Zeroizing::new(plain))),
            None => passphrase
                .check_unpadded(ErrorKind::WrongKey)
                .map(|()| None),
        }
    }

    pub(super) fn seal(passphrase: &Passphrase, key: &IndexKey, binding: &[u8]) -> Result<Self> {
        passphrase.check_unpadded(ErrorKind::Usage)?;
        let mut salt = [0; 16];
        fill_random(&mut salt)?;
        let cost = argon2_cost(ARGON2_COST).expect("the default cost is valid");
        // With room for the tag, so that sealing leaves no copy of the key behind.
        let mut plain = Vec::with_capacity(WRAPPED_BYTES);
        plain.extend(*key.0);
        let wrapped = stretch(passphrase, &salt, &cost, binding)?.seal(plain);
        Ok(Self {
            salt,
            cost,
            wrapped,
        })
    }

    pub(super) fn parse(input: &mut &[u8]) -> Parsed<Self> {
        Ok(Self {
            salt: wire::array(input)?,
            cost: argon2_cost([
                wire::count(input, MAX_ARGON2_KIB, "KiB of Argon2 memory")?,
                wire::count(input, MAX_ARGON2_PASSES, "Argon2 passes")?,
                wire::count(input, MAX_ARGON2_LANES, "Argon2 lanes")?,
            ])?,
            wrapped: wire::take(input, WRAPPED_BYTES)?.to_vec(),
        })
    }

    pub(super) fn encode(&self) -> Vec<u8> {
        let cost = [self.cost.m_cost(), self.cost.t_cost(), self.cost.p_cost()];
        let cost = cost.map(u32::to_be_bytes);
        [&self.salt, cost.as_flattened(), &self.wrapped].concat()
    }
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
