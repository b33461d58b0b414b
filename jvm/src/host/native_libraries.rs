//! A plugin's JNI libraries. The JVM lets only one loader have a file, so each generation gets a copy.

use std::path::PathBuf;

use classvault::{Error, ErrorKind, Result};
use classvault_providers::vault::Platform;
use jni::Env;
use jni::objects::JObject;
use jni::refs::Weak;
use parking_lot::Mutex;
use pollster::block_on;

use crate::bridge::{Mount, Outcome};
use copy::LibraryCopy;

/// A copy holds a descriptor until its loader is collected. Counting it as this much memory makes
/// the host ask for a garbage collection before many have gathered.
const WEIGHT: u64 = 8 << 20;

static ALL: Mutex<Vec<Library>> = Mutex::new(Vec::new());

struct Library {
    mount: i64,
    file_name: String,
    loader: Weak<JObject<'static>>,
    copy: LibraryCopy,
}

/// The path of a loader's copy of a library such as `libgreet.so`, if the plugin has one.
pub(super) fn path_of(
    env: &mut Env<'_>,
    mount: &Mount,
    loader: &JObject<'_>,
    file_name: &str,
) -> Outcome<Option<PathBuf>> {
    let entry = format!("META-INF/native/{}/{file_name}", Platform::current());
    let Some(found) = block_on(mount.gate.class_path().read(&entry))? else {
        return Ok(None);
    };
    let loader = env.new_weak_ref(loader)?;
    let mut all = ALL.lock();
    if let Some(known) = all
        .iter()
        .find(|it| it.mount == mount.id && it.file_name == file_name)
    {
        return Ok(Some(known.copy.path()));
    }
    let copy = copy_of(&entry, file_name, found.item.bytes())?;
    let path = copy.path();
    all.push(Library {
        mount: mount.id,
        file_name: file_name.to_owned(),
        loader,
        copy,
    });
    Ok(Some(path))
}

fn copy_of(entry: &str, file_name: &str, bytes: &[u8]) -> Result<LibraryCopy> {
    LibraryCopy::new(file_name, bytes).map_err(|error| {
        let cause = format!("cannot be copied for loading: {error}");
        Error::new(
            ErrorKind::Io,
            entry,
            cause,
            "allow the process more memory and files",
        )
        .caused_by(error)
    })
}

/// Frees the copies that are no longer loaded, and gives the weight of a mount's own.
pub(super) fn sweep(env: &Env<'_>, mount: i64) -> u64 {
    let is_collected = |it: &mut Library| matches!(it.loader.is_garbage_collected(env), Ok(true));
    let mut orphans = Vec::from_iter(ALL.lock().extract_if(.., is_collected));
    // Not under the lock, since this waits for the system's loader, which may be running a library.
    orphans.retain(|it| it.copy.is_loaded());
    let mut all = ALL.lock();
    all.append(&mut orphans);
    WEIGHT * all.iter().filter(|it| it.mount == mount).count() as u64
}

#[cfg(target_os = "linux")]
mod copy {
    use std::fs::File;
    use std::io::{self, Write};
    use std::os::fd::{AsRawFd, FromRawFd};
    use std::path::PathBuf;

    /// A file in memory. Its path is its descriptor's, and both the JVM and `dlopen` take a path
    /// that they know for the same library. So it must stay open for as long as it is loaded.
    pub struct LibraryCopy(File);

    #[expect(
        unsafe_code,
        reason = "the standard library has no memfd_create or dlopen"
    )]
    impl LibraryCopy {
        pub fn new(_: &str, bytes: &[u8]) -> io::Result<Self> {
            let (name, flags) = (c"classvault-library".as_ptr(), libc::MFD_CLOEXEC);
            // SAFETY: the name ends with a zero byte. glibc has a wrapper only from 2.27 on.
            let descriptor = unsafe { libc::syscall(libc::SYS_memfd_create, name, flags) } as i32;
            if descriptor < 0 {
                return Err(io::Error::last_os_error());
            }
            // SAFETY: the descriptor is new, and nothing else owns it.
            let mut file = unsafe { File::from_raw_fd(descriptor) };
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
}

#[cfg(not(target_os = "linux"))]
mod copy {
    use std::path::PathBuf;
    use std::{fs, io};

    /// A file in a private temporary folder, whose name is never used again.
    pub struct LibraryCopy(tempfile::TempDir, String);

    impl LibraryCopy {
        pub fn new(file_name: &str, bytes: &[u8]) -> io::Result<Self> {
            let mut builder = tempfile::Builder::new();
            #[cfg(unix)]
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let copy = Self(
                builder.prefix("classvault-").tempdir()?,
                file_name.to_owned(),
            );
            fs::write(copy.path(), bytes).map(|()| copy)
        }

        pub fn path(&self) -> PathBuf {
            self.0.path().join(&self.1)
        }

        /// Windows refuses to delete a library that is loaded. Elsewhere deleting it does no harm.
        pub fn is_loaded(&self) -> bool {
            fs::remove_file(self.path()).is_err() && self.path().exists()
        }
    }
}
