//! The Rust half of the classes in `java/`. They hold glue, and every decision is made here.

mod classes;
mod exhaustion;
mod failures;
mod fault;
mod glue;
mod jdk_fields;
mod mount;
#[macro_use]
mod natives;
mod resources;
mod signers;
mod stack;
mod streams;
mod urls;
mod values;

pub(crate) use classes::{Request, step_number};
pub(crate) use failures::{message_of, name_builder_methods, reason_of, take_failure};
pub(crate) use fault::{Fault, Outcome, Throw};
pub(crate) use glue::{CLASSES, Glue};
pub(crate) use mount::Mount;
pub(crate) use natives::{METHODS, register};
pub(crate) use resources::{Resource, to_array as resource_array};
pub(crate) use signers::describe_domain;
pub(crate) use stack::{on_a_fresh_stack, require_room_to_set_up};
pub(crate) use urls::{escaped_path, file_url, of_roots};
pub(crate) use values::{array, string_array, string_of, strings, texts};
