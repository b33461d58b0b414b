//! Linking: verification, preparation and resolution (JVMS chapter 5).

mod linkage_error;

pub use linkage_error::LinkageError;
