//! Strings and arrays across JNI.

use jni::Env;
use jni::errors::Result;
use jni::objects::{JObject, JObjectArray, JString};
use jni::refs::IntoAuto;
use jni::strings::JNIStr;

use super::{exhaustion, stack};

/// A Java string's text. Null is a `NullPointerException`, as it is for the JDK's own loaders.
///
/// Every native method that opens a source first takes a name or its settings. So this is where all
/// of them give a `StackOverflowError` if the work might not fit.
pub(crate) fn string_of(env: &mut Env<'_>, text: &JString<'_>) -> Result<String> {
    if stack::require_stack().is_err() {
        exhaustion::overflow(env)?;
    }
    if text.is_null() {
        env.throw_new_void(jni::jni_str!("java/lang/NullPointerException"))?;
    }
    text.try_to_string(env)
}

/// An array of the class with this internal name, with an element made from each item.
pub(crate) fn array<'local, T>(
    env: &mut Env<'local>,
    class: &JNIStr,
    items: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
    mut make: impl FnMut(&mut Env<'local>, T) -> Result<JObject<'local>>,
) -> Result<JObjectArray<'local>> {
    let items = items.into_iter();
    // Given a name, the jni crate would ask the thread's context loader first.
    let class = env.find_class(class)?;
    let array = env.new_object_array(items.len() as i32, &class, JObject::null())?;
    for (position, item) in items.enumerate() {
        let element = make(env, item)?;
        array.set_element(env, position, &element)?;
        env.delete_local_ref(element);
    }
    Ok(array)
}

/// A `String[]` with null for each `None`.
pub(crate) fn strings<'local, S: AsRef<str>>(
    env: &mut Env<'local>,
    texts: impl IntoIterator<Item = Option<S>, IntoIter: ExactSizeIterator>,
) -> Result<JObjectArray<'local>> {
    array(
        env,
        jni::jni_str!("java/lang/String"),
        texts,
        |env, text| match text {
            Some(text) => env.new_string(text).map(Into::into),
            None => Ok(JObject::null()),
        },
    )
}

/// The texts of a `String[]`.
pub(crate) fn texts(
    env: &mut Env<'_>,
    array: &JObjectArray<'_, JString<'_>>,
) -> Result<Vec<String>> {
    let each = (0..array.len(env)?).map(|position| {
        let text = array.get_element(env, position)?.auto();
        string_of(env, &text)
    });
    each.collect()
}

/// A `String[]` of texts.
pub(crate) fn string_array<'local>(
    env: &mut Env<'local>,
    texts: &[impl AsRef<str>],
) -> super::Outcome<JObjectArray<'local, JString<'local>>> {
    let array = strings(env, texts.iter().map(Some))?;
    Ok(env.cast_local::<JObjectArray<JString>>(array)?)
}
