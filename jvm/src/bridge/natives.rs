//! The methods of Java's `Native` class, which documents them. A closed mount has nothing in it.

use std::sync::Arc;

use classvault::{ClassSource, Content, Entry, Found};
use jni::objects::{JByteArray, JClass, JMap, JObject, JObjectArray, JString};
use jni::sys::{jint, jlong};
use jni::{Env, NativeMethod, jni_sig, jni_str, native_method};

use super::classes::Request;
use super::fault::Throw;
use super::resources::{self, Resource};
use super::values::string_of;
use super::{Mount, Outcome, streams};

macro_rules! static_methods {
    ($(fn $name:ident $parameters:tt -> [$($result:tt)+];)+) => {
        &[$(native_method! { error_policy = Throw, static fn $name $parameters -> $($result)+ }),+]
    };
}

pub(super) const METHODS: &[NativeMethod] = static_methods! {
    fn load_class(mount: jlong, loader: dev.classvault.internal.SourceLoader, name: JString) -> [JClass];
    fn find_class(mount: jlong, loader: dev.classvault.internal.SourceLoader, name: JString) -> [JClass];
    fn find_resources(mount: jlong, name: JString, most: jint) -> [dev.classvault.internal.Resource[]];
    fn resolve(mount: jlong, root: jint, text: JString) -> [dev.classvault.internal.Resource];
    fn entry(mount: jlong, root: jint, path: JString) -> [dev.classvault.internal.Resource];
    fn entries(mount: jlong, root: jint) -> [dev.classvault.internal.Resource[]];
    fn signers(mount: jlong, root: jint, path: JString) -> [java.security.CodeSigner[]];
    fn read(mount: jlong, root: jint, path: JString) -> [jbyte[]];
    fn open(mount: jlong, root: jint, path: JString) -> [jlong];
    fn next(stream: jlong) -> [jbyte[]];
    fn close(stream: jlong) -> [void];
    fn unmount(mount: jlong) -> [void];
    fn url_handlers() -> [java.util.Map];
};

/// Binds methods that `native_method!` made.
pub(super) fn register(
    env: &mut Env<'_>,
    class: &JClass<'_>,
    methods: &[NativeMethod],
) -> jni::errors::Result<()> {
    #[expect(unsafe_code, reason = "JNI cannot check a function pointer's type")]
    // SAFETY: the macro derives each pointer's type from the signature that the JVM matches, and
    // checks on the first call that the method is static or not as declared.
    unsafe {
        env.register_native_methods(class, methods)
    }
}

/// The mount and source that Java names, if both exist.
fn root_of(mount: jlong, root: jint) -> Option<(Arc<Mount>, Arc<dyn ClassSource>)> {
    let mount = Mount::get(mount)?;
    let source = mount.source(root)?.clone();
    Some((mount, source))
}

fn content(
    env: &mut Env<'_>,
    mount: jlong,
    root: jint,
    path: &JString<'_>,
) -> Outcome<Option<Content>> {
    let path = string_of(env, path)?;
    Ok(root_of(mount, root).map_or(Ok(None), |(mount, source)| mount.wait(source.read(&path)))?)
}

fn resource<'local>(
    env: &mut Env<'local>,
    root: jint,
    entry: Option<Entry>,
) -> Outcome<JObject<'local>> {
    let object = entry.map(|entry| {
        Resource {
            root,
            entry,
            asked_for: "",
        }
        .into_java(env)
    });
    Ok(object.transpose()?.unwrap_or_default())
}

fn byte_array<'local>(env: &mut Env<'local>, bytes: Option<&[u8]>) -> Outcome<JByteArray<'local>> {
    Ok(bytes
        .map(|bytes| env.byte_array_from_slice(bytes))
        .transpose()?
        .unwrap_or_default())
}

fn load_class<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    mount: jlong,
    loader: JObject<'local>,
    name: JString<'local>,
) -> Outcome<JClass<'local>> {
    let class = match Mount::get(mount) {
        Some(mount) => Request::new(env, &mount, &loader, &name)?.load()?,
        // Classes that are still running need their JDK classes.
        None => super::classes::from_parent(env, &loader, &name, true)?,
    };
    Ok(env.cast_local::<JClass>(class)?)
}

