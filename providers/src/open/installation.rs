//! Where the members of a deployment lie, for an application that takes them for files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use classvault::name::VERSIONS;
use classvault::{Entry, MANIFEST_PATH, Result, Root, Url};
use foldhash::HashSet;

use super::home_folder::HomeFolder;
use super::{Deployment, Opened, elements, spring_boot};
use crate::location::{escape, local_path};
use crate::memory::MemorySource;
use crate::vault::{Role, VaultMember};

/// A deployment, laid out around the application's home.
#[derive(Clone, Default)]
pub struct Installation {
    /// The class path, in search order.
    pub class_path: Vec<Placed>,
    /// The module path.
    pub module_path: Vec<Placed>,
    /// The members that hold plain files.
    pub files: Vec<Placed>,
    taken: HashSet<PathBuf>,
}

/// A member, and how the application sees it.
#[derive(Clone)]
pub struct Placed {
    /// Its content.
    pub root: Root,
    /// What it appears as, and where.
    pub form: Form,
    /// Whether `java.class.path` names it. Under `java`, that leaves out what a manifest names.
    pub is_listed: bool,
    /// Whether it came out of a Spring Boot archive.
    pub is_nested: bool,
    /// The entries that have the execute bit.
    pub executables: BTreeSet<String>,
    /// The time of its file, which differs between releases, since programs key caches by it.
    pub modified: SystemTime,
}

/// What a member appears as.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Form {
    /// The plain JAR or directory that it is.
    OnDisk(PathBuf),
    /// A JAR.
    Jar(PathBuf),
    /// A folder of classes and resources.
    Folder(PathBuf),
    /// Plain files below a folder.
    Files(PathBuf),
    /// Nothing, since it cannot list its entries.
    NoFile,
}

impl Form {
    /// Where it lies.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::OnDisk(path) | Self::Jar(path) | Self::Folder(path) | Self::Files(path) => {
                Some(path)
            }
            Self::NoFile => None,
        }
    }
}

impl Placed {
    /// A member that `java.class.path` names.
    pub fn new(root: Root, form: Form) -> Self {
        Self {
            root,
            form,
            is_listed: true,
            is_nested: false,
            executables: BTreeSet::new(),
            modified: SystemTime::now(),
        }
    }

