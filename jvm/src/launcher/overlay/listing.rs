//! Listing a folder of the overlay: first what it has, and then the rest of what the disk has.
#![expect(unsafe_code, reason = "stands in for functions of the C library")]

use std::cell::Cell;
use std::collections::{BTreeMap, btree_set};
use std::ffi::{OsStr, OsString, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{mem, ptr};

use libc::{DIR, dirent64};
use parking_lot::Mutex;

use super::hooks::bytes;
use super::real::{self, errno, fail};
use super::tree::{self, Folder, Node};

/// Gives a descriptor to a folder that the disk does not have. Nobody can change anything in it.
const STAND_IN: &std::ffi::CStr = c"/proc/self/task";

/// The open listings, by the address of their `DIR`.
static OPEN: Mutex<BTreeMap<usize, Listing>> = Mutex::new(BTreeMap::new());
/// Their number, so that other listings take no lock, as they must not between `fork` and `exec`.
static OPEN_COUNT: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// NIO opens a folder as a file, and at once lists the descriptor.
    static JUST_OPENED: Cell<Option<(c_int, &'static Path, &'static Folder)>> = const { Cell::new(None) };
}

struct Listing {
    folder: &'static Folder,
    rest: btree_set::Iter<'static, OsString>,
    shows_disk: bool,
    current: Box<dirent64>,
}

pub(super) fn open_folder(
    path: &'static Path,
    folder: &'static Folder,
    flags: c_int,
    on_disk: impl Fn() -> c_int,
) -> c_int {
    let descriptor = match on_disk() {
        // SAFETY: the path is a C string.
        -1 if errno() == libc::ENOENT => unsafe {
            libc::openat(libc::AT_FDCWD, STAND_IN.as_ptr(), flags & libc::O_CLOEXEC)
        },
        descriptor => descriptor,
    };
    JUST_OPENED.set(Some((descriptor, path, folder)));
    descriptor
}

fn start(stream: *mut DIR, path: &Path, folder: &'static Folder) -> *mut DIR {
    if !stream.is_null() {
        let listing = Listing {
            folder,
            rest: folder.children.iter(),
            shows_disk: !folder.hides_disk && real::exists(path),
            // SAFETY: zeros are valid for every field.
            current: Box::new(unsafe { mem::zeroed() }),
        };
        OPEN.lock().insert(stream.addr(), listing);
        OPEN_COUNT.fetch_add(1, Ordering::Release);
    }
    stream
}

pub unsafe fn opendir(path: *const c_char) -> *mut DIR {
    // SAFETY: the caller passes a path, and the other one is a C string too.
    unsafe {
        let open = |path| real::opendir().map_or(ptr::null_mut(), |open| open(path));
        match tree::find(bytes(path)) {
            Some((own, Node::Folder(folder))) => {
                let stream = open(if real::exists(own) {
                    path
                } else {
                    STAND_IN.as_ptr()
                });
                start(stream, own, folder)
            }
            Some((_, Node::File(_))) => {
                fail(libc::ENOTDIR);
                ptr::null_mut()
            }
            None => open(path),
        }
    }
}

pub unsafe fn fdopendir(descriptor: c_int) -> *mut DIR {
    // SAFETY: the contract is the same.
    let stream = real::fdopendir().map_or(ptr::null_mut(), |open| unsafe { open(descriptor) });
    match JUST_OPENED.take() {
        Some((opened, path, folder)) if opened == descriptor && is_still(descriptor, path) => {
            start(stream, path, folder)
        }
        _ => stream,
    }
}

/// A folder is also opened just to be synchronised, and then its descriptor's number is used again.
fn is_still(descriptor: c_int, path: &Path) -> bool {
    let target = std::fs::read_link(format!("/proc/self/fd/{descriptor}"));
    target.is_ok_and(|it| it == path || it.starts_with("/proc") && it.ends_with("task"))
}

pub unsafe fn readdir(stream: *mut DIR) -> *mut dirent64 {
    // SAFETY: the contract is the same.
    let from_disk = || real::readdir64().map_or(ptr::null_mut(), |read| unsafe { read(stream) });
    if OPEN_COUNT.load(Ordering::Acquire) == 0 {
        return from_disk();
    }
    // The caller tells the end from a failure by `errno`, which waiting for a lock can change.
    let before = errno();
    let mut open = OPEN.lock();
    let state = open
        .get_mut(&stream.addr())
        .map(|it| (it.next_own(), it.folder, it.shows_disk));
    drop(open);
    fail(before);
    match state {
        None => from_disk(),
        Some((Some(own), ..)) => own,
        Some((None, _, false)) => ptr::null_mut(),
        Some((None, folder, true)) => loop {
            let entry = from_disk();
            // SAFETY: an entry's name is a C string.
            let name = || OsStr::from_bytes(unsafe { bytes((&raw const (*entry).d_name).cast()) });
            if entry.is_null() || !folder.children.contains(name()) {
                return entry;
            }
        },
    }
}

impl Listing {
    fn next_own(&mut self) -> Option<*mut dirent64> {
        let entry = &mut *self.current;
        let name = self.rest.find(|name| name.len() < entry.d_name.len())?;
        let letters = name.as_bytes().iter().chain(&[0]);
        letters
            .zip(&mut entry.d_name)
            .for_each(|(from, to)| *to = *from as c_char);
        (entry.d_ino, entry.d_type, entry.d_reclen) =
            (1, libc::DT_UNKNOWN, size_of::<dirent64>() as u16);
        Some(entry)
    }
}

/// JDK 8 lists folders with this.
pub unsafe fn readdir_r(
    stream: *mut DIR,
    entry: *mut dirent64,
    result: *mut *mut dirent64,
) -> c_int {
    fail(0);
    // SAFETY: the caller passes an open stream and room for both answers. An entry is only as long
    // as its name needs.
    unsafe {
        let next = readdir(stream);
        if next.is_null() {
            result.write(next);
            return errno();
        }
        let name = bytes((&raw const (*next).d_name).cast());
        let length = mem::offset_of!(dirent64, d_name) + name.len() + 1;
        ptr::copy_nonoverlapping(next.cast::<u8>(), entry.cast(), length);
        result.write(entry);
        0
    }
}

pub unsafe fn closedir(stream: *mut DIR) -> c_int {
    if OPEN_COUNT.load(Ordering::Acquire) > 0 && OPEN.lock().remove(&stream.addr()).is_some() {
        OPEN_COUNT.fetch_sub(1, Ordering::Release);
    }
    // SAFETY: the contract is the same.
    real::closedir().map_or(-1, |close| unsafe { close(stream) })
}
