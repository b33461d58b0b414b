//! `lib/modules`, where Java 9 and later keep their classes.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use classvault::classfile::ClassFile;
use classvault::name::directory_of;
use classvault::text::shown;
use classvault::{ClassSource, Content, Entry, Error, ErrorKind, Result, Url, async_trait};
use jimage_rs::JImage;

use crate::location::file_url;

/// The modules of the bootstrap loader (`jdk.internal.module.ModuleLoaderMap`), in any release.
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
    image: Arc<JImage>,
    location: Url,
    /// Where the image's table of strings starts.
    strings: usize,
    boot: bool,
}

impl Modules {
    /// The bootstrap loader's modules.
    pub fn boot(path: &Path) -> Result<Self> {
        let location = file_url(path)?;
        let image = JImage::open(path).map_err(|error| unreadable(&location, error))?;
        // A header of seven words, two tables of one word per entry, the locations, the strings.
        let word = |number: usize| word_at(image.raw().as_slice(), 4 * number);
        let ends = word(4).zip(word(5)).zip(word(6));
        let ends = ends.map(|((entries, locations), size)| (28 + 8 * entries + locations, size));
        let Some((strings, _)) = ends.filter(|(at, size)| at + size < image.raw().len()) else {
            return Err(unreadable(&location, "it is cut short"));
        };
        Ok(Self {
            image: Arc::new(image),
            location,
            strings,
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

    fn resource(&self, module: &str, path: &str) -> Result<Option<Vec<u8>>> {
        let found = self.image.find_resource(&format!("/{module}/{path}"));
        let found = found.map_err(|error| unreadable(&self.location, error))?;
        Ok(found.map(Vec::from))
    }

    /// The modules that have files in a directory. The image lists them as pairs of words:
    /// whether the module has only subdirectories there, and where its name is.
    fn holders(&self, directory: &str) -> Result<Vec<&str>> {
        let pairs = self.resource("packages", &directory.replace('/', "."))?;
        let name = |pair: &[u8]| {
            let at = self.strings + word_at(pair, 4)?;
            let text = std::ffi::CStr::from_bytes_until_nul(self.image.raw().as_slice().get(at..)?);
            text.ok()?.to_str().ok()
        };
        let pairs = pairs.unwrap_or_default();
        let filled = pairs.chunks(8).filter(|pair| word_at(pair, 0) == Some(0));
        let names: Option<Vec<_>> = filled.map(name).collect();
        names.ok_or_else(|| unreadable(&self.location, "its list of packages is damaged"))
    }
}

/// The Java release of an image, by the version of a class file that is always compiled for it.
pub(super) fn release(path: &Path) -> Option<u16> {
    let modules = Modules::boot(path).ok()?;
    let class = modules
        .resource("java.base", "java/lang/Object.class")
        .ok()??;
    ClassFile::parse(&class)
        .ok()?
        .major_version()
        .checked_sub(44)
}

/// An image has the byte order of the machine that it is for.
fn word_at(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_ne_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

fn unreadable(location: &Url, cause: impl Display) -> Error {
    let cause = format!("cannot be read as a Java runtime image: {cause}");
    Error::new(ErrorKind::Io, shown(location), cause, "reinstall the JDK")
}

#[async_trait]
impl ClassSource for Modules {
    fn location(&self) -> &Url {
        &self.location
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        let directory = directory_of(path);
        if directory.is_empty() {
            return Ok(None);
        }
        let is_descriptor = path.rsplit('/').next() == Some(DESCRIPTOR);
        let path = if is_descriptor { DESCRIPTOR } else { path };
        for module in self.holders(directory)? {
            if self.has(module)
                && let Some(bytes) = self.resource(module, path)?
            {
                return Ok(Some(Content::unsigned(bytes)));
            }
        }
        Ok(None)
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        let mut paths = Vec::new();
        for name in self.image.resource_names_iter() {
            let name = name.map_err(|error| unreadable(&self.location, error))?;
            if self.has(&name.module) {
                paths.push(name.get_full_name().1);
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
