//! Giving the application to the system loader.

use std::ffi::OsString;
use std::sync::Arc;

use classvault::{Delegation, Gate};
use jni::errors::Result;
use jni::objects::JObject;
use jni::{Env, jni_sig, jni_str};

use super::application::Mounts;
use super::jdk_loader;
use crate::bridge::{Glue, Mount, of_roots, register, strings};
use crate::host::FOR_LOADERS;

/// Gives the mount of the class path, and the system loader.
pub(super) fn install<'local>(
    env: &mut Env<'local>,
    glue: &Glue<'local>,
    mounts: Mounts,
    java_version: u16,
) -> Result<(Arc<Mount>, JObject<'local>)> {
    let (class, method) = (
        jni_str!("java/lang/ClassLoader"),
        jni_str!("getSystemClassLoader"),
    );
    let class = env.find_class(class)?;
    let jdks = env
        .call_static_method(&class, method, jni_sig!(() -> JClassLoader), &[])?
        .l()?;
    let paths = mounts.installation.listed_paths();
    let paths = paths.filter(|path| mounts.has_files || path.exists());
    let paths = std::env::join_paths(paths.filter(|it| std::env::join_paths([it]).is_ok()));
    publish(env, "java.class.path", paths.unwrap_or_default())?;
    if mounts.trained.is_some() {
        let paths = std::env::join_paths(mounts.module_paths());
        publish(env, "jdk.module.path", paths.unwrap_or_default())?;
    }
    if mounts.has_files {
        let mount = jdk_loader::install(env, glue, &jdks, mounts, java_version)?;
        return Ok((mount, jdks));
    }
    let (mount, loader) = new_loader(env, glue, &jdks, mounts.class_path)?;
    // The supported way, -Djava.system.class.loader, is slow and makes the JVM print a warning.
    env.set_static_field(
        &class,
        jni_str!("scl"),
        jni_sig!(JClassLoader),
        (&loader).into(),
    )?;
    let (class, method) = (jni_str!("java/lang/Thread"), jni_str!("currentThread"));
    let thread = env
        .call_static_method(class, method, jni_sig!(() -> JThread), &[])?
        .l()?;
    let method = jni_str!("setContextClassLoader");
    env.call_method(
        &thread,
        method,
        jni_sig!((JClassLoader) -> ()),
        &[(&loader).into()],
    )?;
    Ok((mount, loader))
}

/// Where members are no files, scanners can find them only through a `URLClassLoader`. It asks the
/// JDK's application loader last, since that has only what agents append.
fn new_loader<'local>(
    env: &mut Env<'local>,
    glue: &Glue<'local>,
    jdks: &JObject<'_>,
    gate: Gate,
) -> Result<(Arc<Mount>, JObject<'local>)> {
    let [(name, methods), ..] = FOR_LOADERS;
    let routed = glue.class(env, &format!("dev.classvault.internal.{name}"))?;
    register(env, &routed, methods)?;
    let mount = Mount::add(gate, Delegation::ChildFirst);
    let class = glue.class(env, "dev.classvault.internal.ApplicationLoader")?;
    let roots = strings(env, of_roots(&mount).map(Some))?;
    let arguments = [jdks.into(), mount.id.into(), (&roots).into()];
    let loader = env.new_object(
        &class,
        jni_sig!((JClassLoader, jlong, JString[]) -> ()),
        &arguments,
    )?;
    Ok((mount, loader))
}

fn publish(env: &mut Env<'_>, property: &str, paths: OsString) -> Result<()> {
    if !paths.is_empty() {
        let (key, value) = (
            env.new_string(property)?,
            env.new_string(paths.to_string_lossy())?,
        );
        let (class, method) = (jni_str!("java/lang/System"), jni_str!("setProperty"));
        let signature = jni_sig!((JString, JString) -> JString);
        env.call_static_method(class, method, signature, &[(&key).into(), (&value).into()])?;
    }
    Ok(())
}
