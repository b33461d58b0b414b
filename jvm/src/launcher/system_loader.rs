//! Making the application's loader the system loader.

use std::sync::Arc;

use classvault::{Delegation, Gate};
use classvault_providers::location::local_path;
use jni::errors::Result;
use jni::objects::JObject;
use jni::{Env, jni_sig, jni_str};

use crate::bridge::{Glue, JdkParent, Mount};

/// Puts a loader for `gate` in the place of the JDK's application loader, and on this thread.
pub(super) fn install<'local>(
    env: &mut Env<'local>,
    glue: &Glue<'local>,
    gate: Gate,
    java_version: u16,
) -> Result<(Arc<Mount>, JObject<'local>)> {
    let class = env.find_class(jni_str!("java/lang/ClassLoader"))?;
    let parent = env
        .call_static_method(
            &class,
            jni_str!("getSystemClassLoader"),
            jni_sig!(() -> JClassLoader),
            &[],
        )?
        .l()?;
    let mount = Mount::add(
        gate,
        Delegation::ParentFirst,
        JdkParent::of(env, &parent, java_version),
    );
    let loader = glue.new_application_loader(env, &parent, java_version > 8, &mount)?;
    // The supported way, -Djava.system.class.loader, is slow and makes the JVM print a warning.
    env.set_static_field(
        &class,
        jni_str!("scl"),
        jni_sig!(JClassLoader),
        (&loader).into(),
    )?;

    let thread = env
        .call_static_method(
            jni_str!("java/lang/Thread"),
            jni_str!("currentThread"),
            jni_sig!(() -> JThread),
            &[],
        )?
        .l()?;
    env.call_method(
        &thread,
        jni_str!("setContextClassLoader"),
        jni_sig!((JClassLoader) -> ()),
        &[(&loader).into()],
    )?;
    publish_class_path(env, &mount)?;
    Ok((mount, loader))
}

/// Compilers and child processes take `java.class.path` for a list of files, so it has the plain ones.
fn publish_class_path(env: &mut Env<'_>, mount: &Mount) -> Result<()> {
    let plain = mount
        .gate
        .class_path()
        .roots()
        .iter()
        .filter(|root| root.plain_file);
    let paths = std::env::join_paths(plain.filter_map(|root| local_path(root.source.location())));
    if let Some(paths) = paths.ok().filter(|paths| !paths.is_empty()) {
        let (key, value) = (
            env.new_string("java.class.path")?,
            env.new_string(paths.to_string_lossy())?,
        );
        let arguments = [(&key).into(), (&value).into()];
        env.call_static_method(
            jni_str!("java/lang/System"),
            jni_str!("setProperty"),
            jni_sig!((JString, JString) -> JString),
            &arguments,
        )?;
    }
    Ok(())
}
