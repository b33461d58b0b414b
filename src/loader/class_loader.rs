use std::sync::Arc;
use std::time::Instant;

use futures_util::future::BoxFuture;

use super::define::Subtypes;
use super::fetch::Fetches;
use super::modules::Modules;
use super::namespace::Namespace;
use super::{Class, ClassLoaderBuilder, Counters, Routes, Stats, Step};
use crate::classfile::ClassFile;
use crate::classfile::decode;
use crate::link::{Failure, Fault};
use crate::name::{binary_name, package_of};
use crate::security::ProtectionDomain;
use crate::{ClassPath, Content, Error, ErrorKind, Gate, Result};

/// A class, its absence, or why there is neither.
pub(super) type Lookup = Result<Option<Arc<Class>>, Failure>;

/// Loads classes by the JDK's rules. Clones share one namespace, and any task may use it.
#[derive(Clone)]
pub struct ClassLoader(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub name: String,
    pub parent: Option<ClassLoader>,
    pub routes: Routes<ClassLoader>,
    pub gate: Gate,
    pub release: u16,
    /// Whether it is or descends from one of the JDK's loaders, without which no class has `Object`.
    pub sees_jdk: bool,
    /// Present in the JDK's own loaders.
    pub modules: Option<Modules>,
    pub added_exports: Vec<String>,
    pub namespace: Namespace,
    pub fetches: Fetches,
    pub counters: Counters,
}

