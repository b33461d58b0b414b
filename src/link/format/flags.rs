//! Which access flags go together (JVMS 4.1, 4.5, 4.6).

use super::{Checked, Checker, require};
use crate::classfile::{Access as A, FormatError};
use crate::link::declaration::{CLASS_INITIALIZER, CONSTRUCTOR};

impl Checker<'_> {
    /// Checks the flags of a class or nested class, and gives them as the JVM understands them.
    pub(super) fn class_flags(&self, mut access: A, at: usize) -> Checked<A> {
        let is_interface = access.has(A::INTERFACE);
        if is_interface && !self.since(6) {
            access = access | A::ABSTRACT;
        }
        let forbidden = if is_interface {
            A::SUPER | A::ENUM
        } else {
            A::ANNOTATION
        };
        let illegal = access.has(A::ABSTRACT | A::FINAL)
            || (is_interface && !access.has(A::ABSTRACT))
            || (self.since(5) && access.has_any(forbidden))
            || (self.since(9) && access.has(A::MODULE));
        verdict(!illegal, "class", access, at)
    }

    pub(super) fn field_flags(&self, access: A, at: usize) -> Checked<A> {
        let legal = if self.file.access().has(A::INTERFACE) {
            access.has(A::PUBLIC | A::STATIC | A::FINAL)
                && !access.has_any(A::VOLATILE | A::TRANSIENT | self.flags_since(5, A::ENUM))
        } else {
            !access.has(A::FINAL | A::VOLATILE)
        };
        verdict(legal && has_one_visibility(access), "field", access, at)
    }

    /// Checks the flags of a method, and gives them as the JVM understands them.
    pub(super) fn method_flags(&self, name: &[u8], access: A, at: usize) -> Checked<A> {
        if name == CLASS_INITIALIZER {
            require(
                !self.since(7) || access.has(A::STATIC),
                at,
                "<clinit> is not static",
            )?;
            return Ok(A::STATIC);
        }
        let strict = if self.since(17) {
            A::default()
        } else {
            A::STRICT
        };
        let mut forbidden = A::default();
        if access.has(A::ABSTRACT) {
            forbidden =
                A::FINAL | A::NATIVE | A::STATIC | self.flags_since(5, A::SYNCHRONIZED | strict);
        }
        let legal = if self.file.access().has(A::INTERFACE) {
            require(name != CONSTRUCTOR, at, "an interface has a constructor")?;
            forbidden = forbidden
                | A::FINAL
                | A::NATIVE
                | self.flags_since(5, A::PROTECTED | A::SYNCHRONIZED);
            if self.since(8) {
                access.has(A::PUBLIC) != access.has(A::PRIVATE)
                    && !access.has(A::PRIVATE | A::ABSTRACT)
            } else {
                access.has(A::PUBLIC | A::ABSTRACT)
                    && !access.has_any(self.flags_since(5, A::PRIVATE))
            }
        } else {
            if name == CONSTRUCTOR {
                forbidden = A::STATIC
                    | A::FINAL
                    | A::SYNCHRONIZED
                    | A::NATIVE
                    | A::ABSTRACT
                    | self.flags_since(5, A::BRIDGE);
            }
            has_one_visibility(access) && !access.has(A::PRIVATE | A::ABSTRACT)
        };
        verdict(legal && !access.has_any(forbidden), "method", access, at)
    }

    /// `flags` in a class file of this release or later, and none in an older one.
    fn flags_since(&self, release: u16, flags: A) -> A {
        if self.since(release) {
            flags
        } else {
            A::default()
        }
    }
}

fn has_one_visibility(access: A) -> bool {
    (access.0 & (A::PUBLIC | A::PROTECTED | A::PRIVATE).0).count_ones() <= 1
}

fn verdict(legal: bool, owner: &str, access: A, at: usize) -> Checked<A> {
    if legal {
        return Ok(access);
    }
    Err(FormatError::new(
        at,
        format!("a {owner} has the illegal flags {:#06x}", access.0),
    ))
}
