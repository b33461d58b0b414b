//! JARs as class sources, and their signatures.

mod archive;
mod central_directory;
mod data;
mod index;

pub use archive::Jar;
