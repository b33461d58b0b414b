//! The Java classes that are embedded in the executable.

use jni::errors::Result;
use jni::objects::{JClass, JClassLoader, JObject, JString};
use jni::strings::{JNIStr, JNIString};
use jni::{Env, NativeMethod, jni_sig, native_method};

use super::values::{string_of, strings};
use super::{Mount, natives, urls};

static CLASSES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/classes.rs"));

const DEFINE_EMBEDDED: NativeMethod = native_method! {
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

    /// Makes the Java loader of a mount.
    pub(crate) fn new_loader(
        &self,
        env: &mut Env<'local>,
        parent: &JObject<'_>,
        mount: &Mount,
    ) -> Result<JObject<'local>> {
        let class = self.class(env, "dev.classvault.internal.SourceLoader")?;
        let roots = strings(env, urls::of_roots(mount).map(Some))?;
        let arguments = [parent.into(), mount.id.into(), (&roots).into()];
        env.new_object(
            &class,
            jni_sig!((JClassLoader, jlong, JString[]) -> ()),
            &arguments,
        )
    }

    fn class(&self, env: &mut Env<'local>, name: &str) -> Result<JClass<'local>> {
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

fn define_embedded<'local>(
    env: &mut Env<'local>,
    loader: JObject<'local>,
    name: JString<'local>,
) -> Result<JClass<'local>> {
    let name = string_of(env, &name)?;
    let loader = env.cast_local::<JClassLoader>(loader)?;
    define(env, &loader, &name)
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
