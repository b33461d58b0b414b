//! The Rust half of the classes in `java/`. They hold glue, and every decision is made here.

mod classes;
mod fault;
mod glue;
mod jdk_fields;
mod mount;
mod natives;
mod parent;
mod resources;
mod signers;
mod streams;
mod urls;
mod values;

pub(crate) use fault::{Fault, Outcome};
pub(crate) use glue::Glue;
pub(crate) use mount::Mount;
pub(crate) use parent::JdkPackages;
pub(crate) use values::{array, string_of};
