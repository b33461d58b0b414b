//! Sparing the JDK's loaders a search of all their modules for a resource that none of them has.

use std::sync::OnceLock;

use classvault_providers::jdk::JavaHome;
use foldhash::HashSet;
use jni::errors::Result;
use jni::objects::{JClass, JObject, JString};
use jni::sys::jboolean;
use jni::{Env, jni_sig, jni_str, native_method};

use crate::bridge::{Glue, Outcome, Throw, register, string_of};

/// The properties that give the JDK's loaders modules from outside its image.
const OTHER_PATHS: [&str; 3] = [
    "jdk.module.patch.0",
    "jdk.module.path",
    "jdk.module.upgrade.path",
];

/// The image's files that are not classes. A process has one JVM.
static IMAGE_RESOURCES: OnceLock<HashSet<String>> = OnceLock::new();

/// Lists the image's resources. Until that is done, the modules are searched for every name.
pub(super) fn index(home: &JavaHome) {
    if let Ok(paths) = pollster::block_on(home.resource_paths()) {
        IMAGE_RESOURCES.get_or_init(|| paths);
    }
}

/// Gives the application loader and its parents a `ModuleResourceCache` each. They consult it only
/// for a name that lies in no package of their modules.
pub(super) fn spare_searches<'local>(
    env: &mut Env<'local>,
    glue: &Glue<'local>,
    application: &JObject<'_>,
) -> Result<()> {
    for key in OTHER_PATHS {
        let key = env.new_string(key)?;
        let (class, method) = (
            jni_str!("jdk/internal/misc/VM"),
            jni_str!("getSavedProperty"),
        );
        let value = env.call_static_method(
            class,
            method,
            jni_sig!((JString) -> JString),
            &[(&key).into()],
        )?;
        if !value.l()?.is_null() {
            return Ok(());
        }
    }
    let class = glue.class(env, "dev.classvault.internal.ModuleResourceCache")?;
    register(
        env,
        &class,
        &[
            native_method! { error_policy = Throw, static fn image_may_have(name: JString) -> jboolean },
        ],
    )?;
    let mut loader = env.new_local_ref(application)?;
    while !loader.is_null() {
        let cache = env.new_object(&class, jni_sig!(() -> ()), &[])?;
        let soft = jni_sig!("java.lang.ref.SoftReference");
        let reference = env.get_field(&cache, jni_str!("reference"), &soft)?.l()?;
        env.set_field(
            &loader,
            jni_str!("resourceCache"),
            &soft,
            (&reference).into(),
        )?;
        let builtin = jni_sig!(jdk.internal.loader.BuiltinClassLoader);
        loader = env.get_field(&loader, jni_str!("parent"), builtin)?.l()?;
    }
    Ok(())
}

fn image_may_have(env: &mut Env<'_>, _: JClass<'_>, name: JString<'_>) -> Outcome<jboolean> {
    let name = string_of(env, &name)?;
    let is_listed = |resources: &HashSet<String>| resources.contains(&name);
    Ok(name.ends_with("module-info.class") || IMAGE_RESOURCES.get().is_none_or(is_listed))
}
