//! Linking: verification, preparation and resolution (JVMS chapter 5).
//!
//! [`ClassLoader::resolve_class`](crate::ClassLoader::resolve_class) links one class. [`Check`]
//! links a whole program and reports every problem in it. Neither runs any code.

mod access;
mod budget;
mod check;
mod constraints;
mod declaration;
mod fault;
mod format;
mod hierarchy;
mod initialize;
mod lookup;
mod prepare;
mod reference;
mod resolve;
mod state;
mod verify;

pub use crate::linkage_error::LinkageError;
pub use check::{Check, Problem, parse_name_list};
pub(crate) use declaration::Declaration;
pub(crate) use fault::{Failure, Fault, Finding};
pub(crate) use format::{check as check_format, check_up_to_name};
pub(crate) use hierarchy::{Supertypes, check_supertypes};
pub use prepare::{StaticField, Value};
pub use reference::{DeclaredMember, Reference};
pub(crate) use state::{LinkState, resolve_class};
