//! The native methods behind `VaultClassLoader` and the plugins' loaders.

use std::thread;

use classvault::{ClassPath, Gate, Routes, Step};
use jni::objects::{JClass, JClassLoader, JIntArray, JObject, JObjectArray, JString};
use jni::sys::{jint, jlong};
use jni::{Env, NativeMethod, jni_sig, jni_str, native_method};
use pollster::block_on;

use super::settings::Settings;
use crate::bridge::{Mount, Outcome, Throw, of_roots, step_number, string_of, strings};
use crate::host;

pub(super) const OF_LIBRARY: &[NativeMethod] = static_methods! {
    fn mount(settings: JString[], release: jint) -> [dev.classvault.internal.Mounted];
};

pub(super) const OF_ROUTED_LOADER: &[NativeMethod] = static_methods! {
    fn resource_steps(mount: jlong, name: JString) -> [jint[]];
    fn builtin_class_or_null(loader: JClassLoader, name: JString) -> [JClass];
};

pub(super) const OF_GENERATION: &[NativeMethod] = static_methods! {
    fn providers(mount: jlong, service: JString) -> [JString[]];
};

fn mount<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    settings: JObjectArray<'local, JString<'local>>,
    release: jint,
) -> Outcome<JObject<'local>> {
    let settings = Settings::new(env, &settings)?;
    let (opener, mut parts) = (settings.opener()?, Vec::new());
    for location in settings.locations()? {
        let opened = block_on(opener.open(&location))?;
        block_on(opened.check_ahead())?;
        parts.push(opened);
    }
    let roots = parts.iter().flat_map(|part| part.roots.clone()).collect();
    let gate = Gate::new(ClassPath::new(roots, release as u16));
    let routes = settings
        .all("share")
        .fold(settings.delegation().into(), Routes::share);
    let mount = Mount::add(gate, routes, None);
    let read_ahead = move || parts.iter().for_each(|part| block_on(part.read_ahead()));
    // Without the thread, everything is read when it is needed.
    let _ = thread::Builder::new()
        .name("classvault-ahead".into())
        .spawn(read_ahead);
    let roots = strings(env, of_roots(&mount).map(Some))?;
    let class = env.find_class(jni_str!("dev/classvault/internal/Mounted"))?;
    Ok(env.new_object(
        &class,
        jni_sig!((jlong, JString[]) -> ()),
        &[mount.id.into(), (&roots).into()],
    )?)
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
) -> Outcome<JObjectArray<'local, JString<'local>>> {
    let (service, mount) = (string_of(env, &service)?, Mount::get(mount));
    let roots = mount.as_ref().map(|mount| mount.gate.class_path().roots());
    let names = block_on(host::providers(roots.unwrap_or_default(), &service))?;
    super::settings::string_array(env, &names)
}
