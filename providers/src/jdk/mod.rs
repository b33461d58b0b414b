//! The JDK's own class loaders, read from its files with no JVM running.

mod home;
mod image;
mod image_file;
mod library;
mod loaders;

pub use home::JavaHome;
