//! The native methods of Java's `GatedRoots`, which documents them.

use std::sync::OnceLock;

use classvault::name::{binary_name, package_of};
use classvault_providers::open::Placed;
use jni::errors::Result;
use jni::objects::{JByteArray, JClass, JClassLoader, JIntArray, JObject, JObjectArray, JString};
use jni::sys::{jboolean, jlong};
use jni::{Env, NativeMethod, jni_sig, jni_str, native_method};

use crate::bridge::{Mount, Outcome, Request, Resource, Throw, resource_array, string_of};

/// The class path, and the Java version. A process has one JVM.
pub(super) static CLASS_PATH: OnceLock<(Vec<Placed>, u16)> = OnceLock::new();

pub(super) const OF_GATED_ROOTS: &[NativeMethod] = static_methods! {
    fn check_outsider(mount: jlong, path: JString, is_generated: jboolean) -> [void];
    fn top_folders() -> [dev.classvault.internal.Resource[]];
    fn domain_of(loader: JClassLoader, source: java.security.CodeSource) -> [java.security.ProtectionDomain];
    fn usual_permissions(loader: JClassLoader, source: java.security.CodeSource) -> [java.security.PermissionCollection];
    fn correct(domain: java.security.ProtectionDomain, source: java.security.CodeSource, permissions: java.security.PermissionCollection) -> [void];
    fn relocate(module: JObject, location: java.net.URI) -> [void];
    fn define_package(loader: JClassLoader, name: JString, about: JString[], seal: java.net.URL) -> [void];
};

pub(super) const ADMIT: NativeMethod = native_method! {
    error_policy = Throw,
    fn admit(mount: jlong, path: JString, domain: jint[]) -> jbyte[],
};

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
    let name = jni_str!("getProtectionDomain");
    let domain = env.call_method(&loader, name, signature, &[(&source).into()])?;
    Ok(domain.l()?)
}

fn usual_permissions<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    loader: JClassLoader<'local>,
    source: JObject<'local>,
) -> Outcome<JObject<'local>> {
    let signature = jni_sig!((java.security.CodeSource) -> java.security.PermissionCollection);
    let name = jni_str!("getPermissions");
    let permissions = env.call_method(&loader, name, signature, &[(&source).into()])?;
    Ok(permissions.l()?)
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

fn relocate(
    env: &mut Env<'_>,
    _: JClass<'_>,
    module: JObject<'_>,
    location: JObject<'_>,
) -> Outcome<()> {
    // A `ModuleReferenceImpl` has a field of this name too, which only the JDK itself reads.
    let holder = env.find_class(jni_str!("java/lang/module/ModuleReference"))?;
    let id = env.get_field_id(&holder, jni_str!("location"), jni_sig!(java.net.URI))?;
    #[expect(unsafe_code, reason = "only an ID can name a field that another hides")]
    // SAFETY: Java passes a `ModuleReference`, and a `URI`.
    unsafe { env.set_field_unchecked(&module, id, (&location).into()) }?;
    Ok(())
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
