//! Class loaders and classes in Rust, with no JVM running.

mod builder;
mod class;
mod class_loader;
mod define;
mod delegation;
mod fetch;
mod modules;
mod namespace;
mod stats;

pub use builder::ClassLoaderBuilder;
pub use class::Class;
pub(crate) use class::Home;
pub use class_loader::ClassLoader;
pub use delegation::{Delegation, Routes, Step};
pub use stats::{Counters, Stats};
