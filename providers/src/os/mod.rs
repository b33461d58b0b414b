//! All that this crate does differently on each operating system.
#![expect(unsafe_code, reason = "calls the operating system")]

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
#[cfg_attr(not(target_os = "linux"), path = "no_unnamed.rs")]
pub(crate) mod unnamed;

pub(crate) use system::*;

/// glibc keeps freed blocks of a chunk's size resident, between the JVM's own.
pub(crate) fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it has no preconditions, and any thread may call it.
    unsafe {
        libc::malloc_trim(0);
    }
}
