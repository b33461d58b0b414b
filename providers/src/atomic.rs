//! Files that appear whole or not at all.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use classvault::{Error, ErrorKind, Result};
use tempfile::{PathPersistError, TempPath};

use crate::os::{self, unnamed};

/// Who may read a new file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Whoever the umask allows.
    Shared,
    /// The same, and they may run it.
    Program,
    /// The owner alone.
    Secret,
}

/// A file that is not yet at its destination. Dropping it removes it. On Linux it has no name
/// until then, so that even a process that is killed leaves nothing behind.
pub struct AtomicFile {
    file: File,
    temporary: Option<TempPath>,
    destination: PathBuf,
}

impl AtomicFile {
    /// Starts a file.
    pub fn create(destination: &Path, access: Access) -> Result<Self> {
        let (file, temporary) = match unnamed::create(folder_of(destination), access) {
            Some(file) => (file, None),
            None => {
                check_folder(destination)?;
                let (file, name) = beside(destination, |path| os::create_new(path, access))?;
                (file, Some(name))
            }
        };
        Ok(Self {
            file,
            temporary,
            destination: destination.to_owned(),
        })
    }

    /// Starts a file with its whole content. That is on disk when this returns, so that several
    /// such files can then appear within an instant.
    pub fn with(destination: &Path, access: Access, bytes: &[u8]) -> Result<Self> {
        let mut new = Self::create(destination, access)?;
        let written = new.file.write_all(bytes).and_then(|()| new.file.sync_all());
        written.map_err(|error| Error::io(destination, error))?;
        Ok(new)
    }

    /// The file to write to.
    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    /// Syncs the file and moves it into place, replacing what is there.
    pub fn replace(self) -> Result<()> {
        let path = self.place(|name, path| name.persist(path))?;
        sync_folder(folder_of(&path));
        Ok(())
    }

    fn place(
        self,
        persist: fn(TempPath, &Path) -> Result<(), PathPersistError>,
    ) -> Result<PathBuf> {
        let failed = |error| Error::io(&self.destination, error);
        self.file.sync_all().map_err(failed)?;
        let name = match self.temporary {
            Some(name) => name,
            None => beside(&self.destination, |path| unnamed::link(&self.file, path))?.1,
        };
        persist(name, &self.destination).map_err(|failure| failed(failure.error))?;
        Ok(self.destination)
    }
}

/// New files that stay only if all of them could be written. It holds none of them open.
#[derive(Default)]
pub struct Batch(Vec<PathBuf>);

impl Batch {
    /// Moves a file into place, unless something is there. Dropping the batch removes it again.
    pub fn add(&mut self, file: AtomicFile) -> Result<()> {
        let path = file.place(|name, path| name.persist_noclobber(path))?;
        self.0.push(path);
        Ok(())
    }

    /// Keeps the files, and gives their paths.
    pub fn keep(mut self) -> Vec<PathBuf> {
        let folders = BTreeSet::from_iter(self.0.iter().map(|path| folder_of(path)));
        folders.into_iter().for_each(sync_folder);
        std::mem::take(&mut self.0)
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        for path in &self.0 {
            // The failure that ended the batch is the one to report.
            let _ = fs::remove_file(path);
        }
    }
}

/// A name outlives a power cut only once its folder is synced. The file is in place by then, so a
/// folder that cannot be opened or synced, as on Windows, is no failure.
pub(crate) fn sync_folder(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
}

/// Lets `make` create a file under a free temporary name in the folder of `destination`.
fn beside<T>(
    destination: &Path,
    make: impl FnMut(&Path) -> io::Result<T>,
) -> Result<(T, TempPath)> {
    let made = tempfile::Builder::new()
        .prefix(".classvault-")
        .make_in(folder_of(destination), make);
    let made = made.map_err(|error| Error::io(destination, error))?;
    Ok(made.into_parts())
}

/// Refuses a path that is taken, before work that [`Batch::add`] would then waste.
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

/// Refuses a new file whose folder is missing, of which the system would say that the file is.
pub(crate) fn check_folder(path: &Path) -> Result<()> {
    match folder_of(path).try_exists() {
        Ok(false) => Err(Error::new(
            ErrorKind::Io,
            path.display(),
            "its folder does not exist",
            "make the folder, or check the path",
        )),
        _ => Ok(()),
    }
}

/// The folder that holds `path`, which for a bare name is the working directory.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// `O_TMPFILE`, as open(2) describes it.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_batch_that_fails_takes_back_its_own_files_only() {
        let folder = tempfile::tempdir().unwrap();
        let [first, second] = ["first", "second"].map(|name| folder.path().join(name));
        let new = |path| AtomicFile::with(path, Access::Secret, b"new").unwrap();
        let mut batch = Batch::default();
        batch.add(new(&first)).unwrap();
        fs::write(&second, "old").unwrap();
        batch.add(new(&second)).unwrap_err();
        drop(batch);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        assert_eq!(fs::read(&second).unwrap(), b"old");
    }
}
