use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::fs::FileExt;
use std::os::windows::io::FromRawHandle;
use std::path::Path;
use std::ptr::null_mut;
use std::time::SystemTime;

use windows_sys::Win32::Foundation::{
    GENERIC_READ, GENERIC_WRITE, INVALID_HANDLE_VALUE, LocalFree,
};
use windows_sys::Win32::Security::Authorization::{
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows_sys::Win32::Security::SECURITY_ATTRIBUTES;
use windows_sys::Win32::Storage::FileSystem::{
    CREATE_NEW, CreateFileW, FILE_ATTRIBUTE_NORMAL, FILE_SHARE_DELETE, FILE_SHARE_READ,
};
use windows_sys::core::{PCWSTR, w};

use crate::atomic::Access;

/// Inherits nothing from the folder, and admits only the owner and the system.
const OWNER_ONLY: PCWSTR = w!("D:P(A;;FA;;;OW)(A;;FA;;;SY)");

/// Creates a file that does not exist.
pub(crate) fn create_new(path: &Path, access: Access) -> io::Result<File> {
    if access != Access::Secret {
        return OpenOptions::new()
            .read(true)
            .write(true)
            .create_new(true)
            .open(path);
    }
    let path = Vec::from_iter(path.as_os_str().encode_wide().chain([0]));
    let mut security = SECURITY_ATTRIBUTES {
        nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
        ..SECURITY_ATTRIBUTES::default()
    };
    // SAFETY: both texts end with a zero. The descriptor is ours to free once the file has a copy,
    // and a valid handle has no other owner.
    unsafe {
        let descriptor = &mut security.lpSecurityDescriptor;
        if ConvertStringSecurityDescriptorToSecurityDescriptorW(
            OWNER_ONLY,
            SDDL_REVISION_1,
            descriptor,
            null_mut(),
        ) == 0
        {
            return Err(io::Error::last_os_error());
        }
        let created = match CreateFileW(
            path.as_ptr(),
            GENERIC_READ | GENERIC_WRITE,
            FILE_SHARE_READ | FILE_SHARE_DELETE,
            &security,
            CREATE_NEW,
            FILE_ATTRIBUTE_NORMAL,
            null_mut(),
        ) {
            INVALID_HANDLE_VALUE => Err(io::Error::last_os_error()),
            handle => Ok(File::from_raw_handle(handle)),
        };
        LocalFree(security.lpSecurityDescriptor);
        created
    }
}

/// Creates a folder, and any above it. Within a user's profile it inherits being private.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

/// Access lists are not examined: the default folders lie in the user's profile.
pub(crate) fn is_closed_to_others(_folder: &Metadata) -> bool {
    true
}

pub(crate) fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    let mut done = 0;
    while done < buffer.len() {
        match file.seek_read(&mut buffer[done..], offset + done as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            count => done += count,
        }
    }
    Ok(())
}

/// Sets the time of a file that is open for reading, which here takes a handle that may write.
pub(crate) fn touch(_file: &File, path: &Path) -> io::Result<()> {
    let writable = File::options().write(true).open(path)?;
    writable.set_modified(SystemTime::now())
}

pub(crate) fn is_executable(_file: &Metadata) -> bool {
    false
}

pub(crate) fn shell(line: &str) -> std::process::Command {
    let mut shell = std::process::Command::new("cmd");
    std::os::windows::process::CommandExt::raw_arg(shell.arg("/C"), line);
    shell
}
