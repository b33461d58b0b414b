use std::sync::Arc;

use super::class_loader::Shared;
use super::fetch::Fetches;
use super::modules::Modules;
use super::namespace::Namespace;
use super::{ClassLoader, Counters, Routes};
use crate::{ClassPath, ClassSource, Gate, Root};

/// The newest Java release that classvault knows.
const NEWEST_RELEASE: u16 = 25;

/// The parts of a [`ClassLoader`].
#[must_use]
pub struct ClassLoaderBuilder {
    name: String,
    parent: Option<ClassLoader>,
    routes: Routes<ClassLoader>,
    roots: Vec<Root>,
    release: Option<u16>,
    added_exports: Vec<String>,
}

impl ClassLoaderBuilder {
    pub(super) fn new(name: String) -> Self {
        Self {
            name,
            parent: None,
            routes: Routes::default(),
            roots: Vec::new(),
            release: None,
            added_exports: Vec::new(),
        }
    }

    /// Sets the parent.
    pub fn parent(mut self, parent: ClassLoader) -> Self {
        self.parent = Some(parent);
        self
    }

    /// Sets the order of delegation. The default is parent-first.
    pub fn delegation(mut self, routes: impl Into<Routes<ClassLoader>>) -> Self {
        self.routes = routes.into();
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

    /// Lets this loader's classes link to a package that its JDK module does not export, as
    /// `--add-exports` does. The name is written with dots.
    pub fn add_export(mut self, package: impl Into<String>) -> Self {
        self.added_exports.push(package.into());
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
        let sees_jdk = |parent: &ClassLoader| parent.0.sees_jdk;
        ClassLoader(Arc::new(Shared {
            name: self.name,
            sees_jdk: jdk || self.parent.as_ref().is_some_and(sees_jdk),
            parent: self.parent,
            routes: self.routes,
            gate,
            release,
            modules: jdk.then(Modules::default),
            added_exports: self.added_exports,
            namespace: Namespace::default(),
            fetches: Fetches::default(),
            counters: Counters::default(),
        }))
    }
}
