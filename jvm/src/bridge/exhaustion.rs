//! Surviving a full stack, heap or metaspace inside the jni crate.
//!
//! When most JNI functions fail, the crate clears the exception and compares it with classes that
//! it looks up on first use. That lookup needs the memory or stack that has just run out, so it
//! fails in the same way, without end. [`prepare`] therefore looks them all up beforehand, for every
//! caller in this process, and [`rethrow`] gives Java back the error that was cleared.

use std::sync::OnceLock;

use jni::errors::{Error, JniError, Result};
use jni::objects::{JByteArray, JClass, JClassLoader, JObjectArray, JString, JThrowable};
use jni::refs::{Global, LoaderContext, Reference};
use jni::{Env, exceptions, jni_str};

static STACK_OVERFLOW: OnceLock<Global<JClass<'static>>> = OnceLock::new();

/// Call it before any native method can run.
pub(super) fn prepare(env: &mut Env<'_>) -> Result<()> {
    if STACK_OVERFLOW.get().is_some() {
        return Ok(());
    }
    let boot = JClassLoader::null();
    let context = LoaderContext::Loader(&boot);
    macro_rules! look_up {
        ($($class:ty),+) => { $(<$class>::lookup_class(env, &context)?;)+ };
    }
    // What native methods cast their results to, when the work is already done.
    look_up!(JThrowable, JClass, JString, JByteArray, JObjectArray);
    // Each class in one of the `catch` blocks of jni 0.22.5.
    look_up!(
        exceptions::JOutOfMemoryError,
        exceptions::JArrayIndexOutOfBoundsException,
        exceptions::JArrayStoreException,
        exceptions::JClassCircularityError,
        exceptions::JClassFormatError,
        exceptions::JClassNotFoundException,
        exceptions::JExceptionInInitializerError,
        exceptions::JIllegalArgumentException,
        exceptions::JInstantiationException,
        exceptions::JLinkageError,
        exceptions::JNoClassDefFoundError,
        exceptions::JNoSuchFieldError,
        exceptions::JNoSuchMethodError,
        exceptions::JSecurityException
    );
    let class = env.find_class(jni_str!("java/lang/StackOverflowError"))?;
    let class = env.new_global_ref(class)?;
    STACK_OVERFLOW.get_or_init(|| class);
    Ok(())
}

/// Throws the Java error that the crate has turned into `error`. Gives `error` back if there is none.
pub(super) fn rethrow(env: &mut Env<'_>, error: Error) -> Result<()> {
    match error {
        Error::JniCall(JniError::NoMemory) => {
            let class = exceptions::JOutOfMemoryError::lookup_class(env, &LoaderContext::None)?;
            env.throw_new(&*class, jni_str!("Java heap space or Metaspace"))
        }
        // The crate has a case for all else that the JNI specification lets these functions throw.
        Error::JniCall(JniError::Unknown)
        | Error::NullPtr("Unexpected Exception" | "Unexpected exception") => overflow(env),
        Error::NoClassDefFound {
            cause: Some(thrown),
            ..
        }
        | Error::LinkageError {
            cause: Some(thrown),
            ..
        } => env.throw(&thrown),
        other => Err(other),
    }
}

/// Throws a `StackOverflowError`. If even that does not fit, the JVM throws its own.
pub(super) fn overflow(env: &mut Env<'_>) -> Result<()> {
    let class = STACK_OVERFLOW.get().ok_or(Error::UninitializedJavaVM)?;
    env.throw_new_void(class)
}
