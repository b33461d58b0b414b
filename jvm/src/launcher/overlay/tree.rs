//! Which paths the overlay has.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use classvault::{ClassSource, Error, Result};
use classvault_providers::open::{Form, Placed};
use foldhash::{HashMap, HashSet};
use pollster::block_on;

use super::memory_file::MemoryFile;
use super::{OVERLAY, real};

thread_local! {
    /// Set on a thread that reads a source, which may itself lie where the overlay shows it.
    pub(super) static SEES_ONLY_THE_DISK: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
pub(in crate::launcher) struct Overlay {
    nodes: HashMap<PathBuf, Node>,
    /// The last part of each path, which rules out nearly all other paths at once.
    names: HashSet<OsString>,
}

pub(super) enum Node {
    File(MemoryFile),
    Folder(Folder),
}

#[derive(Default)]
pub(super) struct Folder {
    pub children: BTreeSet<OsString>,
    /// Whether it is part of the class path, and so lists nothing that lies on the disk.
    pub hides_disk: bool,
    /// What a child process gets in place of a folder of the class path.
    pub as_jar: Option<MemoryFile>,
}

impl Overlay {
    pub(super) fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Adds a member's paths. Of two files with one path, the first stays.
    pub(in crate::launcher) fn add(&mut self, member: &Placed) -> Result<()> {
        match &member.form {
            Form::OnDisk(_) | Form::NoFile => {}
            Form::Jar(path) => self.add_file(path.clone(), MemoryFile::jar(member)),
            Form::Folder(top) | Form::Files(top) => {
                let is_code = matches!(member.form, Form::Folder(_));
                if let Some(folder) = self.folder(top).filter(|_| is_code) {
                    folder.hides_disk = true;
                    folder.as_jar = Some(MemoryFile::jar(member));
                }
                for entry in block_on(member.root.source.entries())? {
                    // A JAR's entry may have any name.
                    let mut parts = Path::new(&entry.path).components();
                    if !parts.all(|part| matches!(part, Component::Normal(_))) {
                        continue;
                    }
                    let path = top.join(entry.path.trim_end_matches('/'));
                    if entry.is_directory() {
                        self.folder(&path);
                    } else {
                        self.add_file(path, MemoryFile::entry(member, entry));
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds a JAR that no folder lists, for HotSpot alone.
    pub(in crate::launcher) fn add_stand_in(
        &mut self,
        member: &Placed,
        size: u64,
        during_boot: Arc<dyn ClassSource>,
    ) {
        if let Some(path) = member.form.path() {
            self.add_unlisted(path, MemoryFile::stand_in(member, size, during_boot));
        }
    }

    /// Makes the JAR at a real path count as the same file as a member.
    pub(in crate::launcher) fn add_twin(&mut self, path: &Path, member: &Placed) -> Result<()> {
        let twin = std::fs::File::open(path).and_then(|jar| MemoryFile::twin(member, jar));
        self.add_unlisted(path, twin.map_err(|error| Error::io(path, error))?);
        Ok(())
    }

    fn add_unlisted(&mut self, path: &Path, file: MemoryFile) {
        self.names.extend(path.file_name().map(Into::into));
        self.nodes.insert(path.to_owned(), Node::File(file));
    }

    fn add_file(&mut self, path: PathBuf, file: MemoryFile) {
        self.link(&path);
        self.nodes.entry(path).or_insert(Node::File(file));
    }

    fn folder(&mut self, path: &Path) -> Option<&mut Folder> {
        if !self.nodes.contains_key(path) {
            let hides_disk = self.link(path);
            let folder = Folder {
                hides_disk,
                ..Folder::default()
            };
            self.nodes.insert(path.to_owned(), Node::Folder(folder));
        }
        match self.nodes.get_mut(path) {
            Some(Node::Folder(folder)) => Some(folder),
            _ => None,
        }
    }

    /// Enters a path in its folder, and says whether that hides the disk.
    fn link(&mut self, path: &Path) -> bool {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return false;
        };
        self.names.insert(name.to_owned());
        self.folder(parent).is_some_and(|folder| {
            folder.children.insert(name.to_owned());
            folder.hides_disk
        })
    }

    fn get(&self, path: &Path) -> Option<(&Path, &Node)> {
        let (path, node) = self.nodes.get_key_value(path)?;
        Some((path, node))
    }

    /// The node that a path leads to, through whatever links lie on the disk.
    fn resolve(&self, path: &Path) -> Option<(&Path, &Node)> {
        let mut plain = PathBuf::new();
        for part in std::path::absolute(path).ok()?.components() {
            match part {
                Component::ParentDir => {
                    plain = real::canonical(&plain).unwrap_or(plain);
                    plain.pop();
                }
                part => plain.push(part),
            }
        }
        self.get(&plain).or_else(|| {
            let mut above = plain.ancestors();
            let (given, real) = above.find_map(|it| Some((it, real::canonical(it)?)))?;
            self.get(&real.join(plain.strip_prefix(given).ok()?))
        })
    }
}

impl Node {
    /// Its inode number, which a twin shares with its member.
    pub(super) fn number(&self) -> u64 {
        let original = match self {
            Self::File(file) => file.stands_for.as_ref(),
            Self::Folder(_) => None,
        };
        let original = original.and_then(|path| OVERLAY.get()?.nodes.get(path));
        std::ptr::from_ref(original.unwrap_or(self)).addr() as u64
    }
}

/// What the overlay has at a path, with the path's canonical form. A path that has none of its names
/// costs no allocation and no system call.
pub(super) fn find(path: &[u8]) -> Option<(&'static Path, &'static Node)> {
    let overlay = OVERLAY.get()?;
    let name = path
        .rsplit(|&byte| byte == b'/')
        .find(|it| !it.is_empty())?;
    let may_be_ours =
        matches!(name, b"." | b"..") || overlay.names.contains(OsStr::from_bytes(name));
    if !may_be_ours || SEES_ONLY_THE_DISK.get() {
        return None;
    }
    let found = overlay.resolve(OsStr::from_bytes(path).as_ref())?;
    match found {
        (path, Node::File(file)) if file.yields_to_disk && real::exists(path) => None,
        found => Some(found),
    }
}

/// If `path` would lie in a folder of the overlay, makes that on the disk, so that what is written
/// there lasts. Says whether it did.
pub(super) fn make_room_for(path: &[u8]) -> bool {
    let parent = Path::new(OsStr::from_bytes(path)).parent();
    match parent.and_then(|parent| find(parent.as_os_str().as_bytes())) {
        Some((folder, Node::Folder(_))) => real::create_folders(folder),
        _ => false,
    }
}
