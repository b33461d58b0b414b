//! Class sources: directories, JARs and vaults, on disk or over HTTP.
//!
//! [`open::Opener`] turns a path or URL into class path roots under the trust rules. Below it,
//! a [`transport`] moves bytes and a container ([`jar`], [`vault`]) reads them.

// Built-in providers name the crate as any other would, and the tests compile them outside it.
extern crate self as classvault_providers;

pub mod atomic;
pub mod config;
pub mod directory;
pub mod export;
pub mod jar;
pub mod jdk;
pub mod keys;
pub mod location;
pub mod maven;
pub mod memory;
pub mod open;
mod os;
pub mod pack;
pub mod profile;
pub mod remote;
pub mod transport;
pub mod vault;
