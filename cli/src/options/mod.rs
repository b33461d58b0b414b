//! Flags that several commands share, on their way into a `Config`.

mod access;
pub mod network;
mod signing;

pub use access::{Access, opener};
pub use signing::{SIGNERS, Signing, keystore_password};
