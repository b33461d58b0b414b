//! Files that lie on no disk, laid over the real folders of this process.
//!
//! The executable exports `open`, `stat` and their kin, so the JDK's libraries call [`hooks`] in
//! place of the C library. A path that is not in the overlay goes straight on. One that is gets a
//! sealed `memfd`, filled when it is opened. Nothing is written, so nothing outlives the process.

mod children;
#[doc(hidden)]
pub mod exports;
#[doc(hidden)]
mod hooks;
#[doc(hidden)]
mod listing;
mod memory_file;
mod real;
mod tree;

use std::sync::OnceLock;

pub(super) use children::pass_files_to_children;
pub(super) use hooks::is_available;
pub(super) use memory_file::{end_boot, sealed_file};
pub(super) use tree::Overlay;

/// A process has one JVM, and so one overlay.
static OVERLAY: OnceLock<Overlay> = OnceLock::new();

impl Overlay {
    /// From now on, the process sees the files.
    pub(super) fn show(self) {
        if !self.is_empty() {
            OVERLAY.get_or_init(|| self);
        }
    }
}
