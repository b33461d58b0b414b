//! Flags that several commands share.

mod access;
pub mod network;

use std::ffi::OsString;

use classvault::{Result, Url};
use classvault_providers::location;

pub use access::Access;

/// Reads LOCATION arguments. Clap would echo a bad one, credentials and all.
pub fn locations(arguments: &[OsString]) -> Result<Vec<Url>> {
    arguments.iter().map(location::parse).collect()
}
