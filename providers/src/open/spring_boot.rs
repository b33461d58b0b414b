//! A Spring Boot executable JAR or WAR, as the class path that its launcher would make.

use std::sync::Arc;

use classvault::limits::jar::MAX_NESTED_JAR_BYTES;
use classvault::security::SignaturePart;
use classvault::text::{decode, redacted};
use classvault::{Bytes, ClassSource, Entry, Error, ErrorKind, Manifest, Result, Root};
use foldhash::{HashMap, HashSet};
use futures_util::TryStreamExt;

use super::renamed::Renamed;
use crate::jar::Jar;
use crate::location::inside;
use crate::transport::MemoryFile;

const LOADER_PACKAGE: &str = "org.springframework.boot.loader.";
const LOADER_DIRECTORY: &str = "org/springframework/boot/loader/";
/// Since Boot 3.2 this names a class of its loader.
const PROVIDER_SERVICE: &str = "META-INF/services/java.nio.file.spi.FileSystemProvider";
/// Where a servlet container finds web content on the class path.
pub(super) const WEB_CONTENT: &str = "META-INF/resources/";

/// The application's own main class, if Boot's launcher would start it.
pub(super) fn start_class(manifest: &Manifest) -> Option<&str> {
    let launcher = manifest.main().get("Main-Class")?;
    let class = manifest.main().get("Start-Class")?.trim();
    launcher.trim().starts_with(LOADER_PACKAGE).then_some(class)
}

/// Where below the home the libraries appear, if this is the manifest of such an archive. A server
/// would take one in `WEB-INF` for a sign that the home is an unpacked WAR, and publish it.
pub(super) fn library_folder(manifest: &Manifest) -> Option<&'static str> {
    start_class(manifest).map(|_| "BOOT-INF/lib")
}

/// The application's classes and then its libraries. Every byte comes through `archive`'s source
/// and so passes its checks, and its grant holds for all.
pub(super) async fn flatten(archive: &Root, manifest: Arc<Manifest>) -> Result<Vec<Root>> {
    let entries = archive.source.entries().await?;
    let is_war = manifest.main().get("Main-Class");
    let is_war = is_war.is_some_and(|class| class.trim().ends_with(".WarLauncher"))
        || entries.iter().any(|it| it.path.starts_with("WEB-INF/lib/"))
            && !entries.iter().any(|it| it.path.starts_with("BOOT-INF/"));
    let layout = Layout { is_war };
    let (libraries, others): (Vec<_>, Vec<_>) = entries
        .into_iter()
        .partition(|entry| layout.is_library(&entry.path));

    let index = layout.index(&*archive.source, &manifest).await?;
    let mut roots = layout.own_roots(archive, others, manifest).await?;
    for library in in_order(archive, libraries, &index)? {
        roots.extend(open_library(&*archive.source, &library).await?);
    }
    for root in &mut roots {
        root.grant = archive.grant.clone();
        root.grant.check_source(&*root.source)?;
    }
    Ok(roots)
}

struct Layout {
    is_war: bool,
}

