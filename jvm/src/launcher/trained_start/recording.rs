//! What HotSpot needs to record a training run.

use std::sync::OnceLock;

use classvault_providers::vault::Training;
use jni::errors::Result;
use jni::objects::{JClass, JObject};
use jni::refs::Global;
use jni::{Env, jni_sig, jni_str, native_method};

use crate::bridge::{Glue, Outcome, Throw, register};

/// The last of the places that `java.lang.Shutdown` has for the JDK's own hooks.
const LAST_HOOK: i32 = 9;

/// Java's `Recording` class. A process has one JVM.
static RECORDING: OnceLock<Global<JClass<'static>>> = OnceLock::new();

pub(super) fn options(java_version: u16, path: &str) -> Vec<String> {
    match java_version {
        Training::FIRST_WITH_AOT.. => vec![
            "-XX:AOTMode=record".into(),
            format!("-XX:AOTConfiguration={path}"),
            // It would warn that one of the JDK's native methods is replaced.
            "-Xlog:jni+resolve=off".into(),
        ],
        _ => vec![format!("-XX:DumpLoadedClassList={path}")],
    }
}

/// Has Java's `Recording` run last, however the application ends. `classes` lists the application's.
pub(super) fn prepare_end<'local>(
    env: &mut Env<'local>,
    glue: &Glue<'local>,
    classes: &JObject<'_>,
    java_version: u16,
) -> Result<()> {
    if java_version < Training::FIRST_WITH_AOT {
        return Ok(());
    }
    let class = glue.class(env, "dev.classvault.internal.Recording")?;
    let signature = jni_sig!((dev.classvault.internal.ArchivedClasses) -> ());
    let hook = env.new_object(&class, signature, &[classes.into()])?;
    let class = env.new_global_ref(class)?;
    RECORDING.get_or_init(|| class);

    let shutdown = env.find_class(jni_str!("java/lang/Shutdown"))?;
    env.call_static_method(
        &shutdown,
        jni_str!("add"),
        jni_sig!((jint, jboolean, java.lang.Runnable) -> ()),
        &[LAST_HOOK.into(), false.into(), (&hook).into()],
    )?;
    // The JDK's own method only tells JFR, which is off in a run that records.
    let method = native_method! { error_policy = Throw, static fn before_halt() };
    register(env, &shutdown, &[method])
}

fn before_halt(env: &mut Env<'_>, _: JClass<'_>) -> Outcome<()> {
    if let Some(class) = RECORDING.get() {
        env.call_static_method(class, jni_str!("beforeHalt"), jni_sig!(() -> ()), &[])?;
    }
    Ok(())
}
