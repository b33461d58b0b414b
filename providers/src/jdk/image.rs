//! `lib/modules`, where Java 9 and later keep their classes.

use std::path::Path;
use std::sync::Arc;

use classvault::classfile::ClassFile;
use classvault::name::{binary_name, directory_of};
use classvault::{ClassSource, Content, Entry, Result, Url, async_trait};
use foldhash::HashSet;
use pollster::block_on;

use super::JavaHome;
use super::image_file::{ImageFile, Resource, word_at};

/// The modules of the bootstrap loader (`jdk.internal.module.ModuleLoaderMap`), in any version.
const BOOT_MODULES: [&str; 25] = [
    "java.base",
    "java.datatransfer",
    "java.desktop",
    "java.instrument",
    "java.logging",
    "java.management",
    "java.management.rmi",
    "java.naming",
    "java.prefs",
    "java.rmi",
    "java.security.sasl",
    "java.xml",
    "jdk.incubator.concurrent",
    "jdk.incubator.foreign",
    "jdk.incubator.vector",
    "jdk.internal.vm.ci",
    "jdk.jfr",
    "jdk.management",
    "jdk.management.agent",
    "jdk.management.jfr",
    "jdk.naming.rmi",
    "jdk.net",
    "jdk.nio.mapmode",
    "jdk.sctp",
    "jdk.unsupported",
];
const DESCRIPTOR: &str = "module-info.class";

/// Some of an image's modules as one source. In a package's directory, `module-info.class` is the
/// descriptor of the module that owns the package.
#[derive(Clone)]
pub(super) struct Modules {
    image: Arc<ImageFile>,
    boot: bool,
}

impl Modules {
    /// The bootstrap loader's modules.
    pub async fn boot(path: &Path) -> Result<Self> {
        Ok(Self {
            image: Arc::new(ImageFile::open(path).await?),
            boot: true,
        })
    }

    /// All the other modules of the same image.
    pub fn others(&self) -> Self {
        Self {
            boot: false,
            ..self.clone()
        }
    }

    fn has(&self, module: &str) -> bool {
        BOOT_MODULES.contains(&module) == self.boot
    }

    /// The modules that have files in a directory. The image lists them as pairs of words:
    /// flags, and where its name is.
    async fn holders(&self, directory: &str) -> Result<Vec<&str>> {
        let pairs = self.image.read("packages", &binary_name(directory)).await?;
        let pairs = pairs.unwrap_or_default();
        let filled = pairs
            .chunks(8)
            .filter(|pair| word_at(pair, 0).is_some_and(|flags| self.image.has_files(flags)));
        filled
            .map(|pair| self.image.string_named_by(pair, 4))
            .collect()
    }
}

/// The Java version of an image, by the version of a class file that is always compiled for it.
pub(super) fn java_version(path: &Path) -> Option<u16> {
    let image = block_on(ImageFile::open(path)).ok()?;
    let class = block_on(image.read("java.base", "java/lang/Object.class")).ok()??;
    ClassFile::parse(&class)
        .ok()?
        .major_version()
        .checked_sub(44)
}

impl JavaHome {
    /// The paths in all modules of its image, apart from the classes in packages.
    pub async fn resource_paths(&self) -> Result<HashSet<String>> {
        let image = ImageFile::open(&self.runtime().join("lib/modules")).await?;
        image
            .resources()
            .filter(|resource| !resource.as_ref().is_ok_and(Resource::is_class_in_a_package))
            .map(|resource| resource?.path())
            .collect()
    }
}

#[async_trait]
impl ClassSource for Modules {
    fn location(&self) -> &Url {
        self.image.location()
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        let directory = directory_of(path);
        if directory.is_empty() {
            return Ok(None);
        }
        let is_descriptor = path.rsplit('/').next() == Some(DESCRIPTOR);
        let path = if is_descriptor { DESCRIPTOR } else { path };
        for module in self.holders(directory).await? {
            if self.has(module)
                && let Some(bytes) = self.image.read(module, path).await?
            {
                return Ok(Some(Content::unsigned(bytes)));
            }
        }
        Ok(None)
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        let mut paths = Vec::new();
        for resource in self.image.resources() {
            let resource = resource?;
            let module = resource.module()?;
            // These three hold the image's own lists of directories.
            if !matches!(module, "" | "modules" | "packages") && self.has(module) {
                paths.push(resource.path()?);
            }
        }
        paths.sort_unstable();
        paths.dedup();
        let mut entries = Vec::new();
        for path in paths {
            entries.extend(self.entry(&path).await?);
        }
        Ok(entries)
    }
}
