//! Files that appear whole or not at all.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use classvault::{Error, ErrorKind, Result};
use tempfile::NamedTempFile;

/// Who may read a new file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Whoever the umask allows.
    Shared,
    /// The owner alone.
    Secret,
}

/// A file under a temporary name beside its destination. Dropping it removes it.
pub struct AtomicFile {
    temporary: NamedTempFile,
    destination: PathBuf,
}

impl AtomicFile {
    /// Starts a file.
    pub fn create(destination: &Path, access: Access) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(match access {
            Access::Shared => 0o666,
            Access::Secret => 0o600,
        }));
        let temporary = builder
            .prefix(".classvault-")
            .tempfile_in(folder_of(destination));
        Ok(Self {
            temporary: temporary.map_err(|error| Error::io(destination, error.kind().into()))?,
            destination: destination.to_owned(),
        })
    }

    /// Starts a file with its whole content.
    pub fn with(destination: &Path, access: Access, bytes: &[u8]) -> Result<Self> {
        let mut file = Self::create(destination, access)?;
        file.file()
            .write_all(bytes)
            .map_err(|error| Error::io(destination, error))?;
        Ok(file)
    }

    /// The file to write to.
    pub fn file(&mut self) -> &mut File {
        self.temporary.as_file_mut()
    }

    /// Syncs the file and moves it into place, replacing what is there.
    pub fn replace(self) -> Result<()> {
        self.finish(|file, path| file.persist(path))
    }

    /// Syncs the file and moves it into place, unless something is there.
    pub fn create_new(self) -> Result<()> {
        self.finish(|file, path| file.persist_noclobber(path))
    }

    fn finish(
        self,
        persist: fn(NamedTempFile, &Path) -> Result<File, tempfile::PersistError>,
    ) -> Result<()> {
        let failed = |error| Error::io(&self.destination, error);
        self.temporary.as_file().sync_all().map_err(failed)?;
        persist(self.temporary, &self.destination).map_err(|failure| failed(failure.error))?;
        Ok(())
    }
}

/// Refuses a path that is taken, before work that [`AtomicFile::create_new`] would then waste.
pub fn check_vacant(path: &Path) -> Result<()> {
    match path.symlink_metadata() {
        Ok(_) => Err(Error::new(
            ErrorKind::Usage,
            path.display(),
            "exists already",
            "move it away or choose another folder",
        )),
        Err(_) => Ok(()),
    }
}

/// The folder that holds `path`, which for a bare name is the working directory.
pub fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}
