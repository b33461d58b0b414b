//! Encrypted, signed archives.
