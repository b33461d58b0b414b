//! The Java classes that are embedded in the executable.

use std::sync::atomic::{AtomicBool, Ordering};

use jni::errors::{Error, JniError, Result};
use jni::objects::{JClass, JClassLoader, JObject, JString};
use jni::strings::{JNIStr, JNIString};
use jni::{Env, NativeMethod, jni_sig, native_method};

use super::values::string_of;
use super::{Outcome, Throw, natives};

pub(crate) static CLASSES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/classes.rs"));

const SHARED: &str = "dev.classvault.shared.";

const DEFINE_EMBEDDED: NativeMethod = native_method! {
    error_policy = Throw,
    fn define_embedded(name: JString) -> JClass,
};

/// The loader of the embedded classes, in a JVM that this process started.
pub(crate) struct Glue<'local>(JObject<'local>);

impl<'local> Glue<'local> {
    /// Makes the loader and binds the native methods. Call it once in a JVM.
    pub(crate) fn install(env: &mut Env<'local>) -> Result<Self> {
        let class = define(
            env,
            &JClassLoader::null(),
            "dev.classvault.internal.GlueLoader",
        )?;
        natives::register(env, &class, &[DEFINE_EMBEDDED])?;
        let glue = Self(env.new_object(&class, jni_sig!(() -> ()), &[])?);
        let native = glue.class(env, "dev.classvault.internal.Native")?;
        natives::register(env, &native, natives::METHODS)?;
        Ok(glue)
    }

    pub(crate) fn loader(&self) -> &JObject<'local> {
        &self.0
    }

    pub(crate) fn class(&self, env: &mut Env<'local>, name: &str) -> Result<JClass<'local>> {
        let name = JNIString::new(name);
        let name = JString::from_jni_str(env, name)?;
        let class = env.call_method(
            &self.0,
            jni::jni_str!("loadClass"),
            jni_sig!((JString) -> JClass),
            &[(&name).into()],
        )?;
        env.cast_local::<JClass>(class.l()?)
    }
}

/// Defines the classes that all copies of classvault share in the boot loader, unless one has.
pub(super) fn define_shared(env: &mut Env<'_>) -> Result<()> {
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    if IS_DONE.load(Ordering::Acquire) {
        return Ok(());
    }
    for (_, bytes) in CLASSES.iter().filter(|(name, _)| name.starts_with(SHARED)) {
        let defined = env.define_class(None::<&JNIStr>, JClassLoader::null(), bytes);
        // A second definition is a LinkageError, for which the jni crate has no case.
        if let Err(error @ Error::JniCall(JniError::NoMemory)) = defined {
            return Err(error);
        }
    }
    IS_DONE.store(true, Ordering::Release);
    Ok(())
}

fn define_embedded<'local>(
    env: &mut Env<'local>,
    loader: JObject<'local>,
    name: JString<'local>,
) -> Outcome<JClass<'local>> {
    let name = string_of(env, &name)?;
    let loader = env.cast_local::<JClassLoader>(loader)?;
    Ok(define(env, &loader, &name)?)
}

/// Null if no such class is embedded.
fn define<'local>(
    env: &mut Env<'local>,
    loader: &JClassLoader<'_>,
    name: &str,
) -> Result<JClass<'local>> {
    match CLASSES.iter().find(|(embedded, _)| *embedded == name) {
        Some((_, bytes)) => env.define_class(None::<&JNIStr>, loader, bytes),
        None => Ok(JClass::null()),
    }
}
