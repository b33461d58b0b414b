//! Class loaders and classes in Rust, with no JVM running.

mod builder;
mod class;
mod class_loader;
mod delegation;
mod stats;

pub use builder::ClassLoaderBuilder;
pub use class::Class;
pub use class_loader::ClassLoader;
pub use delegation::{Delegation, Route};
pub use stats::{Counters, Stats};
