//! The native methods of the plugins' loaders.

use classvault::Step;
use jni::objects::{JClass, JClassLoader, JIntArray, JObjectArray, JString};
use jni::refs::Global;
use jni::sys::{jint, jlong};
use jni::{Env, NativeMethod, jni_sig, jni_str, native_method};
use parking_lot::Mutex;
use pollster::block_on;

use super::{native_libraries, services};
use crate::bridge::{Glue, Mount, Outcome, Throw, register, step_number, string_of, strings};

/// The classes whose native methods any plugin's loader needs.
pub(crate) const FOR_LOADERS: [(&str, &[NativeMethod]); 3] = [
    ("RoutedLoader", OF_ROUTED_LOADER),
    ("Generation", OF_GENERATION),
    ("HostContext", super::context_natives::METHODS),
];

const OF_ROUTED_LOADER: &[NativeMethod] = static_methods! {
    fn resource_steps(mount: jlong, name: JString) -> [jint[]];
    fn builtin_class_or_null(loader: JClassLoader, name: JString) -> [JClass];
};

const OF_GENERATION: &[NativeMethod] = static_methods! {
    fn providers(mount: jlong, service: JString, modular_version: jint) -> [JString[]];
    fn native_library(mount: jlong, loader: JClassLoader, file_name: JString) -> [JString];
};

/// Java's `HostContext`, from the classes that are embedded in this crate for Rust programs.
pub(super) fn embedded_context<'local>(
    env: &mut Env<'local>,
) -> jni::errors::Result<JClass<'local>> {
    static INSTALLED: Mutex<Option<Global<JClass<'static>>>> = Mutex::new(None);
    let mut installed = INSTALLED.lock();
    if let Some(class) = &*installed {
        return env.new_local_ref(class);
    }
    let glue = Glue::install(env)?;
    for (name, methods) in FOR_LOADERS {
        let class = glue.class(env, &format!("dev.classvault.internal.{name}"))?;
        register(env, &class, methods)?;
    }
    let class = glue.class(env, "dev.classvault.internal.HostContext")?;
    *installed = Some(env.new_global_ref(&class)?);
    Ok(class)
}

/// Another class of the same copy of the library, by its name below `dev.classvault`.
pub(super) fn class_beside<'local>(
    env: &mut Env<'local>,
    class: &JClass<'_>,
    name: &str,
) -> jni::errors::Result<JClass<'local>> {
    let loader = class.get_class_loader(env)?;
    let name = env.new_string(format!("dev.classvault.{name}"))?;
    JClass::for_name_with_loader(env, name, true, loader)
}

fn resource_steps<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    mount: jlong,
    name: JString<'local>,
) -> Outcome<JIntArray<'local>> {
    let name = string_of(env, &name)?;
    let steps: Vec<_> = match Mount::get(mount) {
        Some(mount) => mount
            .routes
            .resource_steps(&name)
            .map(step_number)
            .collect(),
        None => vec![step_number(Step::Parent)],
    };
    let array = JIntArray::new(env, steps.len())?;
    array.set_region(env, 0, &steps)?;
    Ok(array)
}

/// `loadClass` in these loaders is this method, followed by an exception if it gives null.
fn builtin_class_or_null<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    loader: JClassLoader<'local>,
    name: JString<'local>,
) -> Outcome<JClass<'local>> {
    let (method, signature) = (jni_str!("loadClassOrNull"), jni_sig!((JString) -> JClass));
    let class = if loader.is_null() {
        let boot = env.find_class(jni_str!("jdk/internal/loader/BootLoader"))?;
        env.call_static_method(&boot, method, signature, &[(&name).into()])?
    } else {
        env.call_method(&loader, method, signature, &[(&name).into()])?
    };
    Ok(env.cast_local::<JClass>(class.l()?)?)
}

fn providers<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    mount: jlong,
    service: JString<'local>,
    modular_version: jint,
) -> Outcome<JObjectArray<'local, JString<'local>>> {
    let (service, mount) = (string_of(env, &service)?, Mount::get(mount));
    let roots = mount.as_ref().map(|mount| mount.gate.class_path().roots());
    let modular = (modular_version > 0).then_some(modular_version as u16);
    let names = block_on(services::providers(
        roots.unwrap_or_default(),
        &service,
        modular,
    ))?;
    let names = strings(env, names.into_iter().map(Some))?;
    Ok(env.cast_local::<JObjectArray<JString>>(names)?)
}

fn native_library<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    mount: jlong,
    loader: JClassLoader<'local>,
    file_name: JString<'local>,
) -> Outcome<JString<'local>> {
    let file_name = string_of(env, &file_name)?;
    let path = Mount::get(mount).map(|it| native_libraries::path_of(env, &it, &loader, &file_name));
    match path.transpose()?.flatten() {
        Some(path) => Ok(env.new_string(path.to_string_lossy())?),
        None => Ok(JString::null()),
    }
}
