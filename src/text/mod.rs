//! Text that crosses to or from people: names on a terminal, URLs in messages, hand-edited files.

mod printable;
mod redaction;
#[cfg(feature = "loader")]
mod small_file;

pub use printable::{Printable, PrintableJson};
pub use redaction::redacted;
#[cfg(feature = "loader")]
pub use small_file::*;
