//! Flags that several commands share, on their way into a `Config`.

mod access;
pub mod network;

pub use access::{Access, opener};
