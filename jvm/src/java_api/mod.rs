//! The Rust half of `classvault.jar`, whose public classes are in the package `dev.classvault`.

mod config;
mod host_settings;
mod hosts;
mod java_source;
mod loaders;
mod logging;
mod packer;

use jni::Env;
use jni::errors::Result;
use jni::strings::JNIString;

use crate::bridge::{METHODS, name_builder_methods, register};
use crate::host::FOR_LOADERS;

/// Binds the native methods of `classvault.jar`. Call it from the `JNI_OnLoad` of the library that
/// the JAR loads, where classes are found through the JAR's loader.
pub fn bind_jar(env: &mut Env<'_>) -> Result<()> {
    crate::os::pin_this_library();
    name_builder_methods();
    logging::install(env)?;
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
