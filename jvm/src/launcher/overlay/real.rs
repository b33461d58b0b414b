//! The C library's own functions, which see only the disk.
#![expect(unsafe_code, reason = "calls the C library")]

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_uint, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use libc::{AT_FDCWD, DIR, FILE, dirent64};

/// Each gives the function that the executable's own export hides, if there is one.
macro_rules! hidden {
    ($($name:ident: fn($($parameter:ty),*) -> $result:ty;)*) => {$(
        pub(super) fn $name() -> Option<unsafe extern "C" fn($($parameter),*) -> $result> {
            static ADDRESS: OnceLock<usize> = OnceLock::new();
            let name = concat!(stringify!($name), "\0").as_ptr().cast();
            // SAFETY: the name is a C string, and the type is that of the function's manual page.
            // An `Option` of a function is `None` where the address is null.
            unsafe {
                let address = *ADDRESS.get_or_init(|| libc::dlsym(libc::RTLD_NEXT, name) as usize);
                std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn($($parameter),*) -> $result>>(address as _)
            }
        }
    )*};
}

hidden! {
    closedir: fn(*mut DIR) -> c_int;
    fdopendir: fn(c_int) -> *mut DIR;
    fopen64: fn(*const c_char, *const c_char) -> *mut FILE;
    opendir: fn(*const c_char) -> *mut DIR;
    readdir64: fn(*mut DIR) -> *mut dirent64;
    statx: fn(c_int, *const c_char, c_int, c_uint, *mut libc::statx) -> c_int;
    canonicalize_file_name: fn(*const c_char) -> *mut c_char;
}

pub(super) fn errno() -> c_int {
    // SAFETY: the location is valid for as long as the thread lives.
    unsafe { *libc::__errno_location() }
}

/// Sets `errno`, and gives what most functions return on failure.
pub(super) fn fail(errno: c_int) -> c_int {
    // SAFETY: as above.
    unsafe { *libc::__errno_location() = errno };
    -1
}

fn c_path(path: &Path) -> Option<CString> {
    CString::new(path.as_os_str().as_bytes()).ok()
}

pub(super) fn canonical(path: &Path) -> Option<PathBuf> {
    // SAFETY: the result is null, or a C string that is ours to free.
    unsafe {
        let found = canonicalize_file_name()?(c_path(path)?.as_ptr());
        let bytes = (!found.is_null()).then(|| CStr::from_ptr(found).to_bytes())?;
        let path = PathBuf::from(OsStr::from_bytes(bytes));
        libc::free(found.cast());
        Some(path)
    }
}

pub(super) fn exists(path: &Path) -> bool {
    // SAFETY: the path is a C string.
    c_path(path)
        .is_some_and(|it| unsafe { libc::faccessat(AT_FDCWD, it.as_ptr(), libc::F_OK, 0) } == 0)
}

/// Says whether the folder is there afterwards.
pub(super) fn create_folders(path: &Path) -> bool {
    if !exists(path)
        && path.parent().is_some_and(create_folders)
        && let Some(path) = c_path(path)
    {
        // SAFETY: the path is a C string.
        return unsafe { libc::mkdirat(AT_FDCWD, path.as_ptr(), 0o777) } == 0
            || errno() == libc::EEXIST;
    }
    exists(path)
}
