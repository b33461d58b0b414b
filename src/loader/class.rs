use std::fmt;
use std::sync::{Arc, Weak};

use bytes::Bytes;

use super::ClassLoader;
use super::class_loader::Shared;
use crate::security::{ProtectionDomain, Signers};
use crate::{Admitted, Package};

/// A defined class. Its identity is its name and its defining loader.
pub struct Class {
    pub(super) admitted: Admitted,
    /// Weak, because the loader holds its classes.
    pub(super) loader: Weak<Shared>,
    pub(super) superclass: Option<Arc<Class>>,
    pub(super) interfaces: Vec<Arc<Class>>,
}

impl Class {
    /// The binary name.
    pub fn name(&self) -> &str {
        self.admitted.name()
    }

    /// The class file.
    pub fn bytes(&self) -> &Bytes {
        self.admitted.bytes()
    }

    /// The defining loader, unless it has been dropped.
    pub fn loader(&self) -> Option<ClassLoader> {
        self.loader.upgrade().map(ClassLoader)
    }

    /// The protection domain.
    pub fn protection_domain(&self) -> &Arc<ProtectionDomain> {
        self.admitted.domain()
    }

    /// The signers.
    pub fn signers(&self) -> &Signers {
        self.protection_domain().code_source().signers()
    }

    /// The run-time package.
    pub fn package(&self) -> &Package {
        self.admitted.package()
    }

    /// The superclass. Supertypes are loaded only by loaders that descend from a JDK's.
    pub fn superclass(&self) -> Option<&Arc<Class>> {
        self.superclass.as_ref()
    }

    /// The direct superinterfaces.
    pub fn interfaces(&self) -> &[Arc<Class>] {
        &self.interfaces
    }
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        self.loader.ptr_eq(&other.loader) && self.name() == other.name()
    }
}

impl Eq for Class {}

impl fmt::Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "class {}", self.name())
    }
}
