//! Stands in for the overlay on systems that cannot have one, where members keep `cv:` URLs.

use std::io;
use std::path::Path;
use std::sync::Arc;

use classvault::{ClassSource, Error, Result};
use classvault_providers::open::Placed;
use jni::Env;
use jni::objects::JObject;

#[derive(Default)]
pub(super) struct Overlay {}

impl Overlay {
    pub(super) fn add(&mut self, _member: &Placed) -> Result<()> {
        Ok(())
    }

    pub(super) fn add_stand_in(&mut self, _: &Placed, _size: u64, _: Arc<dyn ClassSource>) {}

    pub(super) fn add_twin(&mut self, _: &Path, _member: &Placed) -> Result<()> {
        Ok(())
    }

    pub(super) fn show(self) {}
}

pub(super) fn end_boot() {}

type WriteAt<'a> = &'a (dyn Fn(&[u8], u64) -> io::Result<()> + Sync);

pub(super) fn sealed_file(_: impl FnOnce(WriteAt<'_>) -> Result<()>) -> Result<String> {
    Err(Error::io(
        "a file in memory",
        io::ErrorKind::Unsupported.into(),
    ))
}

pub(super) fn is_available() -> bool {
    false
}

pub(super) fn pass_files_to_children(_: &mut Env<'_>, _: &JObject<'_>) -> jni::errors::Result<()> {
    Ok(())
}

#[doc(hidden)]
pub mod exports {
    #[doc(hidden)]
    #[macro_export]
    macro_rules! export_file_hooks {
        () => {};
    }
}
