//! Files in memory.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::path::PathBuf;

/// An empty file in memory, which child processes do not inherit.
pub(crate) fn create_memory_file(name: &std::ffi::CStr) -> io::Result<File> {
    let flags = libc::MFD_CLOEXEC | libc::MFD_ALLOW_SEALING;
    // SAFETY: the name is a C string. glibc has a wrapper only from 2.27 on.
    match unsafe { libc::syscall(libc::SYS_memfd_create, name.as_ptr(), flags) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, so nothing else owns it.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor as i32) }),
    }
}

/// A JNI library in memory. Its path is its descriptor's, and both the JVM and `dlopen` take a path
/// that they know for the same library. So it must stay open for as long as it is loaded.
pub(crate) struct LibraryCopy(File);

impl LibraryCopy {
    pub fn new(_: &str, bytes: &[u8]) -> io::Result<Self> {
        let mut file = create_memory_file(c"classvault-library")?;
        file.write_all(bytes)?;
        Ok(Self(file))
    }

    /// The JVM resolves `self` to the number, and leaves the last link, which leads to no path.
    pub fn path(&self) -> PathBuf {
        let folder = std::fs::canonicalize("/proc/self/fd");
        let folder = folder.unwrap_or_else(|_| "/proc/self/fd".into());
        folder.join(self.0.as_raw_fd().to_string())
    }

    pub fn is_loaded(&self) -> bool {
        let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD;
        // SAFETY: with RTLD_NOLOAD no initialiser runs. Closing the handle runs finalisers only
        // if the JVM has meanwhile let go of the library, as it would have run them itself.
        unsafe { libloading::os::unix::Library::open(Some(self.path()), flags) }.is_ok()
    }
}
