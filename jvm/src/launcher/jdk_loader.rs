//! Feeding the JDK's own application loader from the gate. The JVM gives that loader what no other
//! gets: agents' JARs, the look-ups of native threads, modules and the classes of an archive.

use std::sync::{Arc, OnceLock};

use classvault::name::{binary_name, package_of};
use classvault::{Delegation, Gate};
use classvault_providers::open::{Form, Installation, Placed};
use jni::errors::Result;
use jni::objects::{
    JBooleanArray, JByteArray, JClass, JClassLoader, JIntArray, JObject, JObjectArray, JString,
};
use jni::strings::JNIStr;
use jni::sys::{jboolean, jlong};
use jni::{Env, NativeMethod, jni_sig, jni_str, native_method};

use super::application::Mounts;
use super::{image_resources, overlay};
use crate::bridge::{
    Glue, Mount, Outcome, Request, Resource, Throw, file_url, of_roots, register, resource_array,
    string_of, strings,
};

/// The class path, and the Java version. A process has one JVM.
static CLASS_PATH: OnceLock<(Vec<Placed>, u16)> = OnceLock::new();

const OF_GATED_ROOTS: &[NativeMethod] = static_methods! {
    fn check_outsider(mount: jlong, path: JString, is_generated: jboolean) -> [void];
    fn top_folders() -> [dev.classvault.internal.Resource[]];
    fn domain_of(loader: JClassLoader, source: java.security.CodeSource) -> [java.security.ProtectionDomain];
    fn usual_permissions(loader: JClassLoader, source: java.security.CodeSource) -> [java.security.PermissionCollection];
    fn correct(domain: java.security.ProtectionDomain, source: java.security.CodeSource, permissions: java.security.PermissionCollection) -> [void];
    fn define_package(loader: JClassLoader, name: JString, about: JString[], seal: java.net.URL) -> [void];
};

const ADMIT: NativeMethod = native_method! {
    error_policy = Throw,
    fn admit(mount: jlong, path: JString, domain: jint[]) -> jbyte[],
};

/// Puts the application on the class path of `loader`, the JDK's, and its modules behind the gate.
pub(super) fn install<'local>(
    env: &mut Env<'local>,
    glue: &Glue<'local>,
    loader: &JObject<'_>,
    Mounts {
        class_path,
        modules,
        installation,
        ..
    }: Mounts,
    java_version: u16,
) -> Result<Arc<Mount>> {
    let class = glue.class(env, "dev.classvault.internal.GatedRoots")?;
    register(env, &class, OF_GATED_ROOTS)?;
    register(env, &class, &[ADMIT])?;
    let new_roots = |env: &mut Env<'local>, gate: Gate, members: &[Placed], is_module: bool| {
        let mount = Mount::add(gate, Delegation::ParentFirst);
        let urls = members.iter().zip(of_roots(&mount));
        let urls = Vec::from_iter(urls.map(|(member, other)| url_of(member).or(Some(other))));
        let aliases = strings(env, [None::<&str>; 0])?;
        let urls = strings(env, urls)?;
        let arguments = [
            loader.into(),
            mount.id.into(),
            (&urls).into(),
            (&aliases).into(),
            is_module.into(),
        ];
        let signature = jni_sig!((JClassLoader, jlong, JString[], JString[], jboolean) -> ());
        Result::Ok((mount, env.new_object(&class, signature, &arguments)?))
    };
    let (mount, roots) = new_roots(env, class_path, &installation.class_path, false)?;
    if java_version > 8 {
        export_to(env, &class, "jdk.internal.loader")?;
        image_resources::spare_searches(env, glue, loader)?;
    }
    replace_class_path(env, glue, loader, &roots, &installation, java_version)?;
    let signers = glue.class(env, "dev.classvault.internal.PackageSigners")?;
    let signers = env.new_object(
        &signers,
        jni_sig!((dev.classvault.internal.GatedRoots) -> ()),
        &[(&roots).into()],
    )?;
    let mut set = |kind| env.set_field(loader, jni_str!("package2certs"), kind, (&signers).into());
    // Its type changed between JDK 11 and 17.
    set(jni_sig!(java.util.concurrent.ConcurrentHashMap))
        .or_else(|_| set(jni_sig!(java.util.Map)))?;
    for (gate, member) in modules.into_iter().zip(&installation.module_path) {
        export_to(env, &class, "jdk.internal.module")?;
        let (_, module) = new_roots(env, gate, std::slice::from_ref(member), true)?;
        read_module_through(env, glue, loader, &module)?;
    }
    overlay::pass_files_to_children(env, glue.loader())?;
    CLASS_PATH.get_or_init(|| (installation.class_path, java_version));
    Ok(mount)
}

