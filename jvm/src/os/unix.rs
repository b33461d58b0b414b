use std::ffi::{OsStr, c_void};
use std::mem::MaybeUninit;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::ptr;

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};

/// A class path that can hold nothing. An empty one would mean the working directory, whose
/// classes would then shadow the application's. JDK 25 dumps no class-data-sharing archive unless
/// the path is simply absent, which one below `/dev/null` is not.
pub(crate) const NO_CLASS_PATH: &str = "/dev/fd/classvault";

pub(crate) fn load_jvm(path: &Path) -> Result<libloading::Library, libloading::Error> {
    // SAFETY: running this library is what the user asked for. The JDK's other libraries need its
    // symbols to be global.
    unsafe { Library::open(Some(path), RTLD_NOW | RTLD_GLOBAL) }.map(Into::into)
}

pub(crate) fn this_program() -> Option<libloading::Library> {
    Some(Library::this().into())
}

/// A file's inode, and the seconds and nanoseconds of that inode's last change.
pub(crate) fn inode_and_change(file: &std::fs::Metadata) -> Option<(u64, i64, i64)> {
    Some((file.ino(), file.ctime(), file.ctime_nsec()))
}

/// An option as the JVM reads it.
pub(crate) fn option_bytes(option: &OsStr) -> Vec<u8> {
    option.as_encoded_bytes().to_vec()
}

/// None, since an argument is bytes, which Java decodes by the locale.
pub(crate) fn argument_text(_argument: &OsStr) -> Option<String> {
    None
}

/// HotSpot passes a crash on to the handler that it found, and then writes no report. Rust's runtime
/// has installed one, which only names a thread that has overflowed its stack.
pub(crate) fn leave_crashes_to_the_jvm() {
    for signal in [libc::SIGSEGV, libc::SIGBUS] {
        let mut action = MaybeUninit::<libc::sigaction>::zeroed();
        // SAFETY: the first call only fills `action`, for which zeros are valid. No JVM depends on
        // the handler: Rust's runs on an alternate stack, and HotSpot's does not.
        unsafe {
            libc::sigaction(signal, ptr::null(), action.as_mut_ptr());
            if action.assume_init().sa_flags & libc::SA_ONSTACK != 0 {
                libc::signal(signal, libc::SIG_DFL);
            }
        }
    }
}

/// Keeps this library mapped for good. A JVM unloads a library with its class loader, while threads
/// of the library's may remain.
pub(crate) fn pin_this_library() {
    let mut found = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `found` is read only after the first call has filled it, and the second loads nothing.
    unsafe {
        if libc::dladdr(pin_this_library as *const c_void, found.as_mut_ptr()) != 0 {
            let flags = libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE;
            libc::dlopen(found.assume_init().dli_fname, flags);
        }
    }
}

#[cfg(not(target_os = "macos"))]
pub(crate) fn this_threads_stack() -> Option<std::ops::Range<usize>> {
    let mut attributes = MaybeUninit::uninit();
    let (mut lowest, mut size) = (ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only after the first call has filled them.
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) != 0 {
            return None;
        }
        libc::pthread_attr_getstack(attributes.as_ptr(), &mut lowest, &mut size);
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
    }
    Some(lowest.addr()..lowest.addr() + size)
}
