//! JARs as class sources, and their signatures.

mod archive;
mod central_directory;
mod data;
pub(crate) mod expected;
mod index;
mod signed;
mod verify;

pub use archive::Jar;
pub use signed::Signed;
pub use verify::verify;
