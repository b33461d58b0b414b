//! All that this crate does differently on each operating system, but for the screen.
#![expect(unsafe_code, reason = "calls the operating system")]

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use crate::attachment::data_file;

/// The file that has what is attached to `program`. An application bundle keeps it in `Resources`.
pub(crate) fn attachment_path(program: &Path) -> PathBuf {
    if !cfg!(target_os = "macos") {
        return program.to_owned();
    }
    let beside = data_file(program);
    let bundled = beside.with_file_name("../Resources");
    let bundled = bundled.join(beside.file_name().unwrap_or_default());
    if bundled.exists() { bundled } else { beside }
}

/// Leaves no core dump, and on Linux and macOS keeps the same user's debuggers out.
pub(crate) fn forbid_inspection() {
    #[cfg(unix)]
    let _ = rlimit::Resource::CORE.set(0, 0);
    // A core dump that is piped to a program ignores the limit.
    #[cfg(target_os = "linux")]
    // SAFETY: this request takes one number.
    unsafe {
        libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong);
    }
    #[cfg(target_os = "macos")]
    // SAFETY: this request ignores its other arguments.
    unsafe {
        libc::ptrace(libc::PT_DENY_ATTACH, 0, std::ptr::null_mut(), 0);
    }
}

/// Removes a variable from the environment, and gives its value. No other thread may exist.
pub(crate) fn take_variable(name: &str) -> Option<Vec<u8>> {
    let value = env::var_os(name)?.into_encoded_bytes();
    // Removing a variable leaves its text where `/proc/PID/environ` and `ps e` read it.
    #[cfg(unix)]
    if let Ok(name) = std::ffi::CString::new(name) {
        // SAFETY: no other thread exists yet. The variable is set, so `getenv` gives its
        // `value.len()` bytes, which lie in the writable memory that the process started with.
        unsafe { libc::getenv(name.as_ptr()).write_bytes(0, value.len()) };
    }
    // SAFETY: no other thread exists yet.
    unsafe { env::remove_var(name) };
    Some(value)
}

/// Runs `command` in place of this process. It returns only if that fails.
pub(crate) fn replace_process(command: &mut Command) -> io::Error {
    #[cfg(unix)]
    return std::os::unix::process::CommandExt::exec(command);
    #[cfg(not(unix))]
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}
