//! One file of the overlay, whose content exists only while somebody uses it.
#![expect(unsafe_code, reason = "seals a memfd")]

use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use classvault::{ClassSource, Entry, Error, Modified, Result};
use classvault_providers::export::VirtualFile;
use classvault_providers::open::{Form, Placed};
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use pollster::block_on;

use super::tree::SEES_ONLY_THE_DISK;
use crate::bridge::on_a_fresh_stack;

/// Scanners open a JAR several times in a row. After this long, only their descriptors hold it.
const LINGER: Duration = Duration::from_secs(2);

/// The files that are filled and not kept. A thread drops them, and ends when there are none.
static LINGERING: Mutex<Vec<(Arc<File>, Instant)>> = Mutex::new(Vec::new());

static HAS_BOOTED: AtomicBool = AtomicBool::new(false);

pub(super) struct MemoryFile {
    source: Arc<dyn ClassSource>,
    /// None for the whole source as a JAR.
    entry: Option<Entry>,
    jar_size: OnceLock<u64>,
    /// What it holds in place of that until the JVM has booted.
    during_boot: Option<Arc<dyn ClassSource>>,
    /// The path of the member that it counts as the same file as.
    pub stands_for: Option<PathBuf>,
    member_modified: SystemTime,
    pub is_executable: bool,
    /// Whether a real file of this path takes its place: one that the application has written, or
    /// an operator's settings. Code never yields.
    pub yields_to_disk: bool,
    content: Mutex<std::sync::Weak<File>>,
    kept: OnceLock<Arc<File>>,
}

impl MemoryFile {
    pub fn jar(member: &Placed) -> Self {
        Self {
            source: member.root.source.clone(),
            entry: None,
            jar_size: OnceLock::new(),
            during_boot: None,
            stands_for: None,
            member_modified: member.modified,
            is_executable: false,
            yields_to_disk: false,
            content: Mutex::default(),
            kept: OnceLock::new(),
        }
    }

    /// A JAR that claims a size, and holds another source until the JVM has booted.
    pub fn stand_in(member: &Placed, size: u64, during_boot: Arc<dyn ClassSource>) -> Self {
        Self {
            jar_size: size.into(),
            during_boot: Some(during_boot),
            ..Self::jar(member)
        }
    }

    /// A JAR on the disk, which counts as the same file as a member.
    pub fn twin(member: &Placed, jar: File) -> io::Result<Self> {
        let (status, jar) = (jar.metadata()?, Arc::new(jar));
        Ok(Self {
            jar_size: status.len().into(),
            member_modified: status.modified()?,
            stands_for: member.form.path().map(Into::into),
            content: Arc::downgrade(&jar).into(),
            kept: jar.into(),
            ..Self::jar(member)
        })
    }

    pub fn entry(member: &Placed, entry: Entry) -> Self {
        let name = entry.path.to_ascii_lowercase();
        let is_executable = member.executables.contains(&entry.path);
        let is_code = [".jar", ".war", ".class"]
            .iter()
            .any(|it| name.ends_with(it))
            || is_native_library(&name);
        Self {
            is_executable,
            yields_to_disk: matches!(member.form, Form::Files(_)) && !is_code,
            entry: Some(entry),
            ..Self::jar(member)
        }
    }

    pub fn is_native_library(&self) -> bool {
        self.entry
            .as_ref()
            .is_some_and(|it| is_native_library(&it.path))
    }

    pub fn mode(&self) -> u32 {
        if self.is_executable { 0o555 } else { 0o444 }
    }

    pub fn modified(&self) -> SystemTime {
        let own = match self.entry.as_ref().and_then(|entry| entry.modified) {
            Some(Modified::At(instant)) => Some(instant),
            Some(Modified::Local(time)) => TimeZone::system().to_timestamp(time).ok(),
            None => None,
        };
        own.map_or(self.member_modified, Into::into)
    }

    /// Reads no content. None after a failure, which it has reported.
    pub fn size(&self) -> Option<u64> {
        let known = self.entry.as_ref().map(|entry| entry.size);
        known.or(self.jar_size.get().copied()).or_else(|| {
            let size = apart(|| Ok(block_on(VirtualFile::jar(self.source.clone()))?.size()))?;
            Some(*self.jar_size.get_or_init(|| size))
        })
    }