impl Layout {
    fn directory(&self) -> &'static str {
        if self.is_war { "WEB-INF/" } else { "BOOT-INF/" }
    }

    fn is_library(&self, path: &str) -> bool {
        path.strip_prefix(self.directory()).is_some_and(|rest| {
            rest.starts_with("lib/") || self.is_war && rest.starts_with("lib-provided/")
        })
    }

    async fn index(&self, source: &dyn ClassSource, manifest: &Manifest) -> Result<String> {
        let usual = format!("{}classpath.idx", self.directory());
        let path = manifest.main().get("Spring-Boot-Classpath-Index");
        let path = path.unwrap_or(&usual);
        let content = source.read(path).await?.map(|it| it.into_bytes());
        Ok(decode(&content.unwrap_or_default(), path)?.to_owned())
    }

    /// The JAR as it was before it was repackaged, with its `META-INF` and its classes together.
    /// Under Boot's launcher a name that is in both is found twice, so those get a second root.
    async fn own_roots(
        &self,
        archive: &Root,
        entries: Vec<Entry>,
        manifest: Arc<Manifest>,
    ) -> Result<Vec<Root>> {
        let classes = format!("{}classes/", self.directory());
        let service = archive.source.read(PROVIDER_SERVICE).await?;
        let service_is_loaders = service.is_some_and(|file| names_only_the_loader(file.bytes()));
        let is_launchers = |path: &str| {
            path.starts_with(LOADER_DIRECTORY)
                || LOADER_DIRECTORY.starts_with(path) && path.ends_with('/')
                || path.starts_with("BOOT-INF/")
                || path == PROVIDER_SERVICE && service_is_loaders
                // The outer signature covers other paths, so a JAR with it would not verify.
                || SignaturePart::of(path).is_some()
        };
        let (mut outer, mut inner, mut web) = (Vec::new(), Vec::new(), Vec::new());
        for entry in entries {
            match entry.path.strip_prefix(&classes) {
                Some("") => {}
                Some(name) => inner.push((name.to_owned(), entry)),
                None if is_launchers(&entry.path) => {}
                None => {
                    if self.is_war && !entry.path.starts_with("META-INF/") {
                        web.push((format!("{WEB_CONTENT}{}", entry.path), entry.clone()));
                    }
                    outer.push((entry.path.clone(), entry));
                }
            }
        }
        if !web.is_empty() {
            // A container looks for this entry. Any directory serves as its original.
            let directory = Entry {
                path: self.directory().to_owned(),
                size: 0,
                modified: None,
            };
            web.push((WEB_CONTENT.to_owned(), directory));
        }
        let mut taken = HashSet::default();
        let all = outer.into_iter().chain(inner).chain(web);
        let (first, mut second): (Vec<_>, Vec<_>) =
            all.partition(|(name, _)| taken.insert(name.clone()));
        taken.clear();
        second.retain(|(name, entry)| !entry.is_directory() && taken.insert(name.clone()));

        let (source, location) = (&archive.source, archive.source.location());
        let root = |location, entries| {
            let renamed = Renamed::new(source.clone(), location, Some(manifest.clone()), entries);
            Root::new(Arc::new(renamed))
        };
        let mut roots = vec![root(location.clone(), first)];
        if !second.is_empty() {
            roots.push(root(inside(location, &classes), second));
        }
        Ok(roots)
    }
}

fn names_only_the_loader(service_file: &[u8]) -> bool {
    String::from_utf8_lossy(service_file)
        .lines()
        .map(str::trim)
        .all(|line| line.is_empty() || line.starts_with('#') || line.starts_with(LOADER_PACKAGE))
}

/// As in Boot's launcher, libraries that the index leaves out come first.
fn in_order(archive: &Root, mut libraries: Vec<Entry>, index: &str) -> Result<Vec<Entry>> {
    libraries.retain(|library| !library.is_directory());
    let sizes = libraries.iter().map(|library| library.size);
    if sizes.fold(0, u64::saturating_add) > MAX_NESTED_JAR_BYTES {
        return Err(Error::new(
            ErrorKind::OverLimit,
            redacted(archive.source.location()),
            format_args!("its libraries are over the limit of {MAX_NESTED_JAR_BYTES} bytes"),
            "extract it, and name the JARs one by one",
        ));
    }
    let paths = index
        .lines()
        .filter_map(|line| line.trim().strip_prefix("- \"")?.strip_suffix('"'));
    let positions: HashMap<_, _> = paths.zip(0_usize..).collect();
    libraries.sort_by_cached_key(|library| positions.get(&*library.path).copied());
    Ok(libraries)
}

/// Reads it whole, because the outer JAR's signature covers it only as a whole.
async fn open_library(archive: &dyn ClassSource, library: &Entry) -> Result<Option<Root>> {
    let mut bytes = Vec::with_capacity(library.size as usize);
    if let Some(mut pieces) = archive.stream(&library.path).await? {
        while let Some(piece) = pieces.try_next().await? {
            bytes.extend_from_slice(&piece);
        }
    }
    if !library.path.ends_with(".jar") && !bytes.starts_with(b"PK") {
        return Ok(None);
    }
    let location = inside(archive.location(), &library.path);
    let file = Arc::new(MemoryFile::new(location, Bytes::from(bytes)));
    Ok(Some(Root::new(Jar::open(file).await?.checked().await?)))
}