impl ClassLoader {
    /// Starts a loader. The name appears in errors.
    pub fn builder(name: impl Into<String>) -> ClassLoaderBuilder {
        ClassLoaderBuilder::new(name.into())
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The parent.
    pub fn parent(&self) -> Option<&Self> {
        self.0.parent.as_ref()
    }

    /// The loader's own sources.
    pub fn class_path(&self) -> &ClassPath {
        self.0.gate.class_path()
    }

    /// The Java release that multi-release JARs are read for.
    pub fn release(&self) -> u16 {
        self.0.release
    }

    /// The domain of classes that are defined without one.
    pub fn default_domain(&self) -> &Arc<ProtectionDomain> {
        self.0.gate.default_domain()
    }

    /// What the loader has done so far.
    pub fn stats(&self) -> Stats {
        self.0.counters.stats()
    }

    /// Gives the class if it is loaded, or else delegates and searches. With `resolve`, it then
    /// links the class as [`resolve_class`](Self::resolve_class) does.
    pub async fn load_class(&self, name: &str, resolve: bool) -> Result<Arc<Class>> {
        let class = self.required(name, self.load(name, None).await)?;
        if resolve {
            self.resolve_class(&class).await?;
        }
        Ok(class)
    }

    /// The class for which this loader has recorded the name: one that it defined, or one that it
    /// got from another loader while linking its own.
    pub fn find_loaded_class(&self, name: &str) -> Option<Arc<Class>> {
        let class = self.initiated(&simd_cesu8::mutf8::encode(&name.replace('.', "/")));
        class.filter(|_| !name.contains('/'))
    }

    /// Defines the class from this loader's own sources, without delegating.
    pub async fn find_class(&self, name: &str) -> Result<Arc<Class>> {
        self.required(name, self.find(name, None).await)
    }

    /// Defines a class from bytes. Without a name, the class file's own is used; without a domain,
    /// the [default one](Self::default_domain).
    pub async fn define_class(
        &self,
        name: Option<&str>,
        content: Content,
        domain: Option<Arc<ProtectionDomain>>,
    ) -> Result<Arc<Class>> {
        if content.signers().is_empty() {
            let own = || Some(binary_name(&ClassFile::parse(content.bytes()).ok()?.name()));
            if let Some(name) = name.map(String::from).or_else(own) {
                self.0.gate.check_unsigned(&name).await?;
            }
        }
        let admitted = self.0.gate.admit(name, content, domain)?;
        let name = admitted.name().to_owned();
        self.define_once(admitted)
            .await
            .map_err(|failure| failure.into_error(&name))
    }

    /// Links a class: verifies it and its supertypes, prepares its static fields, and resolves
    /// every symbolic reference in its code. It loads the classes that those name, but does not
    /// link them.
    ///
    /// The error is the first that a JVM could throw. Like a JVM, the class remembers it, and
    /// fails again even if the cause has gone. A source that could not be read is tried again.
    pub async fn resolve_class(&self, class: &Arc<Class>) -> Result<()> {
        crate::link::resolve_class(class).await
    }

    /// Reads a resource, delegating as for a class.
    pub async fn resource(&self, path: &str) -> Result<Option<Content>> {
        for step in self.0.routes.resource_steps(path) {
            let content = match self.delegate(&step) {
                Some(other) => Box::pin(other.resource(path)).await?,
                None if step == Step::Own => {
                    self.class_path().read(path).await?.map(|found| found.item)
                }
                None => None,
            };
            if content.is_some() {
                return Ok(content);
            }
        }
        Ok(None)
    }

    /// The class that this loader has recorded for a name in a class file.
    #[inline]
    pub(crate) fn initiated(&self, internal_name: &[u8]) -> Option<Arc<Class>> {
        self.0.namespace.get(internal_name)
    }

    /// Loads the class for a name in a class file, and records that the name means it from now on.
    pub(crate) async fn initiate(&self, internal_name: &[u8]) -> Result<Arc<Class>, Failure> {
        self.initiate_for(internal_name, None).await
    }

    /// The same, for callers to whom a class that is missing or faulty is simply not there.
    pub(crate) async fn try_initiate(&self, internal_name: &[u8]) -> Result<Option<Arc<Class>>> {
        match self.initiate(internal_name).await {
            Err(Failure::Abort(error)) => Err(error),
            loaded => Ok(loaded.ok()),
        }
    }

    pub(super) async fn initiate_for(
        &self,
        internal_name: &[u8],
        subtypes: Option<&Subtypes<'_>>,
    ) -> Result<Arc<Class>, Failure> {
        if let Some(class) = self.initiated(internal_name) {
            return Ok(class);
        }
        let name = binary_name(&decode(internal_name));
        let class = self
            .load(&name, subtypes)
            .await?
            .ok_or_else(|| Fault::missing(&name))?;
        Ok(self.record(class)?)
    }

    pub(crate) fn lookup<'a>(&'a self, name: &'a str) -> BoxFuture<'a, Lookup> {
        self.load(name, None)
    }

    fn load<'a>(
        &'a self,
        name: &'a str,
        subtypes: Option<&'a Subtypes<'a>>,
    ) -> BoxFuture<'a, Lookup> {
        Box::pin(async move {
            if let Some(class) = self.find_loaded_class(name) {
                return Ok(Some(class));
            }
            for step in self.0.routes.steps(package_of(name)) {
                let class = match self.delegate(&step) {
                    Some(other) => {
                        let start = Instant::now();
                        let class = other.load(name, subtypes).await;
                        self.0.counters.delegated(start);
                        class?
                    }
                    None if step == Step::Own => self.find(name, subtypes).await?,
                    None => None,
                };
                if class.is_some() {
                    return Ok(class);
                }
            }
            Ok(None)
        })
    }

    /// The other loader that a step leads to, if there is one.
    fn delegate<'a>(&'a self, step: &Step<'a, Self>) -> Option<&'a Self> {
        let mut ancestors = std::iter::successors(self.parent(), |loader| loader.parent());
        match step {
            Step::Jdk => ancestors.find(|loader| loader.0.modules.is_some()),
            Step::Parent => ancestors.next(),
            Step::Peer(peer) => Some(peer),
            Step::Own => None,
        }
    }

    pub(crate) fn gate(&self) -> &Gate {
        &self.0.gate
    }

    /// Whether this loader's classes may use a package that the JDK does not export.
    pub(crate) fn has_added_export(&self, package: &str) -> bool {
        self.0.added_exports.iter().any(|added| added == package)
    }

    fn required(&self, name: &str, lookup: Lookup) -> Result<Arc<Class>> {
        lookup
            .map_err(|failure| failure.into_error(name))?
            .ok_or_else(|| {
                Error::new(
                    ErrorKind::ClassNotFound,
                    name,
                    format_args!("loader {} finds no such class", self.name()),
                    "check the name and the class path",
                )
            })
    }
}

impl PartialEq for ClassLoader {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for ClassLoader {}

impl std::fmt::Debug for ClassLoader {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "loader {}", self.name())
    }
}
