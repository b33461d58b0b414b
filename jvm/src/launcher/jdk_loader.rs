//! Feeding the JDK's own application loader from the gate. The JVM gives that loader what no other
//! gets: agents' JARs, the look-ups of native threads, modules and the classes of an archive.

mod natives;

use std::sync::Arc;

use classvault::{Delegation, Gate};
use classvault_providers::open::{Form, Installation, Placed};
use jni::errors::Result;
use jni::objects::{JBooleanArray, JClass, JObject};
use jni::strings::JNIStr;
use jni::{Env, jni_sig, jni_str};

use super::application::Mounts;
use super::{image_resources, overlay};
use crate::bridge::{Glue, Mount, file_url, of_roots, register, strings};
use natives::{ADMIT, CLASS_PATH, OF_GATED_ROOTS};

/// Puts the application on the class path of `loader`, the JDK's, and its modules behind the gate.
pub(super) fn install<'local>(
    env: &mut Env<'local>,
    glue: &Glue<'local>,
    loader: &JObject<'_>,
    Mounts {
        class_path,
        modules,
        installation,
        trained,
        ..
    }: Mounts,
    java_version: u16,
) -> Result<Arc<Mount>> {
    env.ensure_local_capacity(128 + 16 * modules.len())?;
    let class = glue.class(env, "dev.classvault.internal.GatedRoots")?;
    register(env, &class, OF_GATED_ROOTS)?;
    register(env, &class, &[ADMIT])?;
    let new_roots = |env: &mut Env<'local>, gate: Gate, members: &[Placed], is_module: bool| {
        let mount = Mount::add(gate, Delegation::ParentFirst);
        let urls = members.iter().zip(of_roots(&mount));
        let urls = Vec::from_iter(urls.map(|(member, other)| url_of(member).or(Some(other))));
        let urls = strings(env, urls)?;
        let arguments = [
            loader.into(),
            mount.id.into(),
            (&urls).into(),
            is_module.into(),
        ];
        let signature = jni_sig!((JClassLoader, jlong, JString[], jboolean) -> ());
        Result::Ok((mount, env.new_object(&class, signature, &arguments)?))
    };
    let (mount, roots) = new_roots(env, class_path, &installation.class_path, false)?;
    if java_version > 8 {
        export_to(env, &class, "jdk.internal.loader")?;
        image_resources::spare_searches(env, glue, loader)?;
        skip_platform_loader(env, loader)?;
    }
    let placeholders = trained.as_ref().map_or(1, |it| it.jars.len().max(1) as i32);
    replace_class_path(
        env,
        glue,
        loader,
        &roots,
        &installation,
        placeholders,
        java_version,
    )?;
    if let Some(trained) = &trained {
        trained.adopt_class_path(env, &roots, &installation)?;
    }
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
    let modules = modules.into_iter().zip(&installation.module_path);
    for (position, (gate, member)) in modules.enumerate() {
        export_to(env, &class, "jdk.internal.module")?;
        let (_, module) = new_roots(env, gate, std::slice::from_ref(member), true)?;
        if let Some(trained) = &trained {
            trained.adopt_module(env, &module, position)?;
        }
        read_module_through(env, glue, loader, &module)?;
    }
    if let Some(trained) = &trained {
        trained.sign_classes(env, glue, loader, java_version)?;
    }
    overlay::end_boot();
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

/// For a class in no module, the loader would ask the platform loader, which has only modules and
/// so just asks the boot loader. `getParent` reads another field.
fn skip_platform_loader(env: &mut Env<'_>, loader: &JObject<'_>) -> Result<()> {
    let (field, kind) = (
        jni_str!("parent"),
        jni_sig!(jdk.internal.loader.BuiltinClassLoader),
    );
    let platform = env.get_field(loader, field, &kind)?.l()?;
    let boot = env.get_field(&platform, field, &kind)?.l()?;
    env.set_field(loader, field, &kind, (&boot).into())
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
    // This tells only the JVM. Telling reflection too would set up lambdas, at every start.
    let module = env.find_class(jni_str!("java/lang/Module"))?;
    env.call_static_method(
        &module,
        jni_str!("addExports0"),
        jni_sig!((java.lang.Module, JString, java.lang.Module) -> ()),
        &[(&base).into(), (&package).into(), (&ours).into()],
    )?;
    Ok(())
}

fn replace_class_path<'local>(
    env: &mut Env<'local>,
    glue: &Glue<'local>,
    loader: &JObject<'_>,
    roots: &JObject<'_>,
    installation: &Installation,
    placeholders: i32,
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
    let arguments = [
        (&earlier).into(),
        placeholders.into(),
        roots.into(),
        (&listed).into(),
    ];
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
