//! What the process calls in place of the C library's functions on paths. `exports` gives
//! each the names under which JDKs ask for it. The contract of each is that of its manual page.
#![expect(unsafe_code, reason = "stands in for functions of the C library")]

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::UNIX_EPOCH;
use std::{mem, ptr};

use libc::{AT_FDCWD, EACCES, EIO, ENOENT, FILE, O_CREAT, O_TRUNC, mode_t, stat64};

use super::listing;
use super::memory_file::{self, MemoryFile};
use super::real::{self, errno, fail};
use super::tree::{self, Node};

/// Whether the process calls these hooks, and the system has files in memory that can be reopened.
pub(in crate::launcher) fn is_available() -> bool {
    // SAFETY: the name is a C string, and the symbol is only looked up.
    let exported = unsafe { libc::dlsym(libc::RTLD_DEFAULT, c"open64".as_ptr()) };
    object_of(exported) == object_of(open as _)
        && memory_file::create().is_ok_and(|it| std::fs::File::open(path_of(&it)).is_ok())
}

/// Where the executable or library lies that an address is in.
fn object_of(address: *const c_void) -> *mut c_void {
    // SAFETY: zeros are valid for every field, and the address is only looked up.
    unsafe {
        let mut found = mem::zeroed::<libc::Dl_info>();
        libc::dladdr(address, &mut found);
        found.dli_fbase
    }
}

