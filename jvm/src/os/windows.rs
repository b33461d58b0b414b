use std::ffi::OsStr;
use std::ops::Range;
use std::os::windows::ffi::OsStrExt;
use std::path::Path;
use std::ptr::{null, null_mut};

use libloading::Library;
use windows_sys::Win32::Globalization::{CP_ACP, WideCharToMultiByte};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
    SetDllDirectoryW,
};
use windows_sys::Win32::System::Threading::GetCurrentThreadStackLimits;

/// A class path that can hold nothing. An empty one would mean the working directory.
pub(crate) const NO_CLASS_PATH: &str = "NUL";

/// The JDK's libraries expect the rest of them, and the C runtime, beside `java.exe`.
pub(crate) fn load_jvm(path: &Path) -> Result<Library, libloading::Error> {
    let bin = path.ancestors().nth(2).unwrap_or(path);
    let bin = Vec::from_iter(bin.as_os_str().encode_wide().chain([0]));
    // SAFETY: the text ends with a zero. Running this library is what the user asked for.
    unsafe {
        SetDllDirectoryW(bin.as_ptr());
        Library::new(path)
    }
}

pub(crate) fn this_program() -> Option<Library> {
    libloading::os::windows::Library::this()
        .ok()
        .map(Into::into)
}

/// An option as the JVM reads it, which is in the system's code page.
pub(crate) fn option_bytes(option: &OsStr) -> Vec<u8> {
    let wide = Vec::from_iter(option.encode_wide());
    // No code page takes more for one unit.
    let mut bytes = vec![0; wide.len() * 4];
    // SAFETY: each length is at most that of its buffer.
    let length = unsafe {
        WideCharToMultiByte(
            CP_ACP,
            0,
            wide.as_ptr(),
            wide.len().try_into().unwrap_or(0),
            bytes.as_mut_ptr(),
            bytes.len().try_into().unwrap_or(0),
            null(),
            null_mut(),
        )
    };
    bytes.truncate(length as usize);
    bytes
}

/// An argument is Unicode, and reaches Java whole even where the code page lacks its characters.
pub(crate) fn argument_text(argument: &OsStr) -> Option<String> {
    Some(argument.to_string_lossy().into_owned())
}

/// Rust's handler only names a thread that has overflowed its stack, and passes everything on.
pub(crate) fn leave_crashes_to_the_jvm() {}

/// Keeps this library mapped for good. A JVM unloads a library with its class loader, while threads
/// of the library's may remain.
pub(crate) fn pin_this_library() {
    let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
    // SAFETY: with the first flag, the name is any address within the library.
    unsafe { GetModuleHandleExW(flags, pin_this_library as *const u16, &mut null_mut()) };
}

pub(crate) fn this_threads_stack() -> Option<Range<usize>> {
    let (mut lowest, mut highest) = (0, 0);
    // SAFETY: it only writes the two numbers.
    unsafe { GetCurrentThreadStackLimits(&mut lowest, &mut highest) };
    Some(lowest..highest)
}

pub(crate) fn inode_and_change(_file: &std::fs::Metadata) -> Option<(u64, i64, i64)> {
    None
}