fn find_class<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    mount: jlong,
    loader: JObject<'local>,
    name: JString<'local>,
) -> Outcome<JClass<'local>> {
    let Some(mount) = Mount::get(mount) else {
        return Ok(JClass::null());
    };
    let class = Request::new(env, &mount, &loader, &name)?.find()?;
    Ok(env.cast_local::<JClass>(class)?)
}

fn find_resources<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    mount: jlong,
    name: JString<'local>,
    most: jint,
) -> Outcome<JObjectArray<'local>> {
    let name = string_of(env, &name)?;
    let find = |mount: Arc<Mount>| mount.wait(mount.gate.class_path().find(&name, most as usize));
    let found = Mount::get(mount).map_or(Ok(Vec::new()), find)?.into_iter();
    let found = found.map(|Found { root, item }| Resource {
        root: root as jint,
        entry: item,
        asked_for: &name,
    });
    Ok(resources::to_array(env, found)?)
}

fn resolve<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    mount: jlong,
    root: jint,
    text: JString<'local>,
) -> Outcome<JObject<'local>> {
    let text = string_of(env, &text)?;
    let entry = root_of(mount, root).map_or(Ok(None), |(mount, _)| {
        mount.wait(resources::resolve(&mount, root as usize, &text))
    })?;
    resource(env, root, entry)
}

fn entry<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    mount: jlong,
    root: jint,
    path: JString<'local>,
) -> Outcome<JObject<'local>> {
    let path = string_of(env, &path)?;
    let entry =
        root_of(mount, root).map_or(Ok(None), |(mount, source)| mount.wait(source.entry(&path)))?;
    resource(env, root, entry)
}

fn entries<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    mount: jlong,
    root: jint,
) -> Outcome<JObjectArray<'local>> {
    let entries = root_of(mount, root).map_or(Ok(Vec::new()), |(mount, source)| {
        mount.wait(source.entries())
    })?;
    let resources = entries.into_iter().map(|entry| Resource {
        root,
        entry,
        asked_for: "",
    });
    Ok(resources::to_array(env, resources)?)
}

fn signers<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    mount: jlong,
    root: jint,
    path: JString<'local>,
) -> Outcome<JObjectArray<'local>> {
    let signers = content(env, mount, root, &path)?.map(|content| content.signers().clone());
    Ok(super::signers::to_java(env, &signers.unwrap_or_default())?)
}

fn read<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    mount: jlong,
    root: jint,
    path: JString<'local>,
) -> Outcome<JByteArray<'local>> {
    let content = content(env, mount, root, &path)?;
    byte_array(env, content.as_ref().map(|content| &content.bytes()[..]))
}

fn open<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    mount: jlong,
    root: jint,
    path: JString<'local>,
) -> Outcome<jlong> {
    let Some((mount, source)) = root_of(mount, root) else {
        return Ok(0);
    };
    let pieces = if path.is_null() {
        Some(streams::of_jar(source)?)
    } else {
        mount.wait(source.stream(&string_of(env, &path)?))?
    };
    Ok(pieces.map_or(0, |pieces| streams::add(mount, pieces)))
}

fn next<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    stream: jlong,
) -> Outcome<JByteArray<'local>> {
    byte_array(env, streams::next(stream)?.as_deref())
}

fn close(_: &mut Env<'_>, _: JClass<'_>, stream: jlong) -> Outcome<()> {
    streams::close(stream);
    Ok(())
}

fn unmount(_: &mut Env<'_>, _: JClass<'_>, mount: jlong) -> Outcome<()> {
    Mount::remove(mount);
    Ok(())
}

fn url_handlers<'local>(env: &mut Env<'local>, _: JClass<'local>) -> Outcome<JMap<'local>> {
    let table = env.get_static_field(
        jni_str!("java/net/URL"),
        jni_str!("handlers"),
        jni_sig!(java.util.Hashtable),
    )?;
    Ok(env.cast_local::<JMap>(table.l()?)?)
}
