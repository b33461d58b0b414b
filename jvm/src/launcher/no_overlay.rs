//! Stands in for the overlay on systems that cannot have one, where members keep `cv:` URLs.

use classvault::Result;
use classvault_providers::open::Placed;
use jni::Env;
use jni::objects::JObject;

#[derive(Default)]
pub(super) struct Overlay;

impl Overlay {
    pub(super) fn add(&mut self, _member: &Placed) -> Result<()> {
        Ok(())
    }

    pub(super) fn show(self) {}
}

pub(super) fn is_available() -> bool {
    false
}

pub(super) fn pass_files_to_children(_: &mut Env<'_>, _: &JObject<'_>) -> jni::errors::Result<()> {
    Ok(())
}
