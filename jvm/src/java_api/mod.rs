//! The Rust half of `classvault.jar`, whose public classes are in the package `dev.classvault`.

mod hosts;
mod loaders;
mod packer;
mod settings;

use jni::errors::Result;
use jni::objects::JClass;
use jni::refs::Global;
use jni::strings::JNIString;
use jni::{Env, NativeMethod};
use parking_lot::Mutex;

use crate::bridge::{Glue, METHODS, register};

/// The classes whose native methods any plugin's loader needs.
const FOR_LOADERS: [(&str, &[NativeMethod]); 2] = [
    ("RoutedLoader", loaders::OF_ROUTED_LOADER),
    ("Generation", loaders::OF_GENERATION),
];

/// Binds the native methods of `classvault.jar`. Call it from the `JNI_OnLoad` of the library that
/// the JAR loads, where classes are found through the JAR's loader.
pub fn bind_jar(env: &mut Env<'_>) -> Result<()> {
    let for_jar = [
        ("Native", METHODS),
        ("Library", hosts::METHODS),
        ("Library", loaders::OF_LIBRARY),
        ("Library", packer::METHODS),
    ];
    for (name, methods) in for_jar.into_iter().chain(FOR_LOADERS) {
        let class = env.find_class(JNIString::new(format!("dev/classvault/internal/{name}")))?;
        register(env, &class, methods)?;
    }
    Ok(())
}

/// Java's `Surroundings`, from the classes that are embedded in this crate for Rust programs.
pub(crate) fn embedded_surroundings<'local>(env: &mut Env<'local>) -> Result<JClass<'local>> {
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
    let class = glue.class(env, "dev.classvault.internal.Surroundings")?;
    *installed = Some(env.new_global_ref(&class)?);
    Ok(class)
}
