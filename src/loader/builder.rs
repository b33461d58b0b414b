use std::sync::Arc;

use super::{ClassLoader, Delegation};
use crate::{ClassPath, ClassSource, Gate, Root};

/// The newest Java release that classvault knows.
const NEWEST_RELEASE: u16 = 25;

/// The parts of a [`ClassLoader`].
#[must_use]
pub struct ClassLoaderBuilder {
    name: String,
    parent: Option<ClassLoader>,
    delegation: Delegation,
    roots: Vec<Root>,
    release: Option<u16>,
}

impl ClassLoaderBuilder {
    pub(super) fn new(name: String) -> Self {
        Self {
            name,
            parent: None,
            delegation: Delegation::default(),
            roots: Vec::new(),
            release: None,
        }
    }

    /// Sets the parent.
    pub fn parent(mut self, parent: ClassLoader) -> Self {
        self.parent = Some(parent);
        self
    }

    /// Sets the order of delegation. The default is parent-first.
    pub fn delegation(mut self, delegation: Delegation) -> Self {
        self.delegation = delegation;
        self
    }

    /// Appends a source to the class path.
    pub fn source(self, source: impl ClassSource + 'static) -> Self {
        self.roots([Root::new(Arc::new(source))])
    }

    /// Appends roots to the class path.
    pub fn roots(mut self, roots: impl IntoIterator<Item = Root>) -> Self {
        self.roots.extend(roots);
        self
    }

    /// Sets the Java release that multi-release JARs are read for. The default is the parent's,
    /// or else the newest known.
    pub fn release(mut self, release: u16) -> Self {
        self.release = Some(release);
        self
    }

    /// Builds a loader for an application or plugin.
    pub fn build(self) -> ClassLoader {
        self.finish(false)
    }

    /// Builds one of the JDK's own loaders, which may define `java.` classes. Give it only the
    /// JDK's own files.
    pub fn build_for_jdk(self) -> ClassLoader {
        self.finish(true)
    }

    fn finish(self, jdk: bool) -> ClassLoader {
        let inherited = self.parent.as_ref().map(ClassLoader::release);
        let release = self.release.or(inherited).unwrap_or(NEWEST_RELEASE);
        let class_path = ClassPath::new(self.roots, release);
        let gate = if jdk {
            Gate::for_jdk(class_path)
        } else {
            Gate::new(class_path)
        };
        let sees_jdk = jdk || self.parent.as_ref().is_some_and(ClassLoader::sees_jdk);
        ClassLoader::assemble(
            self.name,
            self.parent,
            self.delegation,
            gate,
            release,
            sees_jdk,
        )
    }
}
