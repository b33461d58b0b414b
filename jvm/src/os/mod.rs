//! What this crate does differently on each operating system, but for showing members as files.
#![expect(unsafe_code, reason = "calls the operating system")]

#[cfg(not(target_os = "linux"))]
mod library_on_disk;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::ffi::OsString;
use std::io;
use std::thread::{self, JoinHandle};

use classvault::Result;

#[cfg(not(target_os = "linux"))]
pub(crate) use library_on_disk::*;
#[cfg(target_os = "linux")]
pub(crate) use linux::*;
#[cfg(target_os = "macos")]
pub(crate) use macos::*;
#[cfg(unix)]
pub(crate) use unix::*;
#[cfg(windows)]
pub(crate) use windows::*;

/// The JVM's main thread, which gives an exit code.
pub(crate) enum MainThread {
    /// A new one, since the process's first has no stack that the JVM can guard.
    Spawned(JoinHandle<Result<u8>>),
    /// The first after all, once it has done its own work. SWT and GLFW need that on macOS.
    First(Box<dyn FnOnce() -> Result<u8>>),
}

impl MainThread {
    pub(crate) fn start(
        stack_size: usize,
        on_first_thread: bool,
        work: impl FnOnce() -> Result<u8> + Send + 'static,
    ) -> io::Result<Self> {
        if on_first_thread {
            return Ok(Self::First(Box::new(work)));
        }
        let thread = thread::Builder::new().name("java".into());
        thread.stack_size(stack_size).spawn(work).map(Self::Spawned)
    }

    pub(crate) fn finish(self) -> Result<u8> {
        match self {
            Self::Spawned(thread) => {
                wait_for(thread).unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            }
            Self::First(work) => work(),
        }
    }
}

#[cfg(not(target_os = "macos"))]
fn wait_for(main: JoinHandle<Result<u8>>) -> thread::Result<Result<u8>> {
    main.join()
}

/// Acts on the options that `java` has only on macOS, and says if one asks for the first thread.
#[cfg(not(target_os = "macos"))]
pub(crate) fn take_desktop_options(_options: &mut Vec<OsString>) -> bool {
    false
}

/// With musl, the JDK's libraries find `libjvm.so` only on the `LD_LIBRARY_PATH` that the process
/// started with. This gives the value to start over with, as `java` does.
pub(crate) fn missing_library_path(java: &classvault_providers::jdk::JavaHome) -> Option<OsString> {
    let library = cfg!(target_env = "musl").then(|| java.jvm_library().ok())??;
    let (server, given) = (library.parent()?, std::env::var_os("LD_LIBRARY_PATH"));
    let given = Vec::from_iter(given.iter().flat_map(std::env::split_paths));
    if given.first().is_some_and(|first| first == server) {
        return None;
    }
    let own = [server, server.parent()?].map(Into::into);
    std::env::join_paths(own.into_iter().chain(given)).ok()
}
