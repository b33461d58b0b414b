//! The native methods behind Java's `PluginHost` and `Plugin`, which `Library` documents.

use std::collections::BTreeMap;
use std::sync::Arc;

use classvault::Url;
use classvault_providers::location;
use jni::objects::{JClass, JObject, JObjectArray, JString, JThrowable};
use jni::refs::Global;
use jni::sys::jlong;
use jni::{Env, JavaVM, NativeMethod, jni_sig, jni_str, native_method};
use parking_lot::{Mutex, RwLock};

use super::host_settings::builder;
use super::java_source::JavaSource;
use crate::bridge::{Outcome, Throw, array, message_of, require_room_to_set_up, string_of};
use crate::bridge::{string_array, strings, texts};
use crate::host::{self, Generation};
use crate::{Event, Plugin, PluginError, PluginHost};

type Strings<'local> = JObjectArray<'local, JString<'local>>;

static HOSTS: RwLock<BTreeMap<i64, Arc<PluginHost>>> = RwLock::new(BTreeMap::new());
/// One reference for each call that Java has under way, by the generation's number.
static LEASES: Mutex<BTreeMap<i64, Vec<Arc<Generation>>>> = Mutex::new(BTreeMap::new());

pub(super) const METHODS: &[NativeMethod] = static_methods! {
    fn new_host(settings: JString, context: dev.classvault.internal.HostContext, listeners: JObject) -> [jlong];
    fn load(host: jlong, locations: JString[]) -> [JString[]];
    fn reload(host: jlong, plugins: JString[], location: JString) -> [void];
    fn load_source(host: jlong, replaced: JString, source: dev.classvault.ClassSource) -> [JString];
    fn unload(host: jlong, plugin: JString) -> [void];
    fn watch(host: jlong, location: JString) -> [void];
    fn plugins(host: jlong) -> [JString[]];
    fn extensions(host: jlong, plugin: JString, service: JString) -> [JObject[]];
    fn lease(host: jlong, plugin: JString, service: JString) -> [dev.classvault.internal.Generation];
    fn release(generation: jlong) -> [void];
    fn info(host: jlong, plugin: JString) -> [JString[]];
    fn load_for_development(host: jlong, plugin: JString, paths: JString[]) -> [void];
    fn close(host: jlong) -> [void];
};

fn new_host<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    settings: JString<'local>,
    context: JObject<'local>,
    listeners: JObject<'local>,
) -> Outcome<jlong> {
    let (settings, vm) = (string_of(env, &settings)?, env.get_java_vm()?);
    let mut builder = or_throw(env, builder(&settings).map_err(Into::into))?;
    let id = host::next_id();
    if !listeners.is_null() {
        let (vm, listeners) = (vm.clone(), env.new_global_ref(listeners)?);
        builder = builder.listener(move |event| emit(&vm, id, &listeners, event));
    }
    let host = builder.build_around(id, &vm, env.new_global_ref(context)?);
    let host = or_throw(env, host)?;
    HOSTS.write().insert(id, Arc::new(host));
    Ok(id)
}

fn load<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    host: jlong,
    locations: Strings<'local>,
) -> Outcome<Strings<'local>> {
    require_room_to_set_up()?;
    let locations = texts(env, &locations)?;
    let plugins = with_host(env, host, |host| {
        let locations = locations.iter().map(location::parse);
        host.load_all(&locations.collect::<Result<Vec<Url>, _>>()?)
    })?;
    names(env, &plugins)
}

fn reload<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    host: jlong,
    plugins: Strings<'local>,
    location: JString<'local>,
) -> Outcome<()> {
    require_room_to_set_up()?;
    let (names, location) = (texts(env, &plugins)?, optional(env, &location)?);
    with_host(env, host, |host| {
        let plugins: Vec<_> = names.into_iter().map(|name| host.plugin(name)).collect();
        match (location, &plugins[..]) {
            (Some(location), [plugin]) => plugin.reload_from(&location::parse(location)?),
            _ => host.reload_all(&plugins),
        }
    })
}

fn load_source<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    host: jlong,
    replaced: JString<'local>,
    source: JObject<'local>,
) -> Outcome<JString<'local>> {
    require_room_to_set_up()?;
    let (replaced, source) = (optional(env, &replaced)?, JavaSource::of(env, &source)?);
    let plugin = with_host(env, host, |host| {
        match replaced.map(|name| host.plugin(name)) {
            Some(plugin) => plugin.reload_source(source).map(|()| plugin),
            None => host.load_source(source),
        }
    })?;
    Ok(env.new_string(plugin.name())?)
}

fn unload(env: &mut Env<'_>, _: JClass<'_>, host: jlong, plugin: JString<'_>) -> Outcome<()> {
    let plugin = string_of(env, &plugin)?;
    with_host(env, host, |host| host.plugin(plugin).unload())
}

fn watch(env: &mut Env<'_>, _: JClass<'_>, host: jlong, location: JString<'_>) -> Outcome<()> {
    let location = string_of(env, &location)?;
    with_host(env, host, |host| host.watch(&location::parse(location)?))
}

fn plugins<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    host: jlong,
) -> Outcome<Strings<'local>> {
    let plugins = with_host(env, host, PluginHost::plugins)?;
    names(env, &plugins)
}

