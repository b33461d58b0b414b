//! The native methods behind `VaultClassLoader`.

use std::thread;

use classvault::{ClassPath, Gate, Routes};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::sys::jint;
use jni::{Env, NativeMethod, jni_sig, jni_str, native_method};
use pollster::block_on;

use super::settings::Settings;
use crate::bridge::{Mount, Outcome, Throw, of_roots, strings};

pub(super) const OF_LIBRARY: &[NativeMethod] = static_methods! {
    fn mount(settings: JString[], release: jint) -> [dev.classvault.internal.Mounted];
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
