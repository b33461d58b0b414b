//! The checks that a class passes before any runtime defines it.

mod ownership;

use std::sync::{Arc, OnceLock};

use bytes::Bytes;
use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};

use crate::classfile::{ClassFile, FormatError};
use crate::link::{LinkageError, check_up_to_name};
use crate::name::{binary_name, class_file_path, is_binary_name, package_of};
use crate::security::{CodeSource, ProtectionDomain, Signers};
use crate::text::redacted;
use crate::{ClassPath, Content, Error, ErrorKind, Found, Package, Result};

/// A class that has passed a [`Gate`]. Nothing else can make one, and runtimes define nothing else.
#[derive(Debug, Clone)]
pub struct Admitted {
    name: String,
    bytes: Bytes,
    domain: Arc<ProtectionDomain>,
    package: Arc<Package>,
}

impl Admitted {
    /// The binary name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The class file.
    pub fn bytes(&self) -> &Bytes {
        &self.bytes
    }

    /// The domain, which classes of the same root and signers share.
    pub fn domain(&self) -> &Arc<ProtectionDomain> {
        &self.domain
    }

    /// The package, which all its classes share.
    pub fn package(&self) -> &Arc<Package> {
        &self.package
    }
}

/// One loader's class path and packages. The Rust loader and the JVM bridge both admit through it.
pub struct Gate {
    class_path: ClassPath,
    defines_java_packages: bool,
    /// Per root, one view for each set of signers met in it.
    views: Vec<Mutex<Vec<View>>>,
    packages: RwLock<HashMap<Box<str>, Arc<Package>>>,
    default_domain: OnceLock<Arc<ProtectionDomain>>,
}

/// A domain, and the packages that have accepted it, so that only their first class is compared.
struct View {
    domain: Arc<ProtectionDomain>,
    joined: HashMap<Box<str>, Arc<Package>>,
}

impl Gate {
    /// A gate for an application's or plugin's loader.
    pub fn new(class_path: ClassPath) -> Self {
        Self {
            views: class_path
                .roots()
                .iter()
                .map(|_| Mutex::default())
                .collect(),
            class_path,
            defines_java_packages: false,
            packages: RwLock::default(),
            default_domain: OnceLock::new(),
        }
    }

    /// A gate for one of the JDK's own loaders, which alone may define `java.` classes.
    pub(crate) fn for_jdk(class_path: ClassPath) -> Self {
        Self {
            defines_java_packages: true,
            ..Self::new(class_path)
        }
    }

    /// The class path.
    pub fn class_path(&self) -> &ClassPath {
        &self.class_path
    }

    /// The domain of classes that are defined from raw bytes: no location, signers or permissions.
    pub fn default_domain(&self) -> &Arc<ProtectionDomain> {
        self.default_domain.get_or_init(Arc::default)
    }

    /// Fetches a class from the class path and admits it. `None` means that no root has it.
    pub async fn find(&self, name: &str) -> Result<Option<Found<Admitted>>> {
        // A name with slashes may still find a file; like the JDK, `check_class` then refuses it.
        let Some(Found { root, item }) = self.class_path.read(&class_file_path(name)).await? else {
            return Ok(None);
        };
        let location = self.class_path.roots()[root].source.location();
        let within = |error: Error| error.within(redacted(location));
        let name = self.check_class(Some(name), item.bytes()).map_err(within)?;
        let (domain, package) = match self.view(root, item.signers(), package_of(&name)) {
            (domain, Some(package)) => (domain, package),
            (domain, None) => {
                if item.signers().is_empty() {
                    self.check_unsigned(&name).await.map_err(within)?;
                }
                let package = self.describe_package(root, &name, item.signers()).await?;
                let package = self.join(&name, package, &domain).map_err(within)?;
                self.remember(root, &domain, &package);
                (domain, package)
            }
        };
        let item = Admitted {
            name,
            bytes: item.into_bytes(),
            domain,
            package,
        };
        Ok(Some(Found { root, item }))
    }

    /// Admits a class that did not come from the class path. Without a name, the class file's own
    /// is used; without a domain, the default one. A domain cannot lend signers to other bytes.
    pub fn admit(
        &self,
        name: Option<&str>,
        content: Content,
        domain: Option<Arc<ProtectionDomain>>,
    ) -> Result<Admitted> {
        let name = self.check_class(name, content.bytes())?;
        let domain = domain.unwrap_or_else(|| self.default_domain().clone());
        let claimed = domain.code_source().signers();
        if claimed != content.signers() {
            let cause = format!("is {}, but its domain is {claimed}", content.signers());
            return Err(prohibited(
                &name,
                cause,
                "give it a domain with its own signers",
            ));
        }
        let package = Package::describe(package_of(&name), None, None, claimed);
        Ok(Admitted {
            package: self.join(&name, package, &domain)?,
            name,
            bytes: content.into_bytes(),
            domain,
        })
    }

