//! Finds fields and methods in a hierarchy (JVMS 5.4.3.2 to 5.4.3.4).

use std::fmt;
use std::sync::Arc;

use foldhash::HashSet;

use super::declaration::{CONSTRUCTOR, MemberTable, Signature, Span};
use crate::Class;
use crate::classfile::descriptor::show_member;
use crate::classfile::{Access, decode};

/// A field or method in the class that declares it.
#[derive(Clone, Copy)]
pub(crate) struct MemberOf<'c> {
    pub class: &'c Arc<Class>,
    pub is_method: bool,
    /// Its place among the fields or the methods of the class file.
    pub position: u16,
}

impl<'c> MemberOf<'c> {
    #[inline]
    fn table(self) -> &'c MemberTable {
        let declaration = &self.class.declaration;
        if self.is_method {
            &declaration.methods
        } else {
            &declaration.fields
        }
    }

    #[inline]
    pub fn access(self) -> Access {
        self.table().access(self.position)
    }

    #[inline]
    pub fn signature(self) -> Signature<'c> {
        self.table().signature(self.position)
    }

    /// Whether this method takes part in overriding.
    #[inline]
    pub fn is_virtual(self) -> bool {
        !self.access().has_any(Access::PRIVATE | Access::STATIC)
            && self.signature().name != CONSTRUCTOR
    }

    /// Whether a method of `subclass` with the same signature overrides this one (JVMS 5.4.5).
    pub fn can_be_overridden_in(self, subclass: &Class) -> bool {
        self.is_virtual()
            && (self.access().has_any(Access::PUBLIC | Access::PROTECTED)
                || self.class.shares_package(subclass))
    }
}

impl fmt::Display for MemberOf<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&show_qualified(self.class, self.signature()))
    }
}

/// A member as messages name it: `void p.A.run(int)`.
pub(super) fn show_qualified(class: &Class, signature: Signature<'_>) -> String {
    show_member(
        &format!("{}.{}", class.name(), decode(signature.name)),
        signature.descriptor,
    )
}

impl Class {
    #[inline]
    pub(crate) fn method(self: &Arc<Self>, position: u16) -> MemberOf<'_> {
        MemberOf {
            class: self,
            is_method: true,
            position,
        }
    }

    pub(crate) fn methods(self: &Arc<Self>) -> impl Iterator<Item = MemberOf<'_>> {
        (0..self.declaration.methods.count()).map(|position| self.method(position))
    }

    #[inline]
    pub(crate) fn declared_method(
        self: &Arc<Self>,
        signature: Signature<'_>,
    ) -> Option<MemberOf<'_>> {
        self.declaration
            .methods
            .find(signature)
            .map(|position| self.method(position))
    }

    /// Searches each class of the lineage, and its interfaces before its superclass.
    pub(crate) fn find_field(self: &Arc<Self>, signature: Signature<'_>) -> Option<MemberOf<'_>> {
        self.lineage().find_map(|class| {
            let mut places = std::iter::once(class).chain(class.own_interfaces());
            places.find_map(|class| {
                let position = class.declaration.fields.find(signature)?;
                Some(MemberOf {
                    class,
                    is_method: false,
                    position,
                })
            })
        })
    }

    /// Searches the class and its superclasses.
    pub(crate) fn find_class_method(
        self: &Arc<Self>,
        signature: Signature<'_>,
    ) -> Option<MemberOf<'_>> {
        self.lineage()
            .find_map(|class| class.declared_method(signature))
    }

    /// Searches as a method reference to this class or interface does.
    pub(crate) fn find_method(self: &Arc<Self>, signature: Signature<'_>) -> Option<MemberOf<'_>> {
        // An interface has only the public instance methods of `Object`.
        let is_member = |method: &MemberOf<'_>| {
            !self.is_interface()
                || Arc::ptr_eq(method.class, self)
                || (method.access().has(Access::PUBLIC) && !method.access().has(Access::STATIC))
        };
        self.find_class_method(signature)
            .filter(is_member)
            .or_else(|| {
                let declared = self
                    .all_interfaces()
                    .iter()
                    .filter_map(|interface| interface.declared_method(signature));
                let candidates =
                    most_specific(declared.filter(|method| method.is_virtual()).collect());
                candidates
                    .into_iter()
                    .min_by_key(|method| method.access().has(Access::ABSTRACT))
            })
    }

    /// The steps that looking for a member through this class may take.
    #[inline]
    pub(crate) fn search_cost(&self, signature: Signature<'_>) -> usize {
        self.supertypes.depth
            + self.all_interfaces().len()
            + signature.name.len()
            + signature.descriptor.len()
    }

    /// Whether a sorted list from this class's file names `other`.
    pub(crate) fn lists(&self, names: &[Span], other: &Self) -> bool {
        names
            .binary_search_by_key(&other.internal_name(), |name| name.within(self.bytes()))
            .is_ok()
    }
}

/// Of interface methods with one signature, those that no other one overrides (JVMS 5.4.3.3).
pub(super) fn most_specific(mut methods: Vec<MemberOf<'_>>) -> Vec<MemberOf<'_>> {
    if methods.len() > 1 {
        let extended = methods
            .iter()
            .flat_map(|method| method.class.all_interfaces());
        let overridden: HashSet<_> = extended.map(Arc::as_ptr).collect();
        methods.retain(|method| !overridden.contains(&Arc::as_ptr(method.class)));
    }
    methods
}
