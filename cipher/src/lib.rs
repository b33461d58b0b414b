//! AES-256-GCM without associated data.
//!
//! The `aes-gcm` crate is generic, so it is compiled with the settings of whoever calls it. Its
//! callers are built for size, which makes it several times slower. This crate is built for speed.

use aes_gcm::{AeadInOut, Aes256Gcm, KeyInit};

/// The nonce for a key that only ever seals one plaintext.
pub const ZERO_NONCE: &[u8; 12] = &[0; 12];

/// What sealing adds to a plaintext.
pub const TAG_BYTES: usize = 16;

/// Encrypts in place, and appends the tag. No other plaintext may have this key and nonce.
///
/// # Panics
///
/// If there are more than 64 GiB.
pub fn seal(key: &[u8; 32], nonce: &[u8; 12], mut bytes: Vec<u8>) -> Vec<u8> {
    // Growing by itself, the vector would double.
    bytes.reserve_exact(TAG_BYTES);
    Aes256Gcm::new(key.into())
        .encrypt_in_place(nonce.into(), &[], &mut bytes)
        .expect("it is below GCM's limit");
    bytes
}

/// Decrypts in place. None if the tag does not match.
pub fn open(key: &[u8; 32], nonce: &[u8; 12], mut bytes: Vec<u8>) -> Option<Vec<u8>> {
    let opened = Aes256Gcm::new(key.into()).decrypt_in_place(nonce.into(), &[], &mut bytes);
    opened.ok().map(|()| bytes)
}
