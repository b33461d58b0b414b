//! The JDK's own class loaders, read from its files with no JVM running.

mod home;
mod image;
mod loaders;

pub use home::JavaHome;