fn path_of(file: &std::fs::File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// # Safety
/// `path` must be null or a C string.
pub(super) unsafe fn bytes<'a>(path: *const c_char) -> &'a [u8] {
    if path.is_null() {
        return &[];
    }
    // SAFETY: the caller says so.
    unsafe { CStr::from_ptr(path).to_bytes() }
}

/// Makes a call that creates `path`, again if only a folder of the overlay was missing.
fn creating(path: &[u8], call: impl Fn() -> c_int) -> c_int {
    match call() {
        -1 if errno() == ENOENT && tree::make_room_for(path) => call(),
        result => result,
    }
}

/// Each opener gets a descriptor of its own, and so its own position.
fn open_in_memory(file: &MemoryFile, flags: c_int) -> c_int {
    let Some(content) = file.content() else {
        return fail(EIO);
    };
    let path = CString::new(path_of(&content)).unwrap_or_default();
    let flags = flags & (libc::O_CLOEXEC | libc::O_DIRECTORY | libc::O_NONBLOCK);
    // SAFETY: the path is a C string.
    unsafe { libc::openat(AT_FDCWD, path.as_ptr(), flags) }
}

pub unsafe fn open(path: *const c_char, flags: c_int, mode: mode_t) -> c_int {
    // SAFETY: the caller passes a path. The mode is read only where the flags say that there is one.
    let (name, on_disk) = unsafe { (bytes(path), || libc::openat(AT_FDCWD, path, flags, mode)) };
    let writes = flags & libc::O_ACCMODE != libc::O_RDONLY;
    match tree::find(name) {
        Some((_, Node::File(_))) if flags & libc::O_EXCL != 0 => fail(libc::EEXIST),
        Some((_, Node::File(file))) if !writes => open_in_memory(file, flags),
        // Anything else would need the old content on the disk.
        Some((_, Node::File(file)))
            if file.yields_to_disk && (flags & O_TRUNC != 0 || file.size() == Some(0)) =>
        {
            // SAFETY: the caller passes a path.
            creating(name, || unsafe {
                libc::openat(AT_FDCWD, path, flags | O_CREAT, 0o666)
            })
        }
        Some((_, Node::File(_))) => fail(EACCES),
        Some((path, Node::Folder(folder))) if !writes => {
            listing::open_folder(path, folder, flags, on_disk)
        }
        _ if flags & O_CREAT != 0 => creating(name, on_disk),
        _ => on_disk(),
    }
}

pub unsafe fn fopen(path: *const c_char, mode: *const c_char) -> *mut FILE {
    // SAFETY: the caller passes two C strings.
    unsafe {
        let reads = bytes(mode).starts_with(b"r") && !bytes(mode).contains(&b'+');
        match tree::find(bytes(path)) {
            Some((_, Node::File(file))) if reads => match open_in_memory(file, libc::O_CLOEXEC) {
                -1 => ptr::null_mut(),
                descriptor => libc::fdopen(descriptor, mode),
            },
            _ => {
                if !bytes(mode).starts_with(b"r") {
                    tree::make_room_for(bytes(path));
                }
                real::fopen64().map_or(ptr::null_mut(), |open| open(path, mode))
            }
        }
    }
}

pub unsafe fn mkdir(path: *const c_char, mode: mode_t) -> c_int {
    // SAFETY: the caller passes a path.
    unsafe { creating(bytes(path), || libc::mkdirat(AT_FDCWD, path, mode)) }
}

pub unsafe fn rename(from: *const c_char, to: *const c_char) -> c_int {
    // SAFETY: the caller passes two paths.
    unsafe { creating(bytes(to), || libc::renameat(AT_FDCWD, from, AT_FDCWD, to)) }
}

/// The node at a path, unless it is a folder that the disk has too.
fn only_in_memory(path: &[u8]) -> Option<(&'static Path, &'static Node)> {
    tree::find(path).filter(|(path, node)| matches!(node, Node::File(_)) || !real::exists(path))
}

fn describe(node: &'static Node) -> Option<stat64> {
    // SAFETY: zeros are valid for every field, and the two calls cannot fail.
    let (mut status, user, group) =
        unsafe { (mem::zeroed::<stat64>(), libc::geteuid(), libc::getegid()) };
    (
        status.st_uid,
        status.st_gid,
        status.st_nlink,
        status.st_blksize,
    ) = (user, group, 1, 4096);
    // No disk has the device 0, so this tells the file from all others.
    status.st_ino = node.number();
    status.st_mode = libc::S_IFDIR | 0o755;
    if let Node::File(file) = node {
        let time = file
            .modified()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        (status.st_mtime, status.st_mtime_nsec) =
            (time.as_secs() as i64, time.subsec_nanos().into());
        (status.st_atime, status.st_ctime) = (status.st_mtime, status.st_mtime);
        status.st_mode = libc::S_IFREG | file.mode() | if file.yields_to_disk { 0o200 } else { 0 };
        status.st_size = file.size()? as i64;
        status.st_blocks = (status.st_size + 511) / 512;
    }
    Some(status)
}

/// # Safety
/// As for `fstatat`.
unsafe fn stat_at(folder: c_int, path: *const c_char, status: *mut stat64, flags: c_int) -> c_int {
    // SAFETY: the caller passes a path, and room for the answer.
    unsafe {
        let ours = only_in_memory(bytes(path)).filter(|_| folder == AT_FDCWD);
        match ours.map(|(_, node)| describe(node)) {
            None => libc::fstatat64(folder, path, status, flags),
            Some(None) => fail(EIO),
            Some(Some(found)) => {
                status.write(found);
                0
            }
        }
    }
}

pub unsafe fn stat(path: *const c_char, status: *mut stat64) -> c_int {
    // SAFETY: the contract is the same.
    unsafe { stat_at(AT_FDCWD, path, status, 0) }
}

pub unsafe fn lstat(path: *const c_char, status: *mut stat64) -> c_int {
    // SAFETY: the contract is the same.
    unsafe { stat_at(AT_FDCWD, path, status, libc::AT_SYMLINK_NOFOLLOW) }
}

/// What `stat` compiles to with glibc before 2.33. A 64-bit system has one version of the structure.
pub unsafe fn xstat(_: c_int, path: *const c_char, status: *mut stat64) -> c_int {
    // SAFETY: the contract is the same.
    unsafe { stat(path, status) }
}

pub unsafe fn lxstat(_: c_int, path: *const c_char, status: *mut stat64) -> c_int {
    // SAFETY: the contract is the same.
    unsafe { lstat(path, status) }
}

pub unsafe fn statx(
    folder: c_int,
    path: *const c_char,
    flags: c_int,
    mask: c_uint,
    answer: *mut libc::statx,
) -> c_int {
    // SAFETY: the caller passes a path and room for the answer. Zeros are valid for both structures.
    unsafe {
        let is_ours = folder == AT_FDCWD && only_in_memory(bytes(path)).is_some();
        if let Some(statx) = real::statx().filter(|_| !is_ours) {
            return statx(folder, path, flags, mask, answer);
        }
        let mut old = mem::zeroed::<stat64>();
        if stat_at(folder, path, &mut old, flags & !libc::AT_STATX_SYNC_TYPE) != 0 {
            return -1;
        }
        let mut new = mem::zeroed::<libc::statx>();
        new.stx_mask = libc::STATX_BASIC_STATS;
        (new.stx_mode, new.stx_nlink) = (old.st_mode as u16, old.st_nlink as _);
        (new.stx_uid, new.stx_gid, new.stx_ino) = (old.st_uid, old.st_gid, old.st_ino);
        (new.stx_size, new.stx_blocks) = (old.st_size as u64, old.st_blocks as u64);
        (new.stx_dev_major, new.stx_dev_minor) = (libc::major(old.st_dev), libc::minor(old.st_dev));
        new.stx_blksize = old.st_blksize as u32;
        (new.stx_mtime.tv_sec, new.stx_mtime.tv_nsec) = (old.st_mtime, old.st_mtime_nsec as u32);
        (new.stx_atime.tv_sec, new.stx_ctime.tv_sec) = (old.st_atime, old.st_ctime);
        answer.write(new);
        0
    }
}

pub unsafe fn access(path: *const c_char, wanted: c_int) -> c_int {
    // SAFETY: the caller passes a path.
    match only_in_memory(unsafe { bytes(path) }) {
        Some((_, Node::File(file))) if wanted & libc::W_OK != 0 && !file.yields_to_disk => {
            fail(EACCES)
        }
        Some((_, Node::File(file))) if wanted & libc::X_OK != 0 && !file.is_executable => {
            fail(EACCES)
        }
        Some(_) => 0,
        // SAFETY: the caller passes a path.
        None => unsafe { libc::faccessat(AT_FDCWD, path, wanted, 0) },
    }
}

/// The dynamic linker opens files by itself. Java gives it a library's real path, which therefore
/// is that of the file in memory.
pub unsafe fn realpath(path: *const c_char, buffer: *mut c_char) -> *mut c_char {
    // SAFETY: the caller passes a path, and null or a buffer of `PATH_MAX` bytes. `found` is null or
    // a C string from `malloc`.
    unsafe {
        let copy = |text: &[u8]| libc::strndup(text.as_ptr().cast(), text.len());
        let found = match only_in_memory(bytes(path)) {
            Some((_, Node::File(file))) if file.is_native_library() => match file.lasting_path() {
                Some(path) => copy(path.as_bytes()),
                None => ptr::null_mut(),
            },
            Some((path, _)) => copy(path.as_os_str().as_bytes()),
            None => real::canonicalize_file_name().map_or(ptr::null_mut(), |real| real(path)),
        };
        if found.is_null() || buffer.is_null() {
            return found;
        }
        let fits = libc::strlen(found) < libc::PATH_MAX as usize;
        let result = if fits {
            libc::strcpy(buffer, found)
        } else {
            ptr::null_mut()
        };
        libc::free(found.cast());
        if !fits {
            fail(libc::ENAMETOOLONG);
        }
        result
    }
}
