use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use classvault::{Bytes, Error, ErrorKind, Result, Url, async_trait};

use super::{ReadAt, check_range};
use crate::location::{file_url, open_file};

/// A file on disk, read on the calling thread. It stays open, so renaming another over it changes
/// nothing for this reader.
pub struct LocalFile {
    file: File,
    path: PathBuf,
    location: Url,
    size: u64,
}

impl LocalFile {
    /// Opens a file.
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(open_file(path)?, path, file_url(path)?)
    }

    /// Reads an open file, which may be a local copy of what is at `location`.
    pub fn new(file: File, path: &Path, location: Url) -> Result<Self> {
        let size = file
            .metadata()
            .map_err(|error| Error::io(path, error))?
            .len();
        Ok(Self {
            file,
            path: path.to_owned(),
            location,
            size,
        })
    }
}

#[async_trait]
impl ReadAt for LocalFile {
    fn location(&self) -> &Url {
        &self.location
    }

    fn size(&self) -> u64 {
        self.size
    }

    async fn read_at(&self, range: Range<u64>) -> Result<Bytes> {
        check_range(self, &range)?;
        let mut buffer = vec![0; (range.end - range.start) as usize];
        match crate::os::read_exact_at(&self.file, &mut buffer, range.start) {
            Ok(()) => Ok(buffer.into()),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Err(Error::new(
                ErrorKind::Replaced,
                self.path.display(),
                "was overwritten while it was in use",
                "start again, and next time rename the new file over the old one",
            )),
            Err(error) => Err(Error::io(&self.path, error)),
        }
    }
}
