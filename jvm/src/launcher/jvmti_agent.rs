//! Installing the application's loader while the JVM still boots, for agents, JFR and JMX, which
//! run Java code before `JNI_CreateJavaVM` returns. To be told when, the executable is itself a
//! statically linked JVMTI agent. An ordinary start does not use it.
#![expect(unsafe_code, reason = "calls JVMTI, which the jni crate does not wrap")]

use std::ffi::{CStr, c_char, c_void};
use std::{mem, ptr};

use jni::sys::{self, jint};
use jni::{Env, EnvUnowned};
use parking_lot::Mutex;

/// The JVM option that names [`Agent_OnLoad_classvault`].
pub(super) const OPTION: &str = "-agentlib:classvault";

// From jvmti.h. Functions are numbered from 1.
const VERSION_1_0: jint = 0x3001_0000;
const SET_EVENT_NOTIFICATION_MODE: usize = 2;
const DEALLOCATE: usize = 47;
const GET_CLASS_SIGNATURE: usize = 48;
const SET_EVENT_CALLBACKS: usize = 122;
const VM_INIT: jint = 50;
const CLASS_PREPARE: jint = 56;

/// The JDK loads this before it runs any Java agent. Agents from `JAVA_TOOL_OPTIONS` hear of
/// `VM_INIT` before we do.
const INSTRUMENTATION: &CStr = c"Lsun/instrument/InstrumentationImpl;";

type Jvmti = *mut *const *const c_void;
type Work = Box<dyn FnOnce(&mut Env<'_>) + Send>;

static WORK: Mutex<Option<Work>> = Mutex::new(None);

/// Whether the JVM can find the agent: the executable's build has to export it.
pub(super) fn is_available() -> bool {
    let this = crate::os::this_program();
    // Without a use, the linker would drop the function.
    std::hint::black_box(Agent_OnLoad_classvault as *const c_void);
    // SAFETY: the symbol is only looked up.
    this.is_some_and(|it| unsafe { it.get::<*const c_void>(b"Agent_OnLoad_classvault") }.is_ok())
}

/// Has a JVM that is started with [`OPTION`] do `work` before it runs anybody's Java code.
pub(super) fn schedule(work: impl FnOnce(&mut Env<'_>) + Send + 'static) {
    *WORK.lock() = Some(Box::new(work));
}

#[unsafe(no_mangle)]
unsafe extern "system" fn Agent_OnLoad_classvault(
    vm: *mut sys::JavaVM,
    _options: *mut c_char,
    _reserved: *mut c_void,
) -> jint {
    type SetCallbacks = unsafe extern "system" fn(Jvmti, *const *const c_void, jint) -> jint;
    let mut callbacks = [ptr::null(); (CLASS_PREPARE - VM_INIT + 1) as usize];
    callbacks[0] = on_vm_init as *const c_void;
    callbacks[callbacks.len() - 1] = on_class_prepare as *const c_void;
    let mut jvmti: Jvmti = ptr::null_mut();
    // SAFETY: the JVM passes itself. The table of callbacks is indexed by event from `VM_INIT` on,
    // may be cut short, and is copied.
    unsafe {
        if ((**vm).v1_2.GetEnv)(vm, (&raw mut jvmti).cast(), VERSION_1_0) != sys::JNI_OK {
            return sys::JNI_ERR;
        }
        let set: SetCallbacks = mem::transmute(function(jvmti, SET_EVENT_CALLBACKS));
        set(jvmti, callbacks.as_ptr(), size_of_val(&callbacks) as jint)
            | notify(jvmti, true, VM_INIT)
            | notify(jvmti, true, CLASS_PREPARE)
    }
}

unsafe extern "system" fn on_vm_init(jvmti: Jvmti, mut env: EnvUnowned<'_>, _: sys::jobject) {
    // SAFETY: the JVM passes our environment.
    unsafe { notify(jvmti, false, CLASS_PREPARE) };
    let work = WORK.lock().take();
    // A panic has printed its message, and the launcher reports that nothing was installed.
    let _ = env.with_env(|env| {
        if let Some(work) = work {
            work(env);
        }
        jni::errors::Result::Ok(())
    });
}

unsafe extern "system" fn on_class_prepare(
    jvmti: Jvmti,
    env: EnvUnowned<'_>,
    thread: sys::jobject,
    class: sys::jclass,
) {
    type Text = *mut c_char;
    type GetSignature = unsafe extern "system" fn(Jvmti, sys::jclass, *mut Text, *mut Text) -> jint;
    type Deallocate = unsafe extern "system" fn(Jvmti, Text) -> jint;
    let mut signature = ptr::null_mut();
    // SAFETY: the JVM passes our environment and a class. On success, the signature is a C string
    // that is ours to give back.
    unsafe {
        let get: GetSignature = mem::transmute(function(jvmti, GET_CLASS_SIGNATURE));
        let free: Deallocate = mem::transmute(function(jvmti, DEALLOCATE));
        if get(jvmti, class, &mut signature, ptr::null_mut()) == 0 {
            let is_time = CStr::from_ptr(signature) == INSTRUMENTATION;
            free(jvmti, signature);
            if is_time {
                on_vm_init(jvmti, env, thread);
            }
        }
    }
}

/// # Safety
/// `jvmti` must be a JVMTI environment.
unsafe fn notify(jvmti: Jvmti, enabled: bool, event: jint) -> jint {
    type SetMode = unsafe extern "C" fn(Jvmti, jint, jint, sys::jobject, ...) -> jint;
    // SAFETY: this is the function's type in jvmti.h. A null thread stands for all.
    unsafe {
        let set: SetMode = mem::transmute(function(jvmti, SET_EVENT_NOTIFICATION_MODE));
        set(jvmti, enabled.into(), event, ptr::null_mut())
    }
}

/// # Safety
/// `jvmti` must be a JVMTI environment, and `number` one of its functions.
unsafe fn function(jvmti: Jvmti, number: usize) -> *const c_void {
    // SAFETY: an environment starts with a pointer to its table of functions.
    unsafe { *(*jvmti).add(number - 1) }
}
