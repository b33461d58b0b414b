//! Starting the user's JVM in this process.
#![expect(unsafe_code, reason = "loads libjvm and calls its entry points")]

use std::ffi::{CString, OsString, c_char, c_void};
use std::ptr;
use std::sync::OnceLock;

use classvault::{Error, ErrorKind, Result, Setting};
use classvault_providers::jdk::JavaHome;
use jni::objects::JClass;
use jni::strings::JNIStr;
use jni::{Env, JavaVM, sys};

use crate::os;
pub(crate) use crate::os::NO_CLASS_PATH;

pub(crate) type Create =
    unsafe extern "system" fn(*mut *mut sys::JavaVM, *mut *mut c_void, *mut c_void) -> sys::jint;
type FindBootClass = unsafe extern "system" fn(*mut sys::JNIEnv, *const c_char) -> sys::jclass;

static FIND_BOOT_CLASS: OnceLock<FindBootClass> = OnceLock::new();

/// Starts a JVM in this process, for a [`PluginHost`](crate::PluginHost). A process can do that only
/// once. The options are the JVM's own, such as `-Xmx1g` or `-Djava.class.path=api.jar`.
pub fn start_jvm(home: &JavaHome, options: &[OsString]) -> Result<JavaVM> {
    extern "system" fn exited(_code: sys::jint) {}
    // Of two values for a property, the later counts.
    let class_path = format!("-Djava.class.path={NO_CLASS_PATH}").into();
    let options = [&[class_path], options].concat();
    // The process's first thread has no stack that the JVM can guard.
    let start = || create(load_library(home)?, home, &options, exited).inspect(detach_creator);
    let started = std::thread::scope(|scope| scope.spawn(start).join());
    started.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Loads the JVM's library, and gives its entry point.
pub(crate) fn load_library(home: &JavaHome) -> Result<Create> {
    let path = home.jvm_library()?;
    let unusable = |error: libloading::Error| {
        Error::new(
            ErrorKind::Io,
            path.display(),
            format_args!("cannot be loaded: {error}"),
            "use a JDK for this processor",
        )
    };
    // A JVM cannot be unloaded.
    let library = Box::leak(Box::new(os::load_jvm(&path).map_err(unusable)?));
    // SAFETY: the JNI specification gives this symbol's type.
    let create = *unsafe { library.get::<Create>(b"JNI_CreateJavaVM") }.map_err(unusable)?;
    // SAFETY: jvm.h gives this symbol's type, and the `java` launcher calls it too.
    if let Ok(find) = unsafe { library.get::<FindBootClass>(b"JVM_FindClassFromBootLoader") } {
        FIND_BOOT_CLASS.get_or_init(|| *find);
    }
    Ok(create)
}

/// Starts a JVM, whose main thread the caller becomes. `on_exit` runs if Java ends the process.
pub(crate) fn create(
    create: Create,
    home: &JavaHome,
    options: &[OsString],
    on_exit: extern "system" fn(sys::jint),
) -> Result<JavaVM> {
    let refused = |cause: &str| {
        Error::new(
            ErrorKind::Usage,
            home.path().display(),
            cause,
            "check the JVM options",
        )
    };
    let texts = options
        .iter()
        .map(|option| CString::new(os::option_bytes(option)));
    let texts = texts
        .collect::<Result<Vec<_>, _>>()
        .map_err(|_| refused("an option has a NUL character"))?;
    let plain = texts.iter().map(|text| (text.as_ptr(), ptr::null_mut()));
    let mut options: Vec<_> = plain
        .chain([(c"exit".as_ptr(), on_exit as *mut c_void)])
        .map(|(text, extra)| sys::JavaVMOption {
            optionString: text.cast_mut(),
            extraInfo: extra,
        })
        .collect();
    let mut arguments = sys::JavaVMInitArgs {
        version: sys::JNI_VERSION_1_8,
        nOptions: options.len() as sys::jint,
        options: options.as_mut_ptr(),
        ignoreUnrecognized: false,
    };
    os::leave_crashes_to_the_jvm();
    let (mut vm, mut env) = (ptr::null_mut(), ptr::null_mut());
    // SAFETY: the options and their texts outlive the call, and the JVM copies what it keeps.
    if unsafe { create(&mut vm, &mut env, (&raw mut arguments).cast()) } != sys::JNI_OK {
        return Err(refused("the JVM did not start"));
    }
    // SAFETY: a successful call has set `vm`.
    Ok(unsafe { JavaVM::from_raw(vm) })
}

/// Refuses OpenJ9, which keeps its system loader where the launcher cannot replace it.
pub(crate) fn require_hotspot(home: &JavaHome) -> Result<()> {
    if !home
        .library_folders()
        .any(|folder| folder.join("j9vm").is_dir())
    {
        return Ok(());
    }
    let cause = "is an OpenJ9 JVM, and applications start only on HotSpot";
    let remedy = "name a HotSpot build of OpenJDK, such as Temurin, or set JAVA_HOME to one";
    let error = Error::new(ErrorKind::Usage, home.path().display(), cause, remedy);
    Err(error.with_setting(Setting::JavaHome))
}

/// Ends the caller's Java thread, waits for all others that are not daemons, and shuts down.
pub(crate) fn destroy(vm: JavaVM) {
    detach_creator(&vm);
    // SAFETY: the caller makes no JNI call afterwards, having given up its handle. It fails only
    // if another thread is already shutting the JVM down.
    let _ = unsafe { vm.destroy() };
}

/// The safe wrapper detaches only the threads that it attached itself.
fn detach_creator(vm: &JavaVM) {
    // SAFETY: the caller is the thread that created the JVM, and has no JNI call under way.
    unsafe { ((**vm.get_raw()).v1_1.DetachCurrentThread)(vm.get_raw()) };
}

/// Asks the boot loader for a class by its internal name, without initialising it. Absence is null.
#[cfg_attr(
    not(all(target_os = "linux", target_env = "gnu")),
    expect(dead_code, reason = "only the overlay asks")
)]
pub(crate) fn boot_class<'local>(
    env: &mut Env<'local>,
    name: &JNIStr,
) -> jni::errors::Result<JClass<'local>> {
    let Some(find) = FIND_BOOT_CLASS.get() else {
        return Ok(JClass::null());
    };
    // SAFETY: `env` is this thread's, and the result is null or a new local reference to a class.
    let class = unsafe { JClass::from_raw(env, find(env.get_raw(), name.as_ptr())) };
    if env.exception_check() {
        Err(jni::errors::Error::JavaException)
    } else {
        Ok(class)
    }
}
