//! The application's home, and the folders in it that a `Class-Path` names.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use classvault::{ClassSource, Content, Entry, Result, Root, Url, async_trait};

use super::{Deployment, Form, Placed};
use crate::directory::Directory;
use crate::location::local_path;
use crate::pack::without_version;

impl Deployment {
    /// The folder of a local application. Any other has a lasting one in the state folder, by its
    /// server and its name, which is made only when something is written there.
    pub fn default_home(&self, state_dir: Option<&Path>) -> PathBuf {
        let first = self.parts.first();
        let location = first.and_then(|part| part.location.as_ref());
        if let Some(folder) = location
            .and_then(local_path)
            .as_deref()
            .and_then(Path::parent)
        {
            return folder.to_owned();
        }
        let vault = first.and_then(|part| part.vault.as_ref());
        let root = first.and_then(|part| part.roots.first());
        let name = vault.map(|it| it.release().header().name.as_str());
        let name = name.or(root.map(|it| without_version(&it.name)));
        let server = location.map(|it| it.host_str().unwrap_or(it.scheme()));
        // Without a state folder, the files appear where nothing can be written.
        let mut home = state_dir
            .unwrap_or("/proc/classvault".as_ref())
            .join("homes");
        for part in [server, name].into_iter().flatten() {
            let part = part.replace(['/', '\\', ':'], "_");
            home.push(part.trim_start_matches('.'));
        }
        home
    }
}

/// A folder that nobody has signed, and that therefore supplies resources and never classes.
pub(super) struct HomeFolder {
    location: Url,
    path: PathBuf,
    /// Opened on first use, since by then the folder may be one that lies on no disk.
    directory: OnceLock<Option<Directory>>,
}

impl HomeFolder {
    pub(super) fn placed(location: Url, path: PathBuf) -> Placed {
        let source = Self {
            location,
            path: path.clone(),
            directory: OnceLock::new(),
        };
        let root = Root {
            plain_file: true,
            ..Root::new(Arc::new(source))
        };
        Placed {
            is_listed: false,
            ..Placed::new(root, Form::OnDisk(path))
        }
    }

    fn directory_for(&self, path: &str) -> Option<&Directory> {
        if path.ends_with(".class") {
            return None;
        }
        let open = || Some(Directory::open(&self.path).ok()?.following_all_links());
        self.directory.get_or_init(open).as_ref()
    }
}

#[async_trait]
impl ClassSource for HomeFolder {
    fn location(&self) -> &Url {
        &self.location
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        match self.directory_for(path) {
            Some(directory) => directory.read(path).await,
            None => Ok(None),
        }
    }

    async fn entry(&self, path: &str) -> Result<Option<Entry>> {
        match self.directory_for(path) {
            Some(directory) => directory.entry(path).await,
            None => Ok(None),
        }
    }
}
