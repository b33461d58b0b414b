//! Reads class files (JVMS chapter 4) in place.
//!
//! [`ClassFile::parse`] checks only the structure, which is all that it takes to find a class's
//! name safely. Whether a JVM would accept the contents is a question for [`crate::link`].

mod access;
mod attribute;
mod class;
mod code;
pub(crate) mod descriptor;
mod error;
pub(crate) mod handle_kind;
mod instruction;
mod member;
mod module;
pub(crate) mod opcode;
mod pool;
mod reader;

pub use access::Access;
pub use attribute::{Attribute, Attributes};
pub use class::ClassFile;
pub(crate) use code::{Code, Handler};
pub use error::FormatError;
pub(crate) use instruction::{Instruction, Switch};
pub use member::{Member, Members};
pub use module::Module;
pub(crate) use pool::MemberRef;
pub use pool::{Constant, ConstantPool, MemberKind};
pub(crate) use reader::{Reader, Rows};

/// The major version that a Java release introduced.
pub(crate) const fn major_version(release: u16) -> u16 {
    release.saturating_add(44)
}

/// Modified UTF-8 as text, with U+FFFD for a lone surrogate.
pub(crate) fn decode(text: &[u8]) -> std::borrow::Cow<'_, str> {
    simd_cesu8::mutf8::decode_lossy(text)
}
