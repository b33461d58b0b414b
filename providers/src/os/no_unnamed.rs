//! Only Linux has files without a name.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::atomic::Access;

pub fn create(_folder: &Path, _access: Access) -> Option<File> {
    None
}

pub fn link(_file: &File, _path: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