fn url_of(member: &Placed) -> Option<String> {
    match &member.form {
        Form::Jar(path) => Some(file_url(path, false)),
        Form::Folder(path) => Some(file_url(path, true)),
        _ => None,
    }
}

/// Lets the embedded classes, and no others, use one of `java.base`'s packages.
fn export_to(env: &mut Env<'_>, embedded: &JClass<'_>, package: &str) -> Result<()> {
    let object = env.find_class(jni_str!("java/lang/Object"))?;
    let mut module_of = |class: &JClass<'_>| {
        env.call_method(
            class,
            jni_str!("getModule"),
            jni_sig!(() -> java.lang.Module),
            &[],
        )?
        .l()
    };
    let (base, ours) = (module_of(&object)?, module_of(embedded)?);
    let package = env.new_string(package)?;
    let signature = jni_sig!((JString, java.lang.Module) -> ());
    env.call_method(
        &base,
        jni_str!("implAddExports"),
        signature,
        &[(&package).into(), (&ours).into()],
    )?;
    Ok(())
}

fn replace_class_path<'local>(
    env: &mut Env<'local>,
    glue: &Glue<'local>,
    loader: &JObject<'_>,
    roots: &JObject<'_>,
    installation: &Installation,
    java_version: u16,
) -> Result<()> {
    let (name, field, replace) = match java_version {
        8 => (
            "dev.classvault.internal.GatedClassPath8",
            jni_sig!(sun.misc.URLClassPath),
            jni_sig!((sun.misc.URLClassPath, jint, dev.classvault.internal.GatedRoots, jboolean[]) -> ()),
        ),
        _ => (
            "dev.classvault.internal.GatedClassPath",
            jni_sig!(jdk.internal.loader.URLClassPath),
            jni_sig!((jdk.internal.loader.URLClassPath, jint, dev.classvault.internal.GatedRoots, jboolean[]) -> ()),
        ),
    };
    let class = glue.class(env, name)?;
    let ours = without_entries(env, &class, java_version)?;
    let earlier = env.get_field(loader, jni_str!("ucp"), &field)?.l()?;
    let is_listed = Vec::from_iter(installation.class_path.iter().map(|it| it.is_listed));
    let listed = JBooleanArray::new(env, is_listed.len())?;
    listed.set_region(env, 0, &is_listed)?;
    let arguments = [(&earlier).into(), 1.into(), roots.into(), (&listed).into()];
    env.call_method(&ours, jni_str!("replace"), replace, &arguments)?;
    // In JDK 8 and 11, the loader's class and its superclass each have such a field.
    let own = env.get_object_class(loader)?;
    for holder in [env.get_superclass(&own)?, Some(own)].into_iter().flatten() {
        let id = env.get_field_id(&holder, jni_str!("ucp"), &field)?;
        #[expect(unsafe_code, reason = "only an ID can name a field that another hides")]
        // SAFETY: the loader has this field, and `ours` is of its type.
        unsafe { env.set_field_unchecked(loader, id, (&ours).into()) }?;
    }
    Ok(())
}

/// An object of a subclass of `URLClassPath`, on which that class's constructor has run.
fn without_entries<'local>(
    env: &mut Env<'local>,
    class: &JClass<'_>,
    java_version: u16,
) -> Result<JObject<'local>> {
    let object = env.alloc_object(class)?;
    let parent = env.get_superclass(class)?.unwrap_or_default();
    let no_urls = env.new_object_array(0, jni_str!("java/net/URL"), JObject::null())?;
    let null = JObject::null();
    let (signature, arguments) = match java_version {
        8 => (jni_sig!((java.net.URL[]) -> ()), vec![(&no_urls).into()]),
        _ => (
            jni_sig!((JString, jboolean) -> ()),
            vec![(&null).into(), false.into()],
        ),
    };
    env.call_nonvirtual_method(&object, &parent, jni_str!("<init>"), signature, &arguments)?;
    Ok(object)
}

