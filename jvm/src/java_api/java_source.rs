//! A `dev.classvault.ClassSource` as a Rust one.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use classvault::text::redacted;
use classvault::{
    ClassSource, Content, Error, ErrorKind, MANIFEST_PATH, Manifest, Result, Url, async_trait,
};
use jni::objects::{JByteArray, JObject, JObjectArray, JString};
use jni::refs::Global;
use jni::{Env, JavaVM, jni_sig, jni_str};

use crate::bridge::{Outcome, texts};

pub(super) struct JavaSource {
    vm: JavaVM,
    object: Global<JObject<'static>>,
    location: Url,
    paths: BTreeSet<String>,
    manifest: OnceLock<Option<Arc<Manifest>>>,
}

impl JavaSource {
    /// Asks for its location and paths, once.
    pub fn of(env: &mut Env<'_>, object: &JObject<'_>) -> Outcome<Arc<dyn ClassSource>> {
        let library = env.find_class(jni_str!("dev/classvault/internal/Library"))?;
        let signature = jni_sig!((dev.classvault.ClassSource) -> JString[]);
        let described =
            env.call_static_method(&library, jni_str!("describe"), signature, &[object.into()])?;
        let described = env.cast_local::<JObjectArray<JString>>(described.l()?)?;
        let mut described = texts(env, &described)?.into_iter();
        let location = Url::parse(&described.next().unwrap_or_default()).map_err(|error| {
            let remedy = "give it an absolute URI, such as db:/plugins/greeter.jar";
            Error::new(ErrorKind::Usage, "a ClassSource's location", error, remedy)
        })?;
        Ok(Arc::new(Self {
            vm: env.get_java_vm()?,
            object: env.new_global_ref(object)?,
            location,
            paths: described.collect(),
            manifest: OnceLock::new(),
        }))
    }

    fn call_read(&self, env: &mut Env<'_>, path: &str) -> jni::errors::Result<Option<Vec<u8>>> {
        let (path, signature) = (env.new_string(path)?, jni_sig!((JString) -> jbyte[]));
        let bytes =
            env.call_method(&self.object, jni_str!("read"), signature, &[(&path).into()])?;
        let bytes = env.cast_local::<JByteArray>(bytes.l()?)?;
        (!bytes.is_null())
            .then(|| env.convert_byte_array(&bytes))
            .transpose()
    }
}

#[async_trait]
impl ClassSource for JavaSource {
    fn location(&self) -> &Url {
        &self.location
    }

    /// Only the paths can say that an entry is absent, so that a failure never lets the next
    /// source supply it.
    async fn read(&self, path: &str) -> Result<Option<Content>> {
        if path.ends_with('/') || !self.paths.contains(path) {
            return Ok(None);
        }
        let failed = |kind, cause: &str, remedy| {
            Error::new(kind, path, cause, remedy).within(redacted(&self.location))
        };
        match self
            .vm
            .attach_current_thread_for_scope(|env| self.call_read(env, path))
        {
            Ok(Some(bytes)) => Ok(Some(Content::unsigned(bytes))),
            Ok(None) => Err(failed(
                ErrorKind::Damaged,
                "is listed, but reading it gave null",
                "make its paths agree with its entries",
            )),
            Err(jni::errors::Error::CaughtJavaException { name, msg, .. }) => Err(failed(
                ErrorKind::Io,
                &format!("reading it threw {name}: {msg}"),
                "check the source",
            )),
            Err(error) => Err(failed(
                ErrorKind::Io,
                &error.to_string(),
                "check the JVM's memory",
            )),
        }
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        Some(Box::new(self.paths.iter().map(String::as_str)))
    }

    async fn manifest(&self) -> Result<Option<Arc<Manifest>>> {
        if let Some(known) = self.manifest.get() {
            return Ok(known.clone());
        }
        let file = self.read(MANIFEST_PATH).await?;
        let parsed = file.map(|file| Manifest::parse(file.into_bytes()).map(Arc::new));
        let parsed = parsed
            .transpose()
            .map_err(|it| it.within(redacted(&self.location)))?;
        Ok(self.manifest.get_or_init(|| parsed).clone())
    }
}
