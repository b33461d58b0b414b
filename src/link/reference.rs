//! Direct references, as the public API shows them.

use std::fmt;
use std::sync::{Arc, Weak};

use super::lookup::MemberOf;
use crate::classfile::{Access, decode};
use crate::{Class, Result};

/// What a symbolic reference has been resolved to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Reference {
    /// A class or interface, named by itself or as the element of an array.
    Class(Arc<Class>),
    /// A field.
    Field(DeclaredMember),
    /// A method or constructor.
    Method(DeclaredMember),
}

/// A field or method in the class that declares it, which may be a supertype of the one named.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct DeclaredMember {
    class: Arc<Class>,
    is_method: bool,
    position: u16,
}

impl DeclaredMember {
    /// The class that declares it.
    pub fn class(&self) -> &Arc<Class> {
        &self.class
    }

    /// Its name.
    pub fn name(&self) -> String {
        decode(self.borrowed().signature().name).into_owned()
    }

    /// Its descriptor, such as `(I)V`.
    pub fn descriptor(&self) -> String {
        decode(self.borrowed().signature().descriptor).into_owned()
    }

    /// Its access flags.
    pub fn access(&self) -> Access {
        self.borrowed().access()
    }

    pub(super) fn borrowed(&self) -> MemberOf<'_> {
        MemberOf {
            class: &self.class,
            is_method: self.is_method,
            position: self.position,
        }
    }
}

impl fmt::Display for DeclaredMember {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.borrowed().fmt(f)
    }
}

/// A [`Reference`] as a class keeps it. It is weak, because classes refer to each other.
pub(super) struct Target {
    class: Weak<Class>,
    /// Whether it is a method, and its position.
    member: Option<(bool, u16)>,
}

impl Target {
    pub fn class(class: &Arc<Class>) -> Self {
        Self {
            class: Arc::downgrade(class),
            member: None,
        }
    }

    pub fn member(member: MemberOf<'_>) -> Self {
        Self {
            member: Some((member.is_method, member.position)),
            ..Self::class(member.class)
        }
    }

    /// The reference, unless the loader that holds its class has been dropped.
    pub fn upgrade(&self) -> Option<Reference> {
        let class = self.class.upgrade()?;
        let Some((is_method, position)) = self.member else {
            return Some(Reference::Class(class));
        };
        let member = DeclaredMember {
            class,
            is_method,
            position,
        };
        Some(if is_method {
            Reference::Method(member)
        } else {
            Reference::Field(member)
        })
    }
}

impl Class {
    /// The outcome of each symbolic reference in the class's code, in order of first use. There is
    /// none before [`resolve_class`](crate::ClassLoader::resolve_class) has come as far as that.
    pub fn references(&self) -> impl Iterator<Item = Result<Reference>> {
        let outcomes = self
            .state
            .resolution
            .get()
            .into_iter()
            .flat_map(|resolution| &resolution.outcomes);
        outcomes.filter_map(|outcome| match outcome {
            Ok(target) => target.as_ref()?.upgrade().map(Ok),
            Err(fault) => Some(Err(fault.to_error(self.name()))),
        })
    }
}