fn read_module_through<'local>(
    env: &mut Env<'local>,
    glue: &Glue<'local>,
    loader: &JObject<'_>,
    module: &JObject<'_>,
) -> Result<()> {
    let mut map = |name: &JNIStr| env.get_field(loader, name, jni_sig!(java.util.Map))?.l();
    let (by_name, readers) = (
        map(jni_str!("nameToModule"))?,
        map(jni_str!("moduleToReader"))?,
    );
    let class = glue.class(env, "dev.classvault.internal.GatedModuleReader")?;
    let signature =
        jni_sig!((dev.classvault.internal.GatedRoots, java.util.Map, java.util.Map) -> ());
    env.call_static_method(
        &class,
        jni_str!("install"),
        signature,
        &[module.into(), (&by_name).into(), (&readers).into()],
    )?;
    Ok(())
}

fn admit<'local>(
    env: &mut Env<'local>,
    roots: JObject<'local>,
    mount: jlong,
    path: JString<'local>,
    domain: JIntArray<'local>,
) -> Outcome<JByteArray<'local>> {
    let path = string_of(env, &path)?;
    let (Some(mount), Some(name)) = (Mount::get(mount), path.strip_suffix(".class")) else {
        return Ok(JByteArray::default());
    };
    let Some((class, index)) = Request::named(env, &mount, &roots, binary_name(name)).admit()?
    else {
        return Ok(JByteArray::default());
    };
    domain.set_region(env, 0, &[index])?;
    let bytes = env.byte_array_from_slice(class.bytes())?;
    mount.counters.defined();
    Ok(bytes)
}

fn check_outsider(
    env: &mut Env<'_>,
    _: JClass<'_>,
    mount: jlong,
    path: JString<'_>,
    is_generated: jboolean,
) -> Outcome<()> {
    let path = string_of(env, &path)?;
    let name = binary_name(path.trim_end_matches(".class"));
    match Mount::get(mount) {
        Some(mount) if is_generated => mount.wait(mount.gate.check_generated(package_of(&name))),
        Some(mount) => mount.wait(mount.gate.check_unsigned(&name)),
        None => Ok(()),
    }
}

fn top_folders<'local>(env: &mut Env<'local>, _: JClass<'local>) -> Outcome<JObjectArray<'local>> {
    let mut found = Vec::new();
    if let Some((members, java_version)) = CLASS_PATH.get() {
        for (root, member) in (0..).zip(members) {
            let entry = pollster::block_on(member.top_folder(*java_version))?;
            found.extend(entry.map(|entry| Resource {
                root,
                entry,
                asked_for: Some(""),
            }));
        }
    }
    Ok(resource_array(env, found.into_iter())?)
}

fn domain_of<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    loader: JClassLoader<'local>,
    source: JObject<'local>,
) -> Outcome<JObject<'local>> {
    let signature = jni_sig!((java.security.CodeSource) -> java.security.ProtectionDomain);
    Ok(env
        .call_method(
            &loader,
            jni_str!("getProtectionDomain"),
            signature,
            &[(&source).into()],
        )?
        .l()?)
}

fn usual_permissions<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    loader: JClassLoader<'local>,
    source: JObject<'local>,
) -> Outcome<JObject<'local>> {
    let signature = jni_sig!((java.security.CodeSource) -> java.security.PermissionCollection);
    Ok(env
        .call_method(
            &loader,
            jni_str!("getPermissions"),
            signature,
            &[(&source).into()],
        )?
        .l()?)
}

fn correct(
    env: &mut Env<'_>,
    _: JClass<'_>,
    domain: JObject<'_>,
    source: JObject<'_>,
    permissions: JObject<'_>,
) -> Outcome<()> {
    env.set_field(
        &domain,
        jni_str!("codesource"),
        jni_sig!(java.security.CodeSource),
        (&source).into(),
    )?;
    let kind = jni_sig!(java.security.PermissionCollection);
    Ok(env.set_field(
        &domain,
        jni_str!("permissions"),
        kind,
        (&permissions).into(),
    )?)
}

fn define_package<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    loader: JClassLoader<'local>,
    name: JString<'local>,
    about: JObjectArray<'local, JString<'local>>,
    seal: JObject<'local>,
) -> Outcome<()> {
    let about = (0..about.len(env)?).map(|position| about.get_element(env, position));
    let about = about.collect::<Result<Vec<_>>>()?;
    let texts = [&name].into_iter().chain(&about).map(Into::into);
    let arguments = Vec::from_iter(texts.chain([(&seal).into()]));
    let signature = jni_sig!((JString, JString, JString, JString, JString, JString, JString, java.net.URL) -> java.lang.Package);
    env.call_method(&loader, jni_str!("definePackage"), signature, &arguments)?;
    Ok(())
}
