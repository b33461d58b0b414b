//! The program that hosts plugins: its JVM, its classes and its listeners.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;

use classvault::{ClassSource, Content, Url, async_trait};
use jni::objects::{JByteArray, JObject, JString};
use jni::refs::Global;
use jni::{Env, JavaVM, jni_sig, jni_str};

use super::Event;
use super::error::{PluginError, Result};
use crate::bridge::string_of;

pub(super) type Listener = Box<dyn Fn(Event<'_>) + Send + Sync>;

pub(super) struct HostContext {
    /// The host's number, which is never used twice.
    pub id: i64,
    pub vm: JavaVM,
    /// Java's `HostContext`.
    pub object: Global<JObject<'static>>,
    /// The JVM's Java version, such as 17.
    pub java_version: u16,
    pub listeners: Vec<Listener>,
}

impl HostContext {
    /// Calls Java for `origin`. A thread of ours is attached only meanwhile, since the JVM would
    /// wait for it at exit.
    pub fn java<T>(
        &self,
        origin: impl Display,
        work: impl FnOnce(&mut Env<'_>) -> jni::errors::Result<T>,
    ) -> Result<T> {
        let outcome = self.vm.attach_current_thread_for_scope(work);
        outcome.map_err(|failure| PluginError::of_call(origin, failure))
    }

    pub fn emit(&self, event: Event<'_>) {
        self.listeners.iter().for_each(|listener| listener(event));
    }

    pub fn java_home(&self) -> Result<PathBuf> {
        self.java("the host", |env| {
            let signature = jni_sig!(() -> JString);
            let home = env.call_method(&self.object, jni_str!("javaHome"), signature, &[])?;
            let home = env.cast_local::<JString>(home.l()?)?;
            Ok(string_of(env, &home)?.into())
        })
    }

    /// Whether the plugins' parent loader has a resource.
    pub fn has(&self, path: &str) -> Result<bool> {
        self.java("the host", |env| {
            let path = env.new_string(path)?;
            let signature = jni_sig!((JString) -> jboolean);
            env.call_method(&self.object, jni_str!("has"), signature, &[(&path).into()])?
                .z()
        })
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.java(format_args!("the host's {path}"), |env| {
            let path = env.new_string(path)?;
            let signature = jni_sig!((JString) -> jbyte[]);
            let bytes =
                env.call_method(&self.object, jni_str!("read"), signature, &[(&path).into()])?;
            let bytes = env.cast_local::<JByteArray>(bytes.l()?)?;
            (!bytes.is_null())
                .then(|| env.convert_byte_array(&bytes))
                .transpose()
        })
    }
}

/// The class files of the plugins' parent loader.
pub(super) struct HostClasses(pub Url, pub Arc<HostContext>);

#[async_trait]
impl ClassSource for HostClasses {
    fn location(&self) -> &Url {
        &self.0
    }

    async fn read(&self, path: &str) -> classvault::Result<Option<Content>> {
        let bytes = self.1.read(path).map_err(|it| it.error().clone())?;
        Ok(bytes.map(Content::unsigned))
    }
}
