use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use classvault::limits::MAX_WHOLE_ENTRY_BYTES;
use classvault::{
    Bytes, ClassSource, Content, ContentStream, Entry, Error, ErrorKind, Modified, Result, Url,
    async_trait,
};
use walkdir::WalkDir;

use super::{pieces, too_large};
use crate::location::{file_url, local_path};
use crate::transport::{LocalFile, MemoryFile, ReadAt};

/// A directory on disk. No name leads out of it, and a link that does is an error. Pipes, sockets
/// and devices in it are absent.
pub struct Directory {
    root: PathBuf,
    location: Url,
    links_may_leave: bool,
}

impl Directory {
    /// Opens a directory. Its files are looked up afresh on each read.
    pub fn open(path: &Path) -> Result<Self> {
        let metadata = fs::metadata(path).map_err(|error| Error::io(path, error))?;
        if !metadata.is_dir() {
            return Err(Error::io(path, io::ErrorKind::NotADirectory.into()));
        }
        let location = file_url(path)?;
        Ok(Self {
            root: local_path(&location).unwrap_or_else(|| path.to_owned()),
            location,
            links_may_leave: false,
        })
    }

    /// Follows links wherever they lead, as `java -cp` does.
    #[must_use]
    pub fn following_all_links(self) -> Self {
        Self {
            links_may_leave: true,
            ..self
        }
    }

    /// An entry as a file. A directory is an empty one, as in a JAR.
    pub(crate) fn file(&self, path: &str) -> Result<Option<Arc<dyn ReadAt>>> {
        let Some((path, metadata)) = self.find(path)? else {
            return Ok(None);
        };
        let location = self.location.clone();
        if metadata.is_dir() {
            return Ok(Some(Arc::new(MemoryFile::new(location, Bytes::new()))));
        }
        let file = File::open(&path).map_err(|error| Error::io(&path, error))?;
        Ok(Some(Arc::new(LocalFile::new(file, &path, location)?)))
    }

    /// Resolves `.` and `..` by name alone, so that neither can step out through a link.
    fn resolve(&self, path: &str) -> Option<PathBuf> {
        let mut relative = PathBuf::new();
        for component in Path::new(path).components() {
            match component {
                Component::Normal(name) => relative.push(name),
                Component::CurDir => {}
                Component::ParentDir if relative.pop() => {}
                _ => return None,
            }
        }
        Some(self.root.join(relative))
    }

    fn find(&self, path: &str) -> Result<Option<(PathBuf, Metadata)>> {
        let Some(resolved) = self.resolve(path) else {
            return Ok(None);
        };
        let wants_directory = path.is_empty() || path.ends_with('/');
        match fs::metadata(&resolved) {
            Ok(found)
                if (wants_directory && found.is_dir()) || (!wants_directory && found.is_file()) =>
            {
                Ok(Some((self.confine(resolved)?, found)))
            }
            Err(error) if !is_absence(&error) => Err(Error::io(resolved, error)),
            _ => Ok(None),
        }
    }

    /// Otherwise `pack` would publish whatever a link in an unpacked download points at.
    fn confine(&self, path: PathBuf) -> Result<PathBuf> {
        if self.links_may_leave {
            return Ok(path);
        }
        match dunce::canonicalize(&path) {
            Ok(real) if real.starts_with(&self.root) => Ok(real),
            Ok(_) => Err(Error::new(
                ErrorKind::Untrusted,
                path.display(),
                "is a link that leads out of the directory",
                "replace it with a copy, as cp -rL does",
            )),
            Err(error) => Err(Error::io(path, error)),
        }
    }

    fn listed(&self, found: &walkdir::DirEntry) -> Result<Option<Entry>> {
        let file = found.path();
        let relative = file.strip_prefix(&self.root).unwrap_or(file);
        let Some(text) = relative.to_str() else {
            let cause = "has a name that is not UTF-8";
            return Err(Error::new(
                ErrorKind::Io,
                file.display(),
                cause,
                "rename it",
            ));
        };
        let mut path = text.replace(std::path::MAIN_SEPARATOR, "/");
        if found.file_type().is_dir() {
            path.push('/');
        }
        let found = self.find(&path)?;
        Ok(found.map(|(_, metadata)| describe(path, &metadata)))
    }
}

/// Whether an error proves that no file has the name.
pub(crate) fn is_absence(error: &io::Error) -> bool {
    use io::ErrorKind::{InvalidFilename, InvalidInput, NotADirectory, NotFound};
    matches!(
        error.kind(),
        NotFound | NotADirectory | InvalidFilename | InvalidInput
    )
}

fn describe(path: String, metadata: &Metadata) -> Entry {
    let modified = metadata.modified().ok();
    Entry {
        path,
        size: if metadata.is_dir() { 0 } else { metadata.len() },
        modified: modified.and_then(|time| Some(Modified::At(time.try_into().ok()?))),
    }
}

#[async_trait]
impl ClassSource for Directory {
    fn location(&self) -> &Url {
        &self.location
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        let Some(file) = self.file(path)? else {
            return Ok(None);
        };
        if file.size() > MAX_WHOLE_ENTRY_BYTES {
            return Err(too_large(path).within(self.root.display()));
        }
        Ok(Some(Content::unsigned(file.read_at(0..file.size()).await?)))
    }

    async fn stream(&self, path: &str) -> Result<Option<ContentStream>> {
        Ok(self.file(path)?.map(pieces))
    }

    async fn entry(&self, path: &str) -> Result<Option<Entry>> {
        let found = self.find(path)?;
        Ok(found.map(|(_, metadata)| describe(path.to_owned(), &metadata)))
    }

    async fn entries(&self) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for found in WalkDir::new(&self.root).min_depth(1).follow_links(true) {
            match found {
                Ok(found) => entries.extend(self.listed(&found)?),
                Err(error) if error.depth() > 0 && error.io_error().is_some_and(is_absence) => {}
                Err(error) => {
                    let path = error.path().unwrap_or(&self.root).to_owned();
                    let cause = error.into_io_error();
                    let looping = || io::Error::other("is a link to a folder above it");
                    return Err(Error::io(path, cause.unwrap_or_else(looping)));
                }
            }
        }
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }
}