    /// What the empty resource name finds in it. Under `java` that is a folder's top, and nothing in
    /// a JAR, except before Java 24 the newest versioned directory of a multi-release one.
    pub async fn top_folder(&self, java_version: u16) -> Result<Option<Entry>> {
        let source = &self.root.source;
        let manifest = source.manifest().await?;
        let (Some(manifest), Form::Jar(_), false) = (manifest, &self.form, self.is_nested) else {
            let top = || Entry {
                path: String::new(),
                size: 0,
                modified: None,
            };
            let is_folder = self.is_nested || matches!(self.form, Form::Folder(_));
            return Ok(source.entry("").await?.or_else(|| is_folder.then(top)));
        };
        for version in (9..=java_version)
            .rev()
            .filter(|_| java_version < 24 && manifest.is_multi_release())
        {
            if let Some(found) = source.entry(&format!("{VERSIONS}{version}/")).await? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}

impl Installation {
    /// Lays a deployment out around `home`, which must be absolute.
    pub async fn of(deployment: &Deployment, home: &Path) -> Result<Self> {
        let mut installation = Self::default();
        for part in &deployment.parts {
            installation.add(part, home).await?;
        }
        Ok(installation)
    }

    async fn add(&mut self, part: &Opened, home: &Path) -> Result<()> {
        let first = part.roots.first().filter(|_| part.location.is_some());
        let manifest = match first {
            Some(root) => root.source.manifest().await?,
            None => None,
        };
        let nested_folder = manifest.as_deref().and_then(spring_boot::library_folder);
        let members = |role| {
            part.vault
                .iter()
                .flat_map(move |it| it.members_in_role(role))
        };
        let (mut in_vault, mut class_path) = (members(Role::ClassPath), Vec::new());
        for (position, root) in part.roots.iter().enumerate() {
            let folder = nested_folder.filter(|_| position > 0);
            let folder = folder.map_or(home.to_owned(), |it| home.join(it));
            let mut placed = self.place(part, root, in_vault.next(), &folder);
            placed.is_nested = nested_folder.is_some() && !root.plain_file;
            class_path.push(placed);
        }
        if let Some(folder) = nested_folder {
            self.unlist_libraries(&mut class_path, &home.join(folder));
        } else if part.vault.is_some() {
            class_path = follow_manifests(class_path, home).await?;
        }
        self.class_path.extend(class_path);
        for member in members(Role::ModulePath) {
            member.root.grant.check_module(&*member.root.source).await?;
            let placed = self.place(part, &member.root, Some(member), home);
            self.module_path.push(placed);
        }
        for member in members(Role::Files) {
            let placed = self.place(part, &member.root, Some(member), home);
            self.files.push(placed);
        }
        Ok(())
    }

    fn place(
        &mut self,
        part: &Opened,
        root: &Root,
        member: Option<&VaultMember>,
        folder: &Path,
    ) -> Placed {
        let placement = member.map(|it| &it.placement);
        let relative = placement.map_or("", |it| &it.path);
        let own = local_path(root.source.location());
        let form = match own {
            Some(path) if root.plain_file => Form::OnDisk(without_slash(&path)),
            _ if root.source.paths().is_none() => Form::NoFile,
            _ if placement.is_some_and(|it| it.role == Role::Files) => {
                Form::Files(without_slash(&folder.join(relative)))
            }
            _ if relative.ends_with('/') => Form::Folder(self.claim(folder.join(relative))),
            _ if !relative.is_empty() => Form::Jar(self.claim(folder.join(relative))),
            Some(path) if member.is_none() && path.is_file() => Form::Jar(self.claim(path)),
            _ => Form::Jar(self.claim(folder.join(file_name(&root.name)))),
        };
        let mut placed = Placed::new(root.clone(), form);
        placed.executables = member.map(|it| it.executables.clone()).unwrap_or_default();
        if let Some(vault) = &part.vault {
            placed.modified = time_of(vault.release().header().serial);
        }
        placed
    }

    /// The path, or one beside it if another member has it.
    fn claim(&mut self, wanted: PathBuf) -> PathBuf {
        let wanted = without_slash(&wanted);
        let name = wanted.file_name().unwrap_or_default().to_string_lossy();
        let mut path = wanted.clone();
        while !self.taken.insert(path.clone()) {
            path = wanted.with_file_name(format!(
                "{}-{name}",
                self.taken.len() + path.as_os_str().len()
            ));
        }
        path
    }

    /// A web server opens all that `java.class.path` names, to look for web content, and that would
    /// decode every library. So the property names those that have some, and one more JAR whose
    /// manifest leads scanners and compilers to the rest.
    fn unlist_libraries(&mut self, class_path: &mut [Placed], folder: &Path) {
        let mut items = String::new();
        for library in class_path.iter_mut().skip(1).filter(|it| it.is_nested) {
            let mut paths = library.root.source.paths().into_iter().flatten();
            library.is_listed = paths.any(|path| path.starts_with(spring_boot::WEB_CONTENT));
            let name = library
                .form
                .path()
                .and_then(|it| it.strip_prefix(folder).ok()?.to_str());
            match name.filter(|_| !library.is_listed) {
                Some(name) => items += &format!("  {}\r\n", escape(name)),
                None => library.is_listed = true,
            }
        }
        let path = self.claim(folder.join("class-path.jar"));
        if let Some(location) = Url::from_file_path(&path)
            .ok()
            .filter(|_| !items.is_empty())
        {
            let manifest = format!("Manifest-Version: 1.0\r\nClass-Path: \r\n{items}\r\n");
            let source = MemorySource::new(location, [(MANIFEST_PATH, manifest)]);
            let pathing = Placed::new(Root::new(Arc::new(source)), Form::Jar(path));
            self.files.push(pathing);
        }
    }

    /// What `java.class.path` names.
    pub fn listed_paths(&self) -> impl Iterator<Item = &Path> {
        let pathing = self
            .files
            .iter()
            .filter(|it| matches!(it.form, Form::Jar(_)));
        let listed = self.class_path.iter().filter(|it| it.is_listed);
        listed.chain(pathing).filter_map(|it| it.form.path())
    }
}

/// Unlists the members that a `Class-Path` names, and adds the folders that it names and that were
/// not packed, each before the next member that it names.
async fn follow_manifests(mut members: Vec<Placed>, home: &Path) -> Result<Vec<Placed>> {
    let paths = members.iter().map(|it| it.form.path().map(Path::to_owned));
    let mut positions: foldhash::HashMap<_, _> = paths.zip(0..).collect();
    let mut folders = vec![Vec::new(); members.len() + 1];
    for namer in 0..members.len() {
        let Placed { root, form, .. } = &members[namer];
        let base = form.path().and_then(|it| Url::from_file_path(it).ok());
        let (Some(manifest), Some(base)) = (root.source.manifest().await?, base) else {
            continue;
        };
        let (may_read_home, mut next) = (!root.grant.is_limited(), namer + 1);
        for item in elements::of_manifest(&base, &manifest)? {
            let path = local_path(&item).map(|it| without_slash(&it));
            match (positions.get(&path).copied(), &path) {
                (Some(named), _) if (namer + 1..members.len()).contains(&named) => {
                    members[named].is_listed = false;
                    next = next.max(named + 1);
                }
                (None, Some(folder))
                    if may_read_home && item.path().ends_with('/') && folder.starts_with(home) =>
                {
                    folders[next].push(HomeFolder::placed(item, folder.clone()));
                    positions.insert(path, usize::MAX);
                }
                _ => {}
            }
        }
    }
    let members = members.into_iter().map(Some).chain([None]);
    let merged = folders.into_iter().zip(members);
    Ok(merged
        .flat_map(|(before, member)| before.into_iter().chain(member))
        .collect())
}

fn without_slash(path: &Path) -> PathBuf {
    path.components().collect()
}

/// A source's name comes from a URL, and so may hold anything.
fn file_name(name: &str) -> String {
    let stem = name.strip_suffix(".jar").unwrap_or(name);
    format!("{}.jar", stem.replace(['/', '\\', ':', '\0'], "_"))
}

/// By default a serial is the time in milliseconds. A small one counts as seconds.
fn time_of(serial: u64) -> SystemTime {
    const YEAR_2001: u64 = 1_000_000_000_000;
    let millis = if serial < YEAR_2001 {
        serial * 1000
    } else {
        serial
    };
    UNIX_EPOCH + Duration::from_millis(millis % (4 * YEAR_2001))
}
