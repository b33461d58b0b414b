//! Class loading with pluggable sources, signers and protection domains.
//!
//! A [`ClassSource`] supplies bytes, a [`ClassPath`] orders sources, and a [`Gate`] admits a class
//! after checking its name, format, signers and seal. [`ClassLoader`] builds on them in Rust, and
//! the `classvault-jvm` crate in a real JVM. The providers are in `classvault-providers`.
//!
//! All that loads, links or verifies is in the default feature `loader`. A crate that only
//! implements [`ClassSource`] can turn it off.

pub mod contract;
mod directories;
mod error;
pub mod limits;
mod linkage_error;
mod manifest;
pub mod name;
mod setting;
mod source;
pub mod text;

#[cfg(feature = "loader")]
mod class_path;
#[cfg(feature = "loader")]
pub mod classfile;
#[cfg(feature = "loader")]
mod gate;
#[cfg(feature = "loader")]
pub mod link;
#[cfg(feature = "loader")]
mod loader;
#[cfg(feature = "loader")]
mod package;
#[cfg(feature = "loader")]
mod pattern;
#[cfg(feature = "loader")]
pub mod security;

pub use async_trait::async_trait;
pub use bytes::Bytes;
pub use url::Url;

pub use directories::{Directories, implied_directories, with_directories};
pub use error::{Error, ErrorKind, Result};
pub use linkage_error::LinkageError;
pub use manifest::*;
pub use setting::Setting;
pub use source::{ClassSource, Content, ContentStream, Entry, Modified};

#[cfg(feature = "loader")]
pub use {
    class_path::{ClassPath, Found, Root},
    gate::{Admitted, Gate},
    loader::*,
    package::{PACKAGE_ATTRIBUTES, Package},
    security::{CodeSource, ProtectionDomain},
};
