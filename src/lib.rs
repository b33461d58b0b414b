//! Class loading with pluggable sources, signers and protection domains.
//!
//! A [`ClassSource`] supplies bytes, a [`ClassPath`] orders sources, and a [`Gate`] admits a class
//! after checking its name, format, signers and seal. [`ClassLoader`] builds on them in Rust, and
//! the `classvault-jvm` crate in a real JVM. The providers are in `classvault-providers`.

mod class_path;
pub mod classfile;
pub mod contract;
mod error;
mod gate;
pub mod limits;
pub mod link;
mod loader;
mod manifest;
pub mod name;
mod package;
pub mod security;
mod setting;
mod source;
pub mod text;

pub use async_trait::async_trait;
pub use bytes::Bytes;
pub use url::Url;

pub use class_path::{ClassPath, Found, Root};
pub use error::{Error, ErrorKind, Result};
pub use gate::{Admitted, Gate};
pub use loader::*;
pub use manifest::*;
pub use package::{PACKAGE_ATTRIBUTES, Package};
pub use security::{CodeSource, ProtectionDomain};
pub use setting::Setting;
pub use source::{ClassSource, Content, ContentStream, Entry, Modified};
