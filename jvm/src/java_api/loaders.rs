//! The native methods behind `VaultClassLoader`.

use std::thread;

use classvault::{Result, Routes};
use classvault_providers::config::Config;
use classvault_providers::open::{Deployment, Opened};
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::sys::jint;
use jni::{Env, NativeMethod, jni_sig, jni_str, native_method};
use pollster::block_on;

use super::config::BuilderSettings;
use super::java_source::JavaSource;
use crate::bridge::string_of;
use crate::bridge::{Mount, Outcome, Throw, of_roots, on_a_fresh_stack, strings};

pub(super) const OF_LIBRARY: &[NativeMethod] = static_methods! {
    fn mount(settings: JString, sources: JObject[], java_version: jint) -> [dev.classvault.internal.Mounted];
};

/// The locations, and the class path that comes after them.
async fn open(config: &Config) -> Result<(Deployment, Opened)> {
    let opener = config.opener()?;
    let deployment = opener.deploy(&config.location_urls()?).await?;
    let class_path = opener.open_class_path_at(config.class_path_urls()?).await?;
    Ok((deployment, class_path))
}

fn mount<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    settings: JString<'local>,
    sources: JObjectArray<'local>,
    java_version: jint,
) -> Outcome<JObject<'local>> {
    let settings = BuilderSettings::parse(&string_of(env, &settings)?)?;
    let config = settings.config()?;
    let (mut deployment, class_path) = on_a_fresh_stack(|| block_on(open(&config)))?;
    for (number, later) in settings.locations_after_source().enumerate() {
        let source = sources.get_element(env, number)?;
        let part = block_on(Opened::of_source(JavaSource::of(env, &source)?))?;
        deployment
            .parts
            .insert(deployment.parts.len() - later, part);
    }
    deployment.parts.push(class_path);
    let gate = block_on(deployment.gate(java_version as u16))?;
    let routes = settings
        .share
        .iter()
        .fold(settings.delegation().into(), Routes::share);
    let mount = Mount::add(gate, routes);
    let read_ahead = move || block_on(deployment.read_ahead());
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
