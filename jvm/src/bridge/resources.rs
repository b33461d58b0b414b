//! Entries as Java's `Resource` objects.

use classvault::{Entry, Modified, Result};
use jiff::tz::Offset;
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::strings::JNIStr;
use jni::{Env, jni_sig, jni_str};

use super::values::array;
use super::{Mount, urls};

const RESOURCE: &JNIStr = jni_str!("dev/classvault/internal/Resource");

/// An entry of a root.
pub(crate) struct Resource<'a> {
    pub(crate) root: i32,
    pub(crate) entry: Entry,
    /// The name that the loader was asked for, if the entry needs a URL.
    pub(crate) asked_for: Option<&'a str>,
}

impl Resource<'_> {
    pub(super) fn into_java<'local>(
        self,
        env: &mut Env<'local>,
    ) -> jni::errors::Result<JObject<'local>> {
        let class = env.find_class(RESOURCE)?;
        self.instantiate(env, &class)
    }

    fn instantiate<'local>(
        self,
        env: &mut Env<'local>,
        class: &JClass<'_>,
    ) -> jni::errors::Result<JObject<'local>> {
        let Entry {
            path,
            size,
            modified,
        } = self.entry;
        // As in the JDK, the URL of a directory has a final slash only if the name had one.
        let escaped = match self.asked_for {
            Some(name) if path.strip_suffix('/') == Some(name) => {
                env.new_string(urls::escape(name))?
            }
            Some(_) => env.new_string(urls::escape(&path))?,
            None => JString::null(),
        };
        let path = env.new_string(path)?;
        let (time, is_local) = match modified {
            Some(Modified::At(instant)) => (Some(instant), false),
            Some(Modified::Local(time)) => (Offset::UTC.to_timestamp(time).ok(), true),
            None => (None, false),
        };
        let millis = time.map_or(0, |time| time.as_millisecond());
        let object = env.new_object(
            class,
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

pub(crate) fn to_array<'local, 'a>(
    env: &mut Env<'local>,
    resources: impl ExactSizeIterator<Item = Resource<'a>>,
) -> jni::errors::Result<JObjectArray<'local>> {
    let class = env.find_class(RESOURCE)?;
    array(env, RESOURCE, resources, |env, resource| {
        resource.instantiate(env, &class)
    })
}

/// Finds an entry, or the directory of that name. If `versioned`, as the class path would.
pub(super) async fn entry(
    mount: &Mount,
    root: usize,
    path: &str,
    versioned: bool,
) -> Result<Option<Entry>> {
    let class_path = mount.gate.class_path();
    if versioned {
        return class_path.find_in(root, path).await;
    }
    let source = &class_path.roots()[root].source;
    match source.entry(path).await? {
        None if !path.ends_with('/') => source.entry(&format!("{path}/")).await,
        found => Ok(found),
    }
}
