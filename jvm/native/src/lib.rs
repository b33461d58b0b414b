//! The native library inside `classvault.jar`.
#![expect(unsafe_code, reason = "the JVM calls this library's entry point")]

#[cfg(target_os = "linux")]
mod preloaded;

use std::ffi::c_void;

use jni::{JavaVM, sys};

/// Binds the JAR's native methods.
///
/// # Safety
///
/// Only a JVM that is loading this library may call it.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn JNI_OnLoad(vm: *mut sys::JavaVM, _: *mut c_void) -> sys::jint {
    let bound = std::panic::catch_unwind(|| {
        // SAFETY: the JVM passes itself.
        let vm = unsafe { JavaVM::from_raw(vm) };
        vm.attach_current_thread(classvault_jvm::bind_jar)
    });
    match bound {
        Ok(Ok(())) => sys::JNI_VERSION_1_8,
        _ => sys::JNI_ERR,
    }
}
