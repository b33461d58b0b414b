//! The hooks under the C library's names. Only what is to be a launcher defines those.
//!
//! They are real functions, and no aliases that the linker makes: GNU ld drops the code behind an
//! alias, and an old glibc's own `stat` would hide it.

pub use std::ffi::{c_char, c_int, c_uint};

pub use libc::{DIR, FILE, dirent64, mode_t, stat64};

pub use super::hooks::*;
pub use super::listing::*;

/// A C string.
pub type Text = *const c_char;

/// Its own name is that of a function too.
pub type Statx = libc::statx;

/// Defines `open`, `stat` and their kin. An executable's build script must also export them.
#[doc(hidden)]
#[macro_export]
macro_rules! export_file_hooks {
    () => {
        const _: () = {
            use $crate::file_hooks::*;
            $crate::export_file_hooks! {
                access(path: Text, wanted: c_int) -> c_int as "access";
                closedir(stream: *mut DIR) -> c_int as "closedir";
                fdopendir(descriptor: c_int) -> *mut DIR as "fdopendir";
                fopen(path: Text, mode: Text) -> *mut FILE as "fopen" "fopen64";
                lstat(path: Text, status: *mut stat64) -> c_int as "lstat" "lstat64";
                lxstat(version: c_int, path: Text, status: *mut stat64) -> c_int
                    as "__lxstat" "__lxstat64";
                mkdir(path: Text, mode: mode_t) -> c_int as "mkdir";
                open(path: Text, flags: c_int, mode: mode_t) -> c_int
                    as "open" "open64" "__open_2" "__open64_2";
                opendir(path: Text) -> *mut DIR as "opendir";
                readdir(stream: *mut DIR) -> *mut dirent64 as "readdir" "readdir64";
                readdir_r(stream: *mut DIR, entry: *mut dirent64, result: *mut *mut dirent64) -> c_int
                    as "readdir_r" "readdir64_r";
                realpath(path: Text, buffer: *mut c_char) -> *mut c_char
                    as "realpath" "__realpath_chk";
                rename(from: Text, to: Text) -> c_int as "rename";
                stat(path: Text, status: *mut stat64) -> c_int as "stat" "stat64";
                statx(folder: c_int, path: Text, flags: c_int, mask: c_uint, answer: *mut Statx) -> c_int
                    as "statx";
                xstat(version: c_int, path: Text, status: *mut stat64) -> c_int
                    as "__xstat" "__xstat64";
            }
        };
    };
    ($name:literal = $hook:ident($($parameter:ident: $kind:ty),*) -> $result:ty) => {
        const _: () = {
            #[unsafe(export_name = $name)]
            unsafe extern "C" fn exported($($parameter: $kind),*) -> $result {
                // SAFETY: the hook has the contract of the function that it stands in for.
                unsafe { $hook($($parameter),*) }
            }
        };
    };
    ($($hook:ident $parameters:tt -> $result:ty as $($name:literal)+;)+) => {
        $($($crate::export_file_hooks!($name = $hook $parameters -> $result);)+)+
    };
}
