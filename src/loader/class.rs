use std::fmt;
use std::sync::{Arc, Weak};

use bytes::Bytes;

use super::ClassLoader;
use super::class_loader::Shared;
use crate::classfile::{Access, ClassFile};
use crate::link::{Declaration, LinkState, LinkageError, Supertypes};
use crate::security::{ProtectionDomain, Signers};
use crate::{Admitted, Error, ErrorKind, Package, Result};

/// A defined class. Its identity is its name and its defining loader.
pub struct Class {
    pub(super) admitted: Admitted,
    /// Weak, because the loader holds its classes.
    pub(super) loader: Weak<Shared>,
    /// Its position in the loader's class path, unless it was defined from bytes.
    pub(crate) root: Option<usize>,
    pub(crate) home: Home,
    pub(crate) declaration: Declaration,
    pub(crate) supertypes: Supertypes,
    pub(crate) state: LinkState,
}

/// Where a class stands in the module system.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Home {
    /// In its loader's unnamed module.
    ClassPath,
    /// In a package that the JDK exports.
    Exported,
    /// In a package that the JDK's module of this name keeps to itself.
    Concealed(Arc<str>),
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
        self.supertypes.superclass.as_ref()
    }

    /// The direct superinterfaces.
    pub fn interfaces(&self) -> &[Arc<Class>] {
        &self.supertypes.interfaces
    }

    /// The access flags.
    pub fn access(&self) -> Access {
        self.declaration.access
    }

    /// Whether it is an interface.
    pub fn is_interface(&self) -> bool {
        self.access().has(Access::INTERFACE)
    }

    #[inline]
    pub(crate) fn internal_name(&self) -> &[u8] {
        self.declaration.name.within(self.bytes())
    }

    pub(crate) fn is_in_jdk(&self) -> bool {
        self.home != Home::ClassPath
    }

    pub(crate) fn is_defined_by(&self, loader: &ClassLoader) -> bool {
        std::ptr::eq(self.loader.as_ptr(), Arc::as_ptr(&loader.0))
    }

    #[inline]
    pub(crate) fn shares_loader(&self, other: &Self) -> bool {
        self.loader.ptr_eq(&other.loader)
    }

    /// Whether both have one loader and one package name, for which the gate keeps one `Package`.
    #[inline]
    pub(crate) fn shares_package(&self, other: &Self) -> bool {
        Arc::ptr_eq(self.admitted.package(), other.admitted.package())
    }

    /// What messages call the JAR, directory or JDK that supplied it.
    pub(crate) fn root_name(&self) -> Option<String> {
        let loader = self.loader()?;
        if self.is_in_jdk() {
            return Some(format!("JDK {}", loader.release()));
        }
        Some(loader.class_path().roots()[self.root?].name.clone())
    }

    /// The class file, read again: its index would cost more to keep than to rebuild.
    pub(crate) fn file(&self) -> Result<ClassFile<'_>> {
        let kind = LinkageError::ClassFormat;
        ClassFile::parse(self.bytes()).map_err(|error| {
            Error::new(ErrorKind::Linkage(kind), self.name(), error, kind.remedy())
        })
    }

    /// The defining loader, through which alone the class can be linked.
    pub(crate) fn linking_loader(&self) -> Result<ClassLoader> {
        let (cause, remedy) = match self.loader() {
            Some(loader) if loader.0.sees_jdk => return Ok(loader),
            Some(_) => (
                "its loader does not see a JDK",
                "make a JDK's platform loader its parent",
            ),
            None => (
                "its loader has been dropped",
                "keep the loader while its classes are linked",
            ),
        };
        Err(Error::new(
            ErrorKind::Usage,
            self.name(),
            format_args!("cannot be linked: {cause}"),
            remedy,
        ))
    }
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        self.shares_loader(other) && self.name() == other.name()
    }
}

impl Eq for Class {}

impl fmt::Debug for Class {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "class {}", self.name())
    }
}
