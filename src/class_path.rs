//! An ordered list of sources, searched as the JDK searches a class path.

use std::borrow::Cow;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use tokio::sync::OnceCell;

use crate::name::{VERSIONS, ancestors, directory_of};
use crate::security::Grant;
use crate::{ClassSource, Content, Entry, Result, with_directories};

/// `JarFile` reads versioned directories down to its base version.
const LOWEST_RELEASE: u16 = 8;

/// One element of a class path: a source, and what its admission allows.
#[derive(Clone)]
pub struct Root {
    /// The source.
    pub source: Arc<dyn ClassSource>,
    /// The file name of the JAR or directory, such as `h2-2.1.214.jar`.
    pub name: String,
    /// The packages that it may supply and the permissions that its classes get.
    pub grant: Grant,
    /// Whether it is a local file from which no trust was required, so that the JDK may read its
    /// resources directly, as under `java -cp`.
    pub plain_file: bool,
}

impl Root {
    /// A root that may supply any package, named after its location's last segment. It has the
    /// source's implied [directories](crate::Directories).
    pub fn new(source: Arc<dyn ClassSource>) -> Self {
        let last = source
            .location()
            .path()
            .trim_end_matches('/')
            .rsplit('/')
            .next();
        let name = percent_encoding::percent_decode_str(last.unwrap_or_default());
        Self {
            name: name.decode_utf8_lossy().into_owned(),
            source: with_directories(source),
            grant: Grant::default(),
            plain_file: false,
        }
    }
}

/// Something that a class path found, and where.
#[derive(Debug, Clone)]
pub struct Found<T> {
    /// The position of the root in [`ClassPath::roots`].
    pub root: usize,
    /// What was found.
    pub item: T,
}

/// Roots in search order, indexed by directory so that a look-up asks only those that can answer.
pub struct ClassPath {
    roots: Vec<Root>,
    /// Per root, the versioned directories that apply to this Java release, newest first.
    releases: Vec<Releases>,
    /// The positions of the roots that may have an entry in a directory, ascending.
    by_directory: HashMap<Box<str>, Vec<u32>>,
    /// The roots that cannot tell their paths, and so are always asked.
    unlisted: Vec<u32>,
}

#[derive(Default)]
struct Releases {
    present: Vec<u16>,
    /// Read from the manifest on first need, which spares most roots that read.
    enabled: OnceCell<bool>,
}

impl ClassPath {
    /// Indexes `roots` for a JVM of the given feature release, such as 17.
    pub fn new(roots: Vec<Root>, release: u16) -> Self {
        let mut by_directory = HashMap::<Box<str>, Vec<u32>>::default();
        let mut unlisted = Vec::new();
        let mut all_releases = Vec::new();
        for (position, root) in (0..).zip(&roots) {
            let mut releases = Releases::default();
            match root.source.paths() {
                Some(paths) => {
                    for directory in directories(paths, release, &mut releases.present) {
                        let holders = by_directory.entry(directory.into());
                        holders.or_default().push(position);
                    }
                }
                None => unlisted.push(position),
            }
            all_releases.push(releases);
        }
        if !unlisted.is_empty() {
            for holders in by_directory.values_mut() {
                holders.extend(&unlisted);
                holders.sort_unstable();
            }
        }
        Self {
            roots,
            releases: all_releases,
            by_directory,
            unlisted,
        }
    }

    /// The roots, in search order.
    pub fn roots(&self) -> &[Root] {
        &self.roots
    }

    /// Reads the first entry with this path. Only absence falls through to the next root.
    pub async fn read(&self, path: &str) -> Result<Option<Found<Content>>> {
        for root in self.candidates(path) {
            let path = self.versioned(root, path).await?;
            if let Some(item) = self.roots[root].source.read(&path).await? {
                return Ok(Some(Found { root, item }));
            }
        }
        Ok(None)
    }

    /// Finds up to `most` resources with this path, in order. As in a JAR, a directory is found
    /// without its final slash too. Each entry has its real path, which may be a versioned one.
    pub async fn find(&self, path: &str, most: usize) -> Result<Vec<Found<Entry>>> {
        let mut found = Vec::new();
        for root in self.candidates(path) {
            if found.len() == most {
                break;
            }
            found.extend(
                self.find_in(root, path)
                    .await?
                    .map(|item| Found { root, item }),
            );
        }
        Ok(found)
    }

    /// Finds a resource in the root at this position, by the rules of [`find`](Self::find).
    pub async fn find_in(&self, root: usize, path: &str) -> Result<Option<Entry>> {
        let source = &self.roots[root].source;
        // A scan of a versioned directory would miss the classes that have no versions.
        if path.ends_with('/')
            && let Some(directory) = source.entry(path).await?
        {
            return Ok(Some(directory));
        }
        match source.entry(&self.versioned(root, path).await?).await? {
            None if !path.is_empty() && !path.ends_with('/') => {
                source.entry(&format!("{path}/")).await
            }
            entry => Ok(entry),
        }
    }

    /// The positions of the roots that may have an entry with this path.
    pub(crate) fn candidates(&self, path: &str) -> impl Iterator<Item = usize> + use<'_> {
        let holders = self.by_directory.get(directory_of(path));
        holders
            .unwrap_or(&self.unlisted)
            .iter()
            .map(|&root| root as usize)
    }

    /// The path under which a root holds the newest version of `path` that this release may use.
    async fn versioned<'p>(&self, root: usize, path: &'p str) -> Result<Cow<'p, str>> {
        let (source, releases) = (&self.roots[root].source, &self.releases[root]);
        if releases.present.is_empty() || path.is_empty() || path.starts_with("META-INF/") {
            return Ok(path.into());
        }
        for release in &releases.present {
            let versioned = format!("{VERSIONS}{release}/{path}");
            if source.entry(&versioned).await?.is_some() {
                let enabled = releases.enabled.get_or_try_init(async || {
                    let manifest = source.manifest().await?;
                    Result::<_>::Ok(manifest.is_some_and(|manifest| manifest.is_multi_release()))
                });
                return Ok(if *enabled.await? {
                    versioned.into()
                } else {
                    path.into()
                });
            }
        }
        Ok(path.into())
    }
}

/// The directories in which a root with these paths can answer. Also collects, newest first, its
/// versioned directories up to `release`.
fn directories<'a>(
    paths: impl Iterator<Item = &'a str>,
    release: u16,
    versions: &mut Vec<u16>,
) -> HashSet<&'a str> {
    let mut all = HashSet::from_iter([""]);
    let mut previous = "";
    for directory in paths.map(directory_of) {
        if std::mem::replace(&mut previous, directory) == directory {
            continue;
        }
        let mut unversioned = "";
        if let Some(rest) = directory.strip_prefix(VERSIONS) {
            let (number, inner) = rest.split_once('/').unwrap_or((rest, ""));
            let usable =
                |n: &u16| release > LOWEST_RELEASE && (LOWEST_RELEASE..=release).contains(n);
            if let Some(number) = number.parse().ok().filter(usable) {
                versions.push(number);
                unversioned = inner;
            }
        }
        for start in [directory, unversioned] {
            // A directory that is already there came with its ancestors.
            ancestors(start).all(|directory| all.insert(directory));
        }
    }
    versions.sort_unstable_by(|a, b| b.cmp(a));
    versions.dedup();
    all
}
