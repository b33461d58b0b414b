//! Errors on their way from Rust to Java.

use std::any::Any;

use classvault::{Error, ErrorKind};
use jni::errors::{ErrorPolicy, ThrowRuntimeExAndDefault};
use jni::objects::JThrowable;
use jni::strings::JNIString;
use jni::{Env, jni_sig, jni_str};

/// Why a call across JNI failed.
#[derive(Debug)]
pub(crate) enum Fault {
    /// A source or the gate refused.
    Ours(Error),
    /// JNI failed, usually because a Java exception is pending.
    Jni(jni::errors::Error),
}

pub(crate) type Outcome<T> = Result<T, Fault>;

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Ours(error)
    }
}

impl From<jni::errors::Error> for Fault {
    fn from(error: jni::errors::Error) -> Self {
        Self::Jni(error)
    }
}

/// Turns a fault or a panic in a native method into an exception.
pub(crate) struct Throw;

impl<T: Default> ErrorPolicy<T, Fault> for Throw {
    type Captures<'env: 'call, 'call> = ();

    fn on_error<'env: 'call, 'call>(
        env: &mut Env<'env>,
        (): &mut (),
        fault: Fault,
    ) -> jni::errors::Result<T> {
        let error = match fault {
            Fault::Ours(error) => throw(env, &error).err(),
            Fault::Jni(error) => Some(error),
        };
        // This leaves a pending exception as it is.
        error.map_or(Ok(T::default()), |error| {
            ThrowRuntimeExAndDefault::on_error(env, &mut (), error)
        })
    }

    fn on_panic<'env: 'call, 'call>(
        env: &mut Env<'env>,
        (): &mut (),
        payload: Box<dyn Any + Send>,
    ) -> jni::errors::Result<T> {
        <ThrowRuntimeExAndDefault as ErrorPolicy<T, jni::errors::Error>>::on_panic(
            env,
            &mut (),
            payload,
        )
    }
}

/// Never throws `ClassNotFoundException`: other loaders would take it for absence and go on, and
/// the JVM would fail that call site for good.
fn throw(env: &mut Env<'_>, error: &Error) -> jni::errors::Result<()> {
    let message = error.to_string();
    let class = match error.kind() {
        ErrorKind::Io | ErrorKind::Unreachable | ErrorKind::Replaced => {
            let message = env.new_string(message)?;
            let cause = env.new_object(
                jni_str!("java/io/IOException"),
                jni_sig!((JString) -> ()),
                &[(&message).into()],
            )?;
            let unchecked = env.new_object(
                jni_str!("java/io/UncheckedIOException"),
                jni_sig!((JString, java.io.IOException) -> ()),
                &[(&message).into(), (&cause).into()],
            )?;
            let unchecked = env.cast_local::<JThrowable>(unchecked)?;
            return env.throw(unchecked);
        }
        ErrorKind::Linkage(linkage) => linkage.java_name(),
        ErrorKind::Usage => "IllegalArgumentException",
        _ => "SecurityException",
    };
    env.throw_new(
        JNIString::new(format!("java/lang/{class}")),
        JNIString::new(message),
    )
}
