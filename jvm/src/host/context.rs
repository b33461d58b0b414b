//! The program that hosts plugins: its JVM, its classes and its listeners.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use classvault::limits::plugin::MAX_REMEMBERED_REFUSALS;
use classvault::{ClassSource, Content, Error, Url, async_trait};
use classvault_providers::remote::Remote;
use jiff::Timestamp;
use jni::objects::{JByteArray, JClass, JObject, JString};
use jni::refs::Global;
use jni::{Env, JavaVM, jni_sig, jni_str};
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::error::{PluginError, Result};
use super::{Event, ExtensionFactory};
use crate::bridge::{message_of, string_of};

pub(super) type Listener = Box<dyn Fn(Event<'_>) + Send + Sync>;

/// For Java, which knows a host by its number.
static BY_ID: Mutex<BTreeMap<i64, Weak<HostContext>>> = Mutex::new(BTreeMap::new());

/// How a host treats its plugins.
pub(super) struct Options {
    pub data_directory: Option<PathBuf>,
    /// With one, a plugin starts on a thread of its own.
    pub start_timeout: Option<Duration>,
    pub stop_timeout: Duration,
    pub module_layers: bool,
    pub link_first_loads: bool,
    /// The host's own version.
    pub version: Option<String>,
}

pub(super) struct HostContext {
    /// The host's number, which is never used twice.
    pub id: i64,
    pub vm: JavaVM,
    /// Java's `HostContext`.
    pub object: Global<JObject<'static>>,
    /// The JVM's Java version, such as 17.
    pub java_version: u16,
    pub listeners: Vec<Listener>,
    pub options: Options,
    pub factory: Option<Box<dyn ExtensionFactory>>,
    /// It knows the state directory.
    pub remote: Remote,
    /// The time, subject, reason and message of the latest, oldest first.
    pub refusals: Mutex<VecDeque<[String; 4]>>,
}

impl HostContext {
    pub fn register(self) -> Arc<Self> {
        let (context, mut all) = (Arc::new(self), BY_ID.lock());
        all.retain(|_, other| other.strong_count() > 0);
        all.insert(context.id, Arc::downgrade(&context));
        context
    }

    /// None once the host is closed and all its generations have stopped.
    pub fn find(id: i64) -> Option<Arc<Self>> {
        BY_ID.lock().get(&id)?.upgrade()
    }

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
        if let Event::Refused(subject, error) = event {
            let (time, reason) = (Timestamp::now().to_string(), error.java_reason().to_owned());
            let mut refusals = self.refusals.lock();
            if refusals.len() == MAX_REMEMBERED_REFUSALS {
                refusals.pop_front();
            }
            refusals.push_back([time, subject.to_string(), reason, message_of(error.error())]);
        }
        self.listeners.iter().for_each(|listener| listener(event));
    }

    pub fn create_data_directory(&self, plugin: &str) -> classvault::Result<PathBuf> {
        let name = folder_name(plugin);
        let Some(parent) = &self.options.data_directory else {
            return self
                .remote
                .create_state_folder(&Path::new("plugin-data").join(name));
        };
        let folder = parent.join(name);
        std::fs::create_dir_all(&folder).map_err(|error| Error::io(&folder, error))?;
        Ok(folder)
    }

    /// A class of this copy of the library, by its name below `dev.classvault`.
    pub fn library_class<'local>(
        &self,
        env: &mut Env<'local>,
        name: &str,
    ) -> jni::errors::Result<JClass<'local>> {
        let class = env.get_object_class(&self.object)?;
        super::natives::class_beside(env, &class, name)
    }

    /// Whether this thread is one that was made to start a plugin.
    pub fn is_thread_starting(&self) -> Result<bool> {
        let ask = |env: &mut Env<'_>| {
            let name = jni_str!("isThreadStartingAPlugin");
            env.call_method(&self.object, name, jni_sig!(() -> jboolean), &[])?
                .z()
        };
        Ok(self.options.start_timeout.is_some() && self.java("the host", ask)?)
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

/// A plugin's name as one part of a path, whatever it holds.
fn folder_name(plugin: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    let name = utf8_percent_encode(plugin, ESCAPED).to_string();
    match &*name {
        "" => "%".into(),
        _ if name.ends_with('.') => name.replace('.', "%2E"),
        _ => name,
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

#[cfg(test)]
mod tests {
    #[test]
    fn no_name_leads_out_of_the_data_directory() {
        let names = ["com.example-a", "..", "../x", "C:\\x", ""].map(super::folder_name);
        assert_eq!(
            names,
            ["com.example-a", "%2E%2E", "..%2Fx", "C%3A%5Cx", "%"]
        );
    }
}
