//! Errors on their way from Rust to Java.

use std::any::Any;

use classvault::Error;
use jni::Env;
use jni::errors::{ErrorPolicy, ThrowRuntimeExAndDefault};

use super::{exhaustion, failures};

/// Why a call across JNI failed.
#[derive(Debug)]
pub(crate) enum Fault {
    /// A source or the gate refused.
    Ours(Error),
    /// JNI failed, usually because a Java exception is pending.
    Jni(jni::errors::Error),
    /// The thread has too little stack left for the work.
    StackFull,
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
        let thrown = match fault {
            Fault::Ours(error) => failures::throw(env, error),
            Fault::Jni(error) => Err(error),
            Fault::StackFull => exhaustion::overflow(env),
        };
        let error = thrown.or_else(|it| exhaustion::rethrow(env, it)).err();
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
