//! Class loading with pluggable sources, signers and protection domains.

pub mod classfile;
mod error;
pub mod limits;
pub mod link;
pub mod text;

pub use error::{Error, ErrorKind, Result};