fn extensions<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    host: jlong,
    plugin: JString<'local>,
    service: JString<'local>,
) -> Outcome<JObjectArray<'local>> {
    let (plugin, service) = (optional(env, &plugin)?, string_of(env, &service)?);
    let providers = with_host(env, host, |host| match plugin {
        Some(plugin) => host.plugin(plugin).extensions(&service),
        None => host.extensions(&service),
    })?;
    let class = jni_str!("java/lang/Object");
    Ok(array(env, class, &providers, |env, it| {
        env.new_local_ref(it)
    })?)
}

fn lease<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    host: jlong,
    plugin: JString<'local>,
    service: JString<'local>,
) -> Outcome<JObject<'local>> {
    let (plugin, service) = (string_of(env, &plugin)?, optional(env, &service)?);
    let generation = with_host(env, host, |host| {
        host.plugin(plugin).lease(service.as_deref())
    })?;
    let object = env.new_local_ref(&generation.object)?;
    LEASES
        .lock()
        .entry(generation.id)
        .or_default()
        .push(generation);
    Ok(object)
}

fn release(_: &mut Env<'_>, _: JClass<'_>, generation: jlong) -> Outcome<()> {
    let mut leases = LEASES.lock();
    let ended = leases.get_mut(&generation).and_then(Vec::pop);
    if leases.get(&generation).is_some_and(Vec::is_empty) {
        leases.remove(&generation);
    }
    // The last one stops the generation, which must not happen under the lock.
    drop(leases);
    drop(ended);
    Ok(())
}

fn info<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    host: jlong,
    plugin: JString<'local>,
) -> Outcome<Strings<'local>> {
    let plugin = string_of(env, &plugin)?;
    let info = with_host(env, host, |host| host.plugin(plugin).info())?;
    let fields = strings(env, info.fields())?;
    Ok(env.cast_local::<Strings>(fields)?)
}

fn load_for_development<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    host: jlong,
    plugin: JString<'local>,
    paths: Strings<'local>,
) -> Outcome<()> {
    require_room_to_set_up()?;
    let (plugin, paths) = (string_of(env, &plugin)?, texts(env, &paths)?);
    let paths = Vec::from_iter(paths.into_iter().map(Into::into));
    with_host(env, host, |host| {
        host.load_for_development(&plugin, &paths).map(drop)
    })
}

fn close(_: &mut Env<'_>, _: JClass<'_>, host: jlong) -> Outcome<()> {
    let host = HOSTS.write().remove(&host);
    host.inspect(|host| host.close());
    Ok(())
}

fn with_host<T>(
    env: &mut Env<'_>,
    host: jlong,
    work: impl FnOnce(&PluginHost) -> Result<T, PluginError>,
) -> Outcome<T> {
    let host = HOSTS.read().get(&host).cloned();
    or_throw(
        env,
        host.ok_or_else(host::closed).and_then(|host| work(&host)),
    )
}

fn optional(env: &mut Env<'_>, text: &JString<'_>) -> jni::errors::Result<Option<String>> {
    (!text.is_null()).then(|| string_of(env, text)).transpose()
}

fn names<'local>(env: &mut Env<'local>, plugins: &[Plugin]) -> Outcome<Strings<'local>> {
    string_array(env, &plugins.iter().map(Plugin::name).collect::<Vec<_>>())
}

/// Turns a failure into a pending `PluginException`.
fn or_throw<T>(env: &mut Env<'_>, outcome: Result<T, PluginError>) -> Outcome<T> {
    outcome.or_else(|error| {
        let [reason, message, cause] = describe(env, &error)?;
        // A class given by name is looked for in the context loader, which may have another copy.
        let class = env.find_class(jni_str!("dev/classvault/PluginException"))?;
        let exception = env.new_object(
            &class,
            jni_sig!((JString, JString, JThrowable) -> ()),
            &[(&reason).into(), (&message).into(), (&cause).into()],
        )?;
        let exception = env.cast_local::<JThrowable>(exception)?;
        env.throw(exception)?;
        Err(jni::errors::Error::JavaException.into())
    })
}

fn emit(vm: &JavaVM, host: i64, listeners: &Global<JObject<'static>>, event: Event<'_>) {
    // Java catches what listeners throw, so this fails only if the JVM is out of memory or gone.
    let _ = vm.attach_current_thread_for_scope(|env| {
        let texts = strings(env, event.fields())?;
        let info = event.subject().info().map(|it| strings(env, it.fields()));
        let info = info.transpose()?.unwrap_or_default();
        let failure = event
            .failure()
            .map(|error| describe(env, error))
            .transpose()?;
        let [reason, message, cause] = failure.unwrap_or_default();
        let arguments = [
            host.into(),
            (&texts).into(),
            (&info).into(),
            (&reason).into(),
            (&message).into(),
            (&cause).into(),
        ];
        let signature = jni_sig!((jlong, JString[], JString[], JString, JString, JThrowable) -> ());
        env.call_method(listeners, jni_str!("emit"), signature, &arguments)
            .map(drop)
    });
}

/// The arguments of `PluginException`'s constructor.
fn describe<'local>(
    env: &mut Env<'local>,
    error: &PluginError,
) -> jni::errors::Result<[JObject<'local>; 3]> {
    let reason = error.java_reason();
    let cause = error.thrown().map(|it| env.new_local_ref(it)).transpose()?;
    Ok([
        env.new_string(reason)?.into(),
        env.new_string(message_of(error.error()))?.into(),
        cause.unwrap_or_default().into(),
    ])
}
