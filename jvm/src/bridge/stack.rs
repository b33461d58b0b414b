//! Rust runs on Java's stacks, where an overflow is a crash and no `StackOverflowError`.

use std::ops::Range;
use std::{panic, thread};

use classvault::{Error, ErrorKind, Result};

use super::{Fault, Outcome};

/// HotSpot enters native code with only its guard pages (16 KiB) and shadow zone (80 KiB) left.
/// Checking a JAR's signature takes more: 85 KiB in a debug build.
const FOR_A_READ: usize = 128 << 10;

/// What a thread with a small stack needs for any work. HotSpot allows stacks from 136 KiB.
const AT_LEAST: usize = 112 << 10;

/// For work that initialises classes of the JDK, which an overflow would leave unusable for good.
const FOR_SETTING_UP: usize = 192 << 10;

/// Call it before work on a source. Java gets a `StackOverflowError` if the work might not fit.
pub(super) fn require_stack() -> Outcome<()> {
    has(FOR_A_READ).then_some(()).ok_or(Fault::StackFull)
}

/// The same, before work that runs much Java code.
pub(crate) fn require_room_to_set_up() -> Outcome<()> {
    has_room_to_set_up().then_some(()).ok_or(Fault::StackFull)
}

pub(super) fn has_room_to_set_up() -> bool {
    has(FOR_SETTING_UP)
}

/// Runs work that may need more stack than any check leaves. It must call no Java code, since the
/// caller's locks and thread-local values stay behind.
pub(crate) fn on_a_fresh_stack<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    thread::scope(|scope| {
        let worker = thread::Builder::new()
            .spawn_scoped(scope, work)
            .map_err(|error| {
                let remedy = "raise the process's limit on threads";
                Error::new(ErrorKind::Io, "a new thread", error, remedy)
            })?;
        worker
            .join()
            .unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// A small stack need only be half empty, so that its thread can still load classes.
fn has(bytes: usize) -> bool {
    thread_local!(static STACK: Option<Range<usize>> = crate::os::this_threads_stack());
    let marker = 0_u8;
    let here = (&raw const marker).addr();
    STACK.with(|stack| match stack {
        Some(stack) if stack.contains(&here) => {
            here - stack.start >= (stack.len() / 2).clamp(AT_LEAST, bytes)
        }
        _ => true,
    })
}