    /// The content. None after a failure, which it has reported.
    pub fn content(&self) -> Option<Arc<File>> {
        let mut content = self.content.lock();
        let file = match content.upgrade() {
            Some(file) => file,
            None => Arc::new(apart(|| self.fill())?),
        };
        *content = Arc::downgrade(&file);
        linger(file.clone());
        Some(file)
    }

    /// A path for those who do not see the overlay. It holds the content for good.
    pub fn lasting_path(&self) -> Option<String> {
        let content = self.content()?;
        let descriptor = self.kept.get_or_init(|| content).as_raw_fd();
        // This is the process's number in the namespace that `/proc` was mounted for.
        let process = std::fs::read_link("/proc/self").ok()?;
        Some(format!("/proc/{}/fd/{descriptor}", process.display()))
    }

    fn fill(&self) -> Result<File> {
        let early = self
            .during_boot
            .as_ref()
            .filter(|_| !HAS_BOOTED.load(Ordering::Acquire));
        let source = early.unwrap_or(&self.source).clone();
        let mut content = match &self.entry {
            Some(entry) => block_on(VirtualFile::entry(source, &entry.path))?,
            None => Some(block_on(VirtualFile::jar(source))?),
        };
        let failed = |error| Error::io("a file in memory", error);
        let file = create().map_err(failed)?;
        let (mut output, mut position) = (BufWriter::with_capacity(256 << 10, &file), 0);
        while let Some(content) = &mut content
            && let Some(piece) = block_on(content.piece(position))?
        {
            output.write_all(&piece).map_err(failed)?;
            position += piece.len() as u64;
        }
        output.flush().map_err(failed)?;
        drop(output);
        file.set_modified(self.modified())
            .and_then(|()| file.set_permissions(Permissions::from_mode(self.mode())))
            .and_then(|()| seal(&file))
            .map_err(failed)?;
        Ok(file)
    }
}

fn is_native_library(path: &str) -> bool {
    path.ends_with(".so") || path.contains(".so.")
}

/// From now on, a stand-in is whole.
pub(in crate::launcher) fn end_boot() {
    HAS_BOOTED.store(true, Ordering::Release);
    LINGERING.lock().clear();
}

/// Writes bytes at a position.
type WriteAt<'a> = &'a (dyn Fn(&[u8], u64) -> io::Result<()> + Sync);

/// The path of a file in memory that `fill` has written, and that nobody can change. It lasts as long
/// as the process.
pub(in crate::launcher) fn sealed_file(
    fill: impl FnOnce(WriteAt<'_>) -> Result<()>,
) -> Result<String> {
    let failed = |error| Error::io("a file in memory", error);
    let file = create().map_err(failed)?;
    fill(&|bytes, position| file.write_all_at(bytes, position))?;
    seal(&file).map_err(failed)?;
    Ok(format!("/proc/self/fd/{}", file.into_raw_fd()))
}

pub(super) fn create() -> io::Result<File> {
    crate::os::create_memory_file(c"classvault")
}

/// Nobody can change the file afterwards.
fn seal(file: &File) -> io::Result<()> {
    let seals = libc::F_SEAL_WRITE | libc::F_SEAL_GROW | libc::F_SEAL_SHRINK | libc::F_SEAL_SEAL;
    // SAFETY: the descriptor is open, and this command takes an integer.
    match unsafe { libc::fcntl(file.as_raw_fd(), libc::F_ADD_SEALS, seals) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Does work on a source on a thread of its own, since the caller's stack may be nearly full. A
/// C function can give only an error number, so the reason goes to standard error.
fn apart<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Option<T> {
    let unhooked = || {
        SEES_ONLY_THE_DISK.set(true);
        work()
    };
    // No panic may reach the C caller.
    catch_unwind(AssertUnwindSafe(|| on_a_fresh_stack(unhooked)))
        .ok()?
        .inspect_err(|error| drop(writeln!(io::stderr(), "classvault: {error}")))
        .ok()
}

fn linger(file: Arc<File>) {
    let mut lingering = LINGERING.lock();
    if lingering.is_empty() && thread::Builder::new().spawn(drop_unused).is_err() {
        return;
    }
    lingering.retain(|(other, _)| !Arc::ptr_eq(other, &file));
    lingering.push((file, Instant::now()));
}

fn drop_unused() {
    loop {
        thread::sleep(LINGER / 4);
        let mut lingering = LINGERING.lock();
        lingering.retain(|(_, used)| used.elapsed() < LINGER);
        if lingering.is_empty() {
            return;
        }
    }
}
