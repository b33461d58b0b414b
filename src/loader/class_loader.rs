use std::sync::Arc;
use std::time::Instant;

use foldhash::HashMap;
use futures_util::future::BoxFuture;
use parking_lot::{Mutex, RwLock};

use super::{Class, ClassLoaderBuilder, Counters, Delegation, Route, Stats};
use crate::classfile::ClassFile;
use crate::link::LinkageError;
use crate::name::{binary_name, package_of};
use crate::security::ProtectionDomain;
use crate::{Admitted, ClassPath, Content, Error, ErrorKind, Gate, Result};

/// Loads classes by the JDK's rules. Clones share one namespace, and any task may use it.
#[derive(Clone)]
pub struct ClassLoader(pub(super) Arc<Shared>);

pub(super) struct Shared {
    name: String,
    parent: Option<ClassLoader>,
    delegation: Delegation,
    gate: Gate,
    release: u16,
    sees_jdk: bool,
    classes: RwLock<HashMap<String, Arc<Class>>>,
    /// One lock per name, around the fetch alone. Supertypes load outside it, so no cycle among
    /// classes or loaders can deadlock.
    fetches: Mutex<HashMap<String, Fetch>>,
    counters: Counters,
}

type Fetch = Arc<tokio::sync::Mutex<Option<Admitted>>>;

/// The classes whose definition waits on the one being loaded, innermost first.
struct Subtypes<'a> {
    loader: &'a ClassLoader,
    name: &'a str,
    outer: Option<&'a Subtypes<'a>>,
}

impl ClassLoader {
    /// Starts a loader. The name appears in errors.
    pub fn builder(name: impl Into<String>) -> ClassLoaderBuilder {
        ClassLoaderBuilder::new(name.into())
    }

