//! Files that have no name until they are whole.

use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use libc::{AT_FDCWD, AT_SYMLINK_FOLLOW, O_TMPFILE};

use crate::atomic::Access;

/// `None` where the file system has no such files, or there is no `/proc` to link them from.
pub fn create(folder: &Path, access: Access) -> Option<File> {
    let file = super::options_for(access)
        .custom_flags(O_TMPFILE)
        .open(folder)
        .ok()?;
    Path::new(&in_proc(&file)).exists().then_some(file)
}

pub fn link(file: &File, path: &Path) -> io::Result<()> {
    let from = CString::new(in_proc(file))?;
    let to = CString::new(path.as_os_str().as_bytes())?;
    let (from, to) = (from.as_ptr(), to.as_ptr());
    // SAFETY: both point to C strings that live until this function returns.
    match unsafe { libc::linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn in_proc(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}
