//! AppKit works only on the process's first thread, so that thread serves it while Java runs.

use std::ffi::{OsString, c_void};
use std::ops::Range;
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;
use std::{env, process, ptr};

use classvault::Result;

type Object = *const c_void;

#[link(name = "CoreFoundation", kind = "framework")]
unsafe extern "C" {
    static kCFRunLoopDefaultMode: Object;
    fn CFRunLoopGetCurrent() -> Object;
    fn CFRunLoopGetMain() -> Object;
    fn CFRunLoopAddTimer(run_loop: Object, timer: Object, mode: Object);
    fn CFRunLoopRunInMode(mode: Object, seconds: f64, return_after_one: u8) -> i32;
    fn CFRunLoopStop(run_loop: Object);
    fn CFRunLoopTimerCreate(
        allocator: Object,
        time: f64,
        interval: f64,
        flags: usize,
        order: isize,
        callback: extern "C" fn(Object, Object),
        context: Object,
    ) -> Object;
}

/// How often the first thread looks whether Java has ended, in case it missed being stopped.
const LOOK_EVERY: Duration = Duration::from_millis(250);

/// Options of the `java` command, with the variables through which AWT learns of them.
const FOR_AWT: [(&str, &str); 3] = [
    (ON_FIRST_THREAD, "JAVA_STARTED_ON_FIRST_THREAD"),
    ("-Xdock:name=", "APP_NAME"),
    ("-Xdock:icon=", "APP_ICON"),
];
const ON_FIRST_THREAD: &str = "-XstartOnFirstThread";

/// Acts on the options that `java` has only on macOS, and says if one asks for the first thread.
pub(crate) fn take_desktop_options(options: &mut Vec<OsString>) -> bool {
    let on_first_thread = options.iter().any(|option| option == ON_FIRST_THREAD);
    for (start, variable) in FOR_AWT {
        let is_it = |option: &mut OsString| option.to_string_lossy().starts_with(start);
        if let Some(option) = options.extract_if(.., is_it).last() {
            let option = option.to_string_lossy();
            let value = option.split_once('=').map_or("1", |(_, value)| value);
            // SAFETY: no JVM runs yet, and macOS locks the environment for `getenv` too.
            unsafe { env::set_var(format!("{variable}_{}", process::id()), value) };
        }
    }
    on_first_thread
}

/// Runs the run loop until `main` ends. AWT starts a loop of its own from within it, which never
/// returns, and then the process ends from another thread, as it does under `java`.
pub(super) fn wait_for(main: JoinHandle<Result<u8>>) -> thread::Result<Result<u8>> {
    extern "C" fn never(_timer: Object, _info: Object) {}
    let (end, ended) = mpsc::channel();
    let (confirm, confirmed) = mpsc::channel::<()>();
    thread::spawn(move || {
        let outcome = main.join();
        let code = match &outcome {
            Ok(Ok(code)) => Ok(*code),
            Ok(Err(error)) => Err(error.to_string()),
            Err(_) => Ok(101),
        };
        let _ = end.send(outcome);
        // SAFETY: any thread may stop a run loop.
        unsafe { CFRunLoopStop(CFRunLoopGetMain()) };
        if confirmed.recv_timeout(LOOK_EVERY * 2) == Err(mpsc::RecvTimeoutError::Timeout) {
            let code = code.inspect_err(|error| eprintln!("{error}"));
            process::exit(code.unwrap_or(1).into());
        }
    });
    // SAFETY: the timer needs no context. A run loop with nothing to wait for would return at once.
    unsafe {
        let timer = CFRunLoopTimerCreate(ptr::null(), 1e20, 0.0, 0, 0, never, ptr::null());
        CFRunLoopAddTimer(CFRunLoopGetCurrent(), timer, kCFRunLoopDefaultMode);
    }
    loop {
        if let Ok(outcome) = ended.try_recv() {
            drop(confirm);
            return outcome;
        }
        // SAFETY: the mode is Core Foundation's own constant.
        unsafe { CFRunLoopRunInMode(kCFRunLoopDefaultMode, LOOK_EVERY.as_secs_f64(), 0) };
    }
}

pub(crate) fn this_threads_stack() -> Option<Range<usize>> {
    // SAFETY: both only read this thread's own record.
    let (highest, size) = unsafe {
        let this = libc::pthread_self();
        (
            libc::pthread_get_stackaddr_np(this).addr(),
            libc::pthread_get_stacksize_np(this),
        )
    };
    Some(highest.checked_sub(size)?..highest)
}