    pub(super) fn assemble(
        name: String,
        parent: Option<Self>,
        delegation: Delegation,
        gate: Gate,
        release: u16,
        sees_jdk: bool,
    ) -> Self {
        Self(Arc::new(Shared {
            name,
            parent,
            delegation,
            gate,
            release,
            sees_jdk,
            classes: RwLock::default(),
            fetches: Mutex::default(),
            counters: Counters::default(),
        }))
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

    pub(super) fn sees_jdk(&self) -> bool {
        self.0.sees_jdk
    }

    /// Gives the class if it is loaded, or else delegates and searches.
    pub async fn load_class(&self, name: &str, _resolve: bool) -> Result<Arc<Class>> {
        self.load(name, None)
            .await?
            .ok_or_else(|| self.not_found(name))
    }

    /// The class of this name that this loader has defined.
    pub fn find_loaded_class(&self, name: &str) -> Option<Arc<Class>> {
        self.0.classes.read().get(name).cloned()
    }

    /// Defines the class from this loader's own sources, without delegating.
    pub async fn find_class(&self, name: &str) -> Result<Arc<Class>> {
        self.find(name, None)
            .await?
            .ok_or_else(|| self.not_found(name))
    }

    /// Defines a class from bytes. Without a name, the class file's own is used; without a domain,
    /// the [default one](Self::default_domain).
    pub async fn define_class(
        &self,
        name: Option<&str>,
        content: Content,
        domain: Option<Arc<ProtectionDomain>>,
    ) -> Result<Arc<Class>> {
        let admitted = self.0.gate.admit(name, content, domain)?;
        let class = self.derive(admitted, None).await?;
        if Arc::ptr_eq(&self.publish(class.clone()), &class) {
            return Ok(class);
        }
        Err(Error::new(
            ErrorKind::Linkage(LinkageError::General),
            class.name(),
            format_args!("loader {} has defined it already", self.name()),
            "define the new version in a new loader",
        ))
    }

    /// Reads a resource, delegating as for a class.
    pub async fn resource(&self, path: &str) -> Result<Option<Content>> {
        if let Some(parent) = self.parent()
            && let Some(content) = Box::pin(parent.resource(path)).await?
        {
            return Ok(Some(content));
        }
        Ok(self.class_path().read(path).await?.map(|found| found.item))
    }

    fn load<'a>(
        &'a self,
        name: &'a str,
        subtypes: Option<&'a Subtypes<'a>>,
    ) -> BoxFuture<'a, Result<Option<Arc<Class>>>> {
        Box::pin(async move {
            if let Some(class) = self.find_loaded_class(name) {
                return Ok(Some(class));
            }
            let Route::ParentFirst = self.0.delegation.route(package_of(name));
            if let Some(parent) = self.parent() {
                let start = Instant::now();
                let class = parent.load(name, subtypes).await;
                self.0.counters.delegated(start);
                if let Some(class) = class? {
                    return Ok(Some(class));
                }
            }
            self.find(name, subtypes).await
        })
    }

    async fn find(
        &self,
        name: &str,
        subtypes: Option<&Subtypes<'_>>,
    ) -> Result<Option<Arc<Class>>> {
        let fetch = self
            .0
            .fetches
            .lock()
            .entry(name.to_owned())
            .or_default()
            .clone();
        let class = self.fetch_and_define(name, &fetch, subtypes).await;
        let mut fetches = self.0.fetches.lock();
        // The map's and ours: nobody else is waiting.
        if Arc::strong_count(&fetch) == 2 {
            fetches.remove(name);
        }
        drop(fetch);
        class
    }

    async fn fetch_and_define(
        &self,
        name: &str,
        fetch: &Fetch,
        subtypes: Option<&Subtypes<'_>>,
    ) -> Result<Option<Arc<Class>>> {
        let mut fetched = fetch.lock().await;
        if let Some(class) = self.find_loaded_class(name) {
            return Ok(Some(class));
        }
        if fetched.is_none() {
            let start = Instant::now();
            let found = self.0.gate.find(name).await;
            self.0.counters.searched(start);
            *fetched = found?.map(|found| found.item);
        }
        let Some(admitted) = fetched.clone() else {
            return Ok(None);
        };
        drop(fetched);
        Ok(Some(self.publish(self.derive(admitted, subtypes).await?)))
    }

    /// Loads the supertypes and makes the class (JVMS 5.3.5).
    async fn derive(&self, admitted: Admitted, outer: Option<&Subtypes<'_>>) -> Result<Arc<Class>> {
        let name = admitted.name();
        let failure =
            |kind, cause: String, remedy| Error::new(ErrorKind::Linkage(kind), name, cause, remedy);
        if std::iter::successors(outer, |s| s.outer).any(|s| s.name == name && s.loader == self) {
            return Err(failure(
                LinkageError::ClassCircularity,
                "is its own supertype".into(),
                "compile it again",
            ));
        }
        let (mut superclass, mut interfaces) = (None, Vec::new());
        if self.sees_jdk() {
            let file = ClassFile::parse(admitted.bytes()).map_err(|error| {
                failure(
                    LinkageError::ClassFormat,
                    error.to_string(),
                    "compile it again",
                )
            })?;
            let subtypes = Subtypes {
                loader: self,
                name,
                outer,
            };
            let interface_names: Vec<_> = file.interfaces().map(|name| (name, true)).collect();
            for (internal, is_interface) in interface_names
                .into_iter()
                .chain(file.super_name().map(|name| (name, false)))
            {
                let supertype = binary_name(&internal);
                let class = self
                    .load(&supertype, Some(&subtypes))
                    .await?
                    .ok_or_else(|| {
                        failure(
                            LinkageError::NoClassDefFound,
                            format!("its supertype {supertype} is missing"),
                            "add the JAR that has it",
                        )
                    })?;
                if is_interface {
                    interfaces.push(class);
                } else {
                    superclass = Some(class);
                }
            }
        }
        Ok(Arc::new(Class {
            admitted,
            loader: Arc::downgrade(&self.0),
            superclass,
            interfaces,
        }))
    }

    /// Records a class, unless another task was first, and gives the one that stands.
    fn publish(&self, class: Arc<Class>) -> Arc<Class> {
        let mut classes = self.0.classes.write();
        let standing = classes.entry(class.name().to_owned()).or_insert_with(|| {
            self.0.counters.defined();
            class
        });
        standing.clone()
    }

    fn not_found(&self, name: &str) -> Error {
        Error::new(
            ErrorKind::ClassNotFound,
            name,
            format_args!("loader {} finds no such class", self.name()),
            "check the name and the class path",
        )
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
