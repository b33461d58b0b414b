//! Copies of JNI libraries, where there are no files in memory.

use std::path::PathBuf;
use std::{fs, io};

/// A file in a private temporary folder, whose name is never used again.
pub(crate) struct LibraryCopy(tempfile::TempDir, String);

impl LibraryCopy {
    pub fn new(file_name: &str, bytes: &[u8]) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let copy = Self(
            builder.prefix("classvault-").tempdir()?,
            file_name.to_owned(),
        );
        fs::write(copy.path(), bytes).map(|()| copy)
    }

    pub fn path(&self) -> PathBuf {
        self.0.path().join(&self.1)
    }

    /// Windows refuses to delete a library that is loaded. Elsewhere deleting it does no harm.
    pub fn is_loaded(&self) -> bool {
        fs::remove_file(self.path()).is_err() && self.path().exists()
    }
}