    /// Checks what the name and the class file alone decide, and gives the name.
    fn check_class(&self, expected: Option<&str>, bytes: &Bytes) -> Result<String> {
        let failure = |kind, cause: String, remedy| {
            Error::new(
                ErrorKind::Linkage(kind),
                expected.unwrap_or("class"),
                cause,
                remedy,
            )
        };
        if let Some(name) = expected {
            self.check_name(name)?;
        }
        let malformed = |error: FormatError| {
            let cause = format!("is not a valid class file: {error}");
            failure(
                LinkageError::ClassFormat,
                cause,
                "compile or fetch it again",
            )
        };
        let class = ClassFile::parse(bytes).map_err(malformed)?;
        let actual = binary_name(&class.name());
        // As in HotSpot, a name is called wrong only in a file that is well-formed up to there.
        if expected.map_or_else(|| !is_binary_name(&actual), |name| name != actual) {
            check_up_to_name(&class, bytes).map_err(malformed)?;
        }
        match expected {
            Some(name) if name != actual => Err(failure(
                LinkageError::NoClassDefFound,
                format!("the class file defines {actual}"),
                "store each class under its own name",
            )),
            Some(_) => Ok(actual),
            None => self.check_name(&actual).map(|()| actual),
        }
    }

    fn check_name(&self, name: &str) -> Result<()> {
        if !is_binary_name(name) {
            let kind = ErrorKind::Linkage(LinkageError::NoClassDefFound);
            return Err(Error::new(
                kind,
                name,
                "is not a binary name",
                "write it as in p.A$B",
            ));
        }
        if name.starts_with("java.") && !self.defines_java_packages {
            let cause = format!("only the JDK may define classes in {}", package_of(name));
            return Err(prohibited(name, cause, "move the class to another package"));
        }
        Ok(())
    }

    /// The domain for these signers in this root, and the package if it has already accepted that.
    fn view(
        &self,
        root: usize,
        signers: &Signers,
        package: &str,
    ) -> (Arc<ProtectionDomain>, Option<Arc<Package>>) {
        let mut views = self.views[root].lock();
        if let Some(view) = views
            .iter()
            .find(|v| v.domain.code_source().signers() == signers)
        {
            return (view.domain.clone(), view.joined.get(package).cloned());
        }
        let root = &self.class_path.roots()[root];
        let source = CodeSource::new(Some(root.source.location().clone()), signers.clone());
        let domain = Arc::new(ProtectionDomain::new(
            source,
            root.grant.permissions().clone(),
        ));
        views.push(View {
            domain: domain.clone(),
            joined: HashMap::default(),
        });
        (domain, None)
    }

    fn remember(&self, root: usize, domain: &Arc<ProtectionDomain>, package: &Arc<Package>) {
        let mut views = self.views[root].lock();
        if let Some(view) = views.iter_mut().find(|v| Arc::ptr_eq(&v.domain, domain)) {
            view.joined.insert(package.name().into(), package.clone());
        }
    }

    async fn describe_package(
        &self,
        root: usize,
        class: &str,
        signers: &Signers,
    ) -> Result<Package> {
        let root = &self.class_path.roots()[root];
        let (name, location) = (package_of(class), root.source.location());
        root.grant
            .check_package(name)
            .map_err(|error| error.within(redacted(location)))?;
        let manifest = root.source.manifest().await?;
        Ok(Package::describe(
            name,
            manifest.as_deref(),
            Some(location),
            signers,
        ))
    }

    /// Defines the package as `proposed`, or checks the class against the one that came first.
    fn join(
        &self,
        class: &str,
        proposed: Package,
        domain: &ProtectionDomain,
    ) -> Result<Arc<Package>> {
        let mut packages = self.packages.write();
        let name = package_of(class);
        let Some(package) = packages.get(name) else {
            let package = Arc::new(proposed);
            packages.insert(name.into(), package.clone());
            return Ok(package);
        };
        let cause = match (package.sealed_to(), proposed.sealed_to()) {
            (Some(sealer), _) if Some(sealer) != domain.code_source().location() => {
                format!("package {name} is sealed by {}", redacted(sealer))
            }
            (None, Some(_)) => {
                format!("cannot seal package {name}, which has other classes already")
            }
            _ if package.signers() != proposed.signers() => format!(
                "is {}, but the other classes of its package are {}",
                proposed.signers(),
                package.signers()
            ),
            _ => return Ok(package.clone()),
        };
        Err(prohibited(
            class,
            cause,
            "supply the whole package from one source",
        ))
    }
}

fn prohibited(class: &str, cause: String, remedy: &str) -> Error {
    Error::new(ErrorKind::Prohibited, class, cause, remedy)
}
