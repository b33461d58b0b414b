//! The keys of publishers and readers.

mod command;
mod generate;
mod identity;
mod key_file;
mod keyring;
mod passphrase;
mod reader;
mod reader_public;
mod signing;
mod signing_config;
mod token;

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use classvault::limits::MAX_CREDENTIAL_FILE_BYTES;
use classvault::security::{pem_blocks, wrong_file};
use classvault::text::read_small_file;
use classvault::{Error, ErrorKind, Result};
use zeroize::Zeroizing;

pub use command::{KeyCommand, SigningCommand};
pub use generate::{generate, generate_reader, publish_reader, write_packing_secret};
pub use identity::SigningIdentity;
pub use keyring::{KeyProvider, Keyring};
pub use passphrase::Passphrase;
pub use reader::ReaderKey;
pub use reader_public::{Curve, ReaderId, ReaderPublicKey};
pub(crate) use signing::unusable_algorithm;
pub use signing::{PackingSecret, SigningKey};
pub use signing_config::SigningConfig;
pub use token::{TokenReaderKey, TokenSigningKey, TokenUri};

/// 32 secret bytes, wiped when dropped.
pub(crate) type Secret = Zeroizing<[u8; 32]>;

/// Fills `bytes` from the operating system's generator.
pub(crate) fn fill_random(bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes).map_err(|error| {
        Error::new(
            ErrorKind::Io,
            "random number generator",
            error,
            "check the operating system",
        )
    })
}

pub(crate) fn read(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    read_small_file(path, MAX_CREDENTIAL_FILE_BYTES)
}

pub(crate) fn pem_block(bytes: &[u8], label: &str) -> Option<Zeroizing<Vec<u8>>> {
    pem_blocks(bytes, label).into_iter().next()
}

/// In one buffer that never grows. The `pem` crate would leave copies of a private key behind.
pub(crate) fn to_pem(label: &str, der: &[u8]) -> Zeroizing<String> {
    let mut text = Zeroizing::new(String::with_capacity(2 * (der.len() + label.len()) + 64));
    text.extend(["-----BEGIN ", label, "-----\n"]);
    for line in der.chunks(48) {
        BASE64_STANDARD.encode_string(line, &mut text);
        text.push('\n');
    }
    text.extend(["-----END ", label, "-----\n"]);
    text
}
