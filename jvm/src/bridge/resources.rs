//! Entries as Java's `Resource` objects.

use classvault::{Entry, Modified, Result};
use jiff::tz::Offset;
use jni::objects::{JObject, JObjectArray};
use jni::strings::JNIStr;
use jni::{Env, jni_sig, jni_str};

use super::values::array;
use super::{Mount, urls};

const RESOURCE: &JNIStr = jni_str!("dev/classvault/internal/Resource");

/// An entry of a root, and the path by which its URL names it.
pub(super) struct Resource<'a> {
    pub(super) root: i32,
    pub(super) entry: Entry,
    pub(super) asked_for: &'a str,
}

impl Resource<'_> {
    pub(super) fn into_java<'local>(
        self,
        env: &mut Env<'local>,
    ) -> jni::errors::Result<JObject<'local>> {
        let Entry {
            path,
            size,
            modified,
        } = self.entry;
        // As in the JDK, the URL of a directory has a final slash only if the name had one.
        let in_url = match path.strip_suffix('/') {
            Some(bare) if bare == self.asked_for => bare,
            _ => &path,
        };
        let escaped = env.new_string(urls::escape(in_url))?;
        let path = env.new_string(path)?;
        let (time, is_local) = match modified {
            Some(Modified::At(instant)) => (Some(instant), false),
            Some(Modified::Local(time)) => (Offset::UTC.to_timestamp(time).ok(), true),
            None => (None, false),
        };
        let millis = time.map_or(0, |time| time.as_millisecond());
        let object = env.new_object(
            RESOURCE,
            jni_sig!((jint, JString, JString, jlong, jlong, jboolean) -> ()),
            &[
                self.root.into(),
                (&path).into(),
                (&escaped).into(),
                (size as i64).into(),
                millis.into(),
                is_local.into(),
            ],
        );
        env.delete_local_ref(path);
        env.delete_local_ref(escaped);
        object
    }
}

pub(super) fn to_array<'local, 'a>(
    env: &mut Env<'local>,
    resources: impl ExactSizeIterator<Item = Resource<'a>>,
) -> jni::errors::Result<JObjectArray<'local>> {
    array(env, RESOURCE, resources, |env, resource| {
        resource.into_java(env)
    })
}

/// Finds what a URL names after its `!/`. Spring appends names to URLs without escaping them.
pub(super) async fn resolve(mount: &Mount, root: usize, text: &str) -> Result<Option<Entry>> {
    let (class_path, unescaped) = (mount.gate.class_path(), urls::unescape(text));
    match class_path.find_in(root, &unescaped).await? {
        None if unescaped != text => class_path.find_in(root, text).await,
        found => Ok(found),
    }
}
