//! A class's supertypes, and whether it may have them (JVMS 5.3.5).

use std::sync::Arc;

use foldhash::HashSet;

use super::access::require_class_access;
use super::budget::Exhausted;
use super::{Fault, LinkageError};
use crate::classfile::Access;
use crate::limits::class::{MAX_HIERARCHY_DEPTH, MAX_SUPERINTERFACES};
use crate::{Class, ClassLoader};

pub(crate) struct Supertypes {
    pub superclass: Option<Arc<Class>>,
    pub interfaces: Vec<Arc<Class>>,
    /// Direct and inherited, each once. Shared with the superclass if the class adds none.
    all_interfaces: Arc<[Arc<Class>]>,
    /// How many at the start of that list come through `interfaces`, depth first.
    own_interfaces: usize,
    /// The number of classes in the longest chain from this one upward.
    pub depth: usize,
}

impl Supertypes {
    pub const TOO_DEEP: Exhausted = Exhausted("levels of supertypes");

    pub fn new(
        superclass: Option<Arc<Class>>,
        interfaces: Vec<Arc<Class>>,
    ) -> Result<Self, Exhausted> {
        let depths = superclass
            .iter()
            .chain(&interfaces)
            .map(|class| class.supertypes.depth);
        let depth = 1 + depths.max().unwrap_or(0);
        if depth > MAX_HIERARCHY_DEPTH {
            return Err(Self::TOO_DEEP);
        }
        let inherited = superclass
            .as_ref()
            .map(|class| &class.supertypes.all_interfaces);
        let mut all_interfaces = inherited.cloned().unwrap_or_default();
        let mut own_interfaces = 0;
        if !interfaces.is_empty() {
            let mut seen = HashSet::default();
            let mut is_new = |class: &&Arc<Class>| seen.insert(Arc::as_ptr(class));
            let own = interfaces
                .iter()
                .flat_map(|direct| std::iter::once(direct).chain(direct.all_interfaces()));
            let mut list: Vec<_> = own
                .filter(&mut is_new)
                .take(MAX_SUPERINTERFACES + 1)
                .collect();
            own_interfaces = list.len();
            list.extend(all_interfaces.iter().filter(is_new));
            all_interfaces = list.into_iter().cloned().collect();
        }
        if all_interfaces.len() > MAX_SUPERINTERFACES {
            return Err(Exhausted("interfaces"));
        }
        Ok(Self {
            superclass,
            interfaces,
            all_interfaces,
            own_interfaces,
            depth,
        })
    }
}

impl Class {
    /// The class and its superclasses, nearest first.
    #[inline]
    pub(crate) fn lineage(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Self>> {
        std::iter::successors(Some(self), |class| class.superclass())
    }

    /// Every interface that it implements or extends.
    #[inline]
    pub(crate) fn all_interfaces(&self) -> &[Arc<Self>] {
        &self.supertypes.all_interfaces
    }

    /// The interfaces that it names itself, and those that they extend.
    pub(crate) fn own_interfaces(&self) -> &[Arc<Self>] {
        &self.all_interfaces()[..self.supertypes.own_interfaces]
    }

    /// The class, its superclasses and its interfaces.
    pub(crate) fn ancestry(self: &Arc<Self>) -> impl Iterator<Item = &Arc<Self>> {
        self.lineage().chain(self.all_interfaces())
    }

    /// Whether `other` is this class or one of its superclasses.
    pub(crate) fn is_subclass_of(self: &Arc<Self>, other: &Arc<Self>) -> bool {
        self.lineage().any(|class| Arc::ptr_eq(class, other))
    }
}

/// Checks a class that `loader` is about to define against its direct supertypes.
pub(crate) fn check_supertypes(class: &Arc<Class>, loader: &ClassLoader) -> Result<(), Arc<Fault>> {
    let incompatible = |supertype: &Class, cause: &str| {
        let cause = format_args!("{} {cause}", supertype.name());
        Err(Fault::of(
            LinkageError::IncompatibleClassChange,
            supertype,
            cause,
        ))
    };
    // Up to Java 15, HotSpot left `final` to the verifier.
    let final_error = if loader.release() < 16 {
        LinkageError::Verify
    } else {
        LinkageError::IncompatibleClassChange
    };
    if let Some(interface) = class.interfaces().iter().find(|each| !each.is_interface()) {
        return incompatible(interface, "is a class, but is implemented as an interface");
    }
    if let Some(superclass) = class.superclass() {
        if superclass.is_interface() {
            return incompatible(superclass, "is an interface, but is extended as a class");
        }
        if superclass.access().has(Access::FINAL) {
            let cause = format_args!("{} is final, but is extended", superclass.name());
            return Err(Fault::of(final_error, superclass, cause));
        }
    }
    for supertype in class.superclass().into_iter().chain(class.interfaces()) {
        if !permits(supertype, class) {
            return incompatible(supertype, "is sealed, and does not permit this subtype");
        }
        require_class_access(class, loader, supertype)?;
    }
    let has_final_methods =
        |superclass: &&Arc<Class>| superclass.declaration.methods.any_access.has(Access::FINAL);
    for superclass in class.lineage().skip(1).filter(has_final_methods) {
        for method in class.methods().filter(|method| method.is_virtual()) {
            if let Some(inherited) = superclass.declared_method(method.signature())
                && inherited.access().has(Access::FINAL)
                && inherited.can_be_overridden_in(class)
            {
                let cause = format_args!("{inherited} is final, but is overridden");
                return Err(Fault::of(final_error, superclass, cause));
            }
        }
    }
    Ok(())
}

fn permits(supertype: &Class, class: &Class) -> bool {
    supertype
        .declaration
        .kin
        .permitted_subclasses
        .as_ref()
        .is_none_or(|permitted| {
            supertype.shares_loader(class)
                && (class.access().has(Access::PUBLIC) || supertype.shares_package(class))
                && supertype.lists(permitted, class)
        })
}
