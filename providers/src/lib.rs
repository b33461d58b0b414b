//! Class sources: directories, JARs and vaults, on disk or over HTTP.
//!
//! [`open::Opener`] turns a path or URL into class path roots under the trust rules. Below it,
//! a [`transport`] moves bytes and a container ([`jar`], [`vault`]) reads them.

pub mod atomic;
pub mod config;
pub mod directory;
pub mod export;
pub mod jar;
pub mod jdk;
pub mod keys;
pub mod location;
pub mod memory;
pub mod open;
mod os;
pub mod pack;
pub mod profile;
pub mod remote;
pub mod transport;
pub mod vault;
