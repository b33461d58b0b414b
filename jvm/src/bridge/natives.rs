//! The methods of Java's `Native` class, which documents them. A closed mount has nothing in it.

use std::sync::Arc;

use classvault::{ClassSource, Content, Found, Step};
use classvault_providers::export::VirtualFile;
use jni::objects::{JByteArray, JClass, JList, JMap, JObject, JObjectArray, JString};
use jni::sys::{jboolean, jint, jlong};
use jni::{Env, NativeMethod, native_method};

use super::classes::Request;
use super::fault::Throw;
use super::resources::{self, Resource};
use super::values::string_of;
use super::{Mount, Outcome, exhaustion, glue, jdk_fields, stack, streams};

macro_rules! static_methods {
    ($(fn $name:ident $parameters:tt -> [$($result:tt)+];)+) => {
        &[$(native_method! { error_policy = Throw, static fn $name $parameters -> $($result)+ }),+]
    };
}

pub(crate) const METHODS: &[NativeMethod] = static_methods! {
    fn load_class(mount: jlong, loader: dev.classvault.internal.SourceLoader, name: JString) -> [JClass];
    fn find_class(mount: jlong, loader: dev.classvault.internal.SourceLoader, name: JString) -> [JClass];
    fn find_resources(mount: jlong, name: JString, most: jint) -> [dev.classvault.internal.Resource[]];
    fn entry(mount: jlong, root: jint, path: JString, versioned: jboolean) -> [dev.classvault.internal.Resource];
    fn entries(mount: jlong, root: jint) -> [dev.classvault.internal.Resource[]];
    fn signers(mount: jlong, root: jint, path: JString) -> [java.security.CodeSigner[]];
    fn read(mount: jlong, root: jint, path: JString) -> [jbyte[]];
    fn open(mount: jlong, root: jint, path: JString) -> [jlong];
    fn size(file: jlong) -> [jlong];
    fn read_at(file: jlong, position: jlong, most: jint) -> [jbyte[]];
    fn close(file: jlong) -> [void];
    fn unmount(mount: jlong) -> [void];
    fn url_handlers() -> [java.util.Map];
    fn define_shared() -> [void];
    fn has_room_to_set_up() -> [jboolean];
    fn set_providers(providers: JList) -> [void];
    fn settle(jar: java.util.jar.JarFile, is_multi_release: jboolean) -> [void];
};

/// Binds methods that `native_method!` made.
pub(crate) fn register(
    env: &mut Env<'_>,
    class: &JClass<'_>,
    methods: &[NativeMethod],
) -> jni::errors::Result<()> {
    exhaustion::prepare(env)?;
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
    root_of(mount, root).map_or(Ok(None), |(mount, source)| mount.wait(source.read(&path)))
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
        Some(mount) => Request::new(env, &mount, &loader, &name)?.load(&name)?,
        // Classes that are still running need their JDK classes.
        None => super::classes::ask(env, &loader, Step::Parent, &name)?,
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
    let class = Request::new(env, &mount, &loader, &name)?.find(&name)?;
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
        asked_for: Some(&name),
    });
    Ok(resources::to_array(env, found)?)
}

fn entry<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    mount: jlong,
    root: jint,
    path: JString<'local>,
    versioned: jboolean,
) -> Outcome<JObject<'local>> {
    let path = string_of(env, &path)?;
    let entry = root_of(mount, root).map_or(Ok(None), |(mount, _)| {
        mount.wait(resources::entry(&mount, root as usize, &path, versioned))
    })?;
    let resource = entry.map(|entry| Resource {
        root,
        entry,
        asked_for: None,
    });
    let object = resource.map(|resource| resource.into_java(env));
    Ok(object.transpose()?.unwrap_or_default())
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
        asked_for: None,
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
    let are_reported = Mount::get(mount).is_some_and(|mount| mount.reports_signers(root));
    let content = content(env, mount, root, &path)?.filter(|_| are_reported);
    let signers = content.map(|content| content.signers().clone());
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
    let file = if path.is_null() {
        Some(mount.wait(VirtualFile::jar(source))?)
    } else {
        mount.wait(VirtualFile::entry(source, &string_of(env, &path)?))?
    };
    Ok(file.map_or(0, |file| streams::add(mount, file)))
}

fn size(_: &mut Env<'_>, _: JClass<'_>, file: jlong) -> Outcome<jlong> {
    Ok(streams::size(file) as jlong)
}

fn read_at<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    file: jlong,
    position: jlong,
    most: jint,
) -> Outcome<JByteArray<'local>> {
    let piece = streams::read_at(file, position as u64, most as usize)?;
    byte_array(env, piece.as_deref())
}

fn close(_: &mut Env<'_>, _: JClass<'_>, file: jlong) -> Outcome<()> {
    streams::close(file);
    Ok(())
}

fn unmount(_: &mut Env<'_>, _: JClass<'_>, mount: jlong) -> Outcome<()> {
    Mount::remove(mount);
    Ok(())
}

fn url_handlers<'local>(env: &mut Env<'local>, _: JClass<'local>) -> Outcome<JMap<'local>> {
    Ok(jdk_fields::url_handlers(env)?)
}

fn define_shared(env: &mut Env<'_>, _: JClass<'_>) -> Outcome<()> {
    stack::require_stack()?;
    Ok(glue::define_shared(env)?)
}

fn has_room_to_set_up(_: &mut Env<'_>, _: JClass<'_>) -> Outcome<jboolean> {
    Ok(stack::has_room_to_set_up())
}

fn set_providers(env: &mut Env<'_>, _: JClass<'_>, providers: JList<'_>) -> Outcome<()> {
    Ok(jdk_fields::set_providers(env, &providers)?)
}

fn settle(
    env: &mut Env<'_>,
    _: JClass<'_>,
    jar: JObject<'_>,
    is_multi_release: jboolean,
) -> Outcome<()> {
    Ok(jdk_fields::settle(env, &jar, is_multi_release)?)
}
