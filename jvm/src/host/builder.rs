use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use classvault::limits::plugin::DEFAULT_POLL_INTERVAL;
use classvault::{Delegation, Error, ErrorKind, Routes};
use classvault_providers::open::Opener;
use jni::objects::{JClassLoader, JObject};
use jni::refs::Global;
use jni::{Env, JavaVM, jni_sig, jni_str};

use super::context::{HostContext, Listener};
use super::error::Result;
use super::linking::Linker;
use super::registry::Registry;
use super::{Event, PluginError, PluginHost};

/// The parts of a [`PluginHost`].
#[must_use]
pub struct PluginHostBuilder {
    opener: Opener,
    delegation: Delegation,
    shared: Vec<String>,
    parent: Option<Global<JClassLoader<'static>>>,
    poll_interval: Duration,
    ignored: Vec<String>,
    listeners: Vec<Listener>,
}

impl PluginHostBuilder {
    pub(super) fn new(opener: Opener) -> Self {
        Self {
            opener,
            delegation: Delegation::default(),
            shared: Vec::new(),
            parent: None,
            poll_interval: DEFAULT_POLL_INTERVAL,
            ignored: Vec::new(),
            listeners: Vec::new(),
        }
    }

    /// Sets the order of delegation. The default is parent-first.
    pub fn delegation(mut self, delegation: Delegation) -> Self {
        self.delegation = delegation;
        self
    }

    /// Makes a package come from the parent whatever the delegation, as an API must. `a.b.*` stands
    /// for `a.b` and all packages below it.
    pub fn share(mut self, pattern: impl Into<String>) -> Self {
        self.shared.push(pattern.into());
        self
    }

    /// Sets the plugins' parent loader. The default is the system class loader.
    pub fn parent(mut self, loader: Global<JClassLoader<'static>>) -> Self {
        self.parent = Some(loader);
        self
    }

    /// Sets how often watched locations are looked at.
    pub fn poll_interval(mut self, interval: Duration) -> Self {
        self.poll_interval = interval;
        self
    }

    /// Lets updates through in spite of the link problems that
    /// [`Check::ignore`](classvault::link::Check::ignore) would drop for this pattern.
    pub fn ignore_link_problems(mut self, pattern: impl Into<String>) -> Self {
        self.ignored.push(pattern.into());
        self
    }

    /// Adds a listener, which is called on the thread where the event happens.
    pub fn listener(mut self, listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        self.listeners.push(Box::new(listener));
        self
    }

    /// Makes the host in a JVM, from [`start_jvm`](crate::start_jvm) or from anywhere else.
    pub fn build(self, vm: &JavaVM) -> Result<PluginHost> {
        let object = vm.attach_current_thread_for_scope(|env| {
            let class = super::natives::embedded_context(env)?;
            let parent = match &self.parent {
                Some(parent) => env.new_local_ref(parent)?,
                None => JClassLoader::get_system_class_loader(env)?,
            };
            let signature = jni_sig!((JClassLoader) -> ());
            let object = env.new_object(&class, signature, &[(&parent).into()])?;
            env.new_global_ref(object)
        });
        let object = object.map_err(|failure| PluginError::of_call("the JVM", failure))?;
        self.build_around(vm, object)
    }

    /// Makes the host around Java's `HostContext`.
    pub(crate) fn build_around(
        self,
        vm: &JavaVM,
        object: Global<JObject<'static>>,
    ) -> Result<PluginHost> {
        static NEXT_ID: AtomicI64 = AtomicI64::new(1);
        if self.poll_interval.is_zero() {
            let remedy = "give a millisecond or more";
            return Err(Error::new(ErrorKind::Usage, "poll interval", "is zero", remedy).into());
        }
        let version = vm.attach_current_thread_for_scope(|env| java_version(env, &object));
        let context = Arc::new(HostContext {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            vm: vm.clone(),
            java_version: version.map_err(|failure| PluginError::of_call("the JVM", failure))?,
            object,
            listeners: self.listeners,
        });
        let shared = self.shared.into_iter();
        Ok(PluginHost(Arc::new(Registry {
            opener: self.opener,
            routes: shared.fold(self.delegation.into(), Routes::share),
            poll_interval: self.poll_interval,
            linker: Linker::new(context.clone(), self.ignored),
            context,
            state: Default::default(),
            requested: Default::default(),
            changing: Default::default(),
        })))
    }
}

fn java_version(env: &mut Env<'_>, context: &JObject<'_>) -> jni::errors::Result<u16> {
    let class = env.get_object_class(context)?;
    let version =
        env.call_static_method(&class, jni_str!("javaVersion"), jni_sig!(() -> jint), &[])?;
    Ok(version.i()? as u16)
}
