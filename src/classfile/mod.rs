//! Reads class files (JVMS chapter 4) in place.
//!
//! [`ClassFile::parse`] checks only the structure, which is all that it takes to find a class's
//! name safely. Whether a JVM would accept the contents is a question for [`crate::link`].

mod attribute;
mod class;
mod error;
mod member;
mod pool;
mod reader;

pub use attribute::{Attribute, Attributes};
pub use class::ClassFile;
pub use error::FormatError;
pub use member::{Member, Members};
pub use pool::{Constant, ConstantPool, MemberKind};
