//! Private fields of the JDK that the URL and NIO glue needs, and that JNI reaches without a flag.

use jni::errors::{Error, Result};
use jni::objects::{JList, JMap, JObject};
use jni::{Env, jni_sig, jni_str};

pub(super) fn url_handlers<'local>(env: &mut Env<'local>) -> Result<JMap<'local>> {
    let class = env.find_class(jni_str!("java/net/URL"))?;
    let table =
        env.get_static_field(&class, jni_str!("handlers"), jni_sig!(java.util.Hashtable))?;
    env.cast_local::<JMap>(table.l()?)
}

pub(super) fn set_providers(env: &mut Env<'_>, providers: &JList<'_>) -> Result<()> {
    let class = env.find_class(jni_str!("java/nio/file/spi/FileSystemProvider"))?;
    let is_loading = jni_str!("loadingProviders");
    env.set_static_field(&class, is_loading, jni_sig!(jboolean), false.into())?;
    let field = jni_str!("installedProviders");
    env.set_static_field(&class, field, jni_sig!(java.util.List), providers.into())
}

/// `Class-Path` stays unset, since a class path's roots already include what it names.
pub(super) fn settle(env: &mut Env<'_>, jar: &JObject<'_>, is_multi_release: bool) -> Result<()> {
    let mut set = |field, value: bool| env.set_field(jar, field, jni_sig!(jboolean), value.into());
    set(jni_str!("hasCheckedSpecialAttributes"), true)?;
    match is_multi_release.then(|| set(jni_str!("isMultiRelease"), true)) {
        // JDK 8 has no such field.
        None | Some(Err(Error::FieldNotFound { .. })) => Ok(()),
        Some(outcome) => outcome,
    }
}
