use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use classvault::limits::plugin::{DEFAULT_POLL_INTERVAL, DEFAULT_STOP_TIMEOUT};
use classvault::{Delegation, Error, ErrorKind, Routes};
use classvault_providers::open::Opener;
use jni::objects::{JClassLoader, JObject};
use jni::refs::Global;
use jni::{Env, JavaVM, jni_sig, jni_str};

use super::context::{HostContext, Listener, Options};
use super::error::Result;
use super::linking::Linker;
use super::offers::Offers;
use super::registry::Registry;
use super::version::Precedence;
use super::{Event, ExtensionFactory, PluginError, PluginHost, jmx};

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
    options: Options,
    offers: Offers,
    factory: Option<Box<dyn ExtensionFactory>>,
    jmx_name: Option<String>,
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
            options: Options {
                data_directory: None,
                start_timeout: None,
                stop_timeout: DEFAULT_STOP_TIMEOUT,
                module_layers: false,
                link_first_loads: false,
                version: None,
            },
            offers: Offers::default(),
            factory: None,
            jmx_name: None,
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

    /// Gives a plugin the settings of its `PluginContext`, in place of any earlier ones.
    pub fn settings<K: Into<String>, V: Into<String>>(
        mut self,
        plugin: impl Into<String>,
        values: impl IntoIterator<Item = (K, V)>,
    ) -> Self {
        let values = values
            .into_iter()
            .map(|(key, value)| (key.into(), value.into()));
        self.offers.settings.push((plugin.into(), values.collect()));
        self
    }

    /// Offers every plugin a service, under the binary name of its type.
    pub fn service(mut self, name: impl Into<String>, instance: Global<JObject<'static>>) -> Self {
        self.offers.services.push((name.into(), instance));
        self
    }

    /// Sets where each plugin gets its folder for data. The default is `plugin-data` in the state
    /// directory.
    pub fn data_directory(mut self, folder: impl Into<PathBuf>) -> Self {
        self.options.data_directory = Some(folder.into());
        self
    }

    /// Has the host make the plugins' providers itself.
    pub fn extension_factory(mut self, factory: impl ExtensionFactory + 'static) -> Self {
        self.factory = Some(Box::new(factory));
        self
    }

    /// Starts each plugin on a daemon thread of its own, which is interrupted and left behind after
    /// this long. By default it starts on the caller's, which is interrupted after two minutes.
    pub fn start_timeout(mut self, limit: Duration) -> Self {
        self.options.start_timeout = Some(limit);
        self
    }

    /// Sets how long a plugin's `stop` is waited for. The default is 30 seconds.
    pub fn stop_timeout(mut self, limit: Duration) -> Self {
        self.options.stop_timeout = limit;
        self
    }

    /// Sets whether a plugin that has a `module-info` is loaded as a module layer. That needs JDK 9.
    pub fn module_layers(mut self, is_on: bool) -> Self {
        self.options.module_layers = is_on;
        self
    }

    /// Sets whether the links of a first load are checked, as those of every update are.
    pub fn link_first_loads(mut self, is_on: bool) -> Self {
        self.options.link_first_loads = is_on;
        self
    }

    /// Sets the version that a PF4J plugin's `Plugin-Requires` must admit.
    pub fn host_version(mut self, version: impl Into<String>) -> Self {
        self.options.version = Some(version.into());
        self
    }

    /// Registers the MXBean `dev.classvault:type=PluginHost,name=NAME` until the host is closed.
    pub fn jmx(mut self, name: impl Into<String>) -> Self {
        self.jmx_name = Some(name.into());
        self
    }

    /// Makes the host in a JVM, from [`start_jvm`](crate::start_jvm) or from anywhere else.
    pub fn build(self, vm: &JavaVM) -> Result<PluginHost> {
        let id = next_id();
        let object = vm.attach_current_thread_for_scope(|env| {
            let class = super::natives::embedded_context(env)?;
            let parent = match &self.parent {
                Some(parent) => env.new_local_ref(parent)?,
                None => JClassLoader::get_system_class_loader(env)?,
            };
            let offers = self
                .offers
                .to_java(env, &class, self.factory.as_ref().map(|_| id))?;
            let signature = jni_sig!((JClassLoader, dev.classvault.internal.Offers) -> ());
            let object =
                env.new_object(&class, signature, &[(&parent).into(), (&offers).into()])?;
            env.new_global_ref(object)
        });
        let object = object.map_err(|failure| PluginError::of_call("the JVM", failure))?;
        self.build_around(id, vm, object)
    }

    /// Makes the host around Java's `HostContext`. `id` is from [`next_id`].
    pub(crate) fn build_around(
        mut self,
        id: i64,
        vm: &JavaVM,
        object: Global<JObject<'static>>,
    ) -> Result<PluginHost> {
        let version = vm.attach_current_thread_for_scope(|env| java_version(env, &object));
        let java_version = version.map_err(|failure| PluginError::of_call("the JVM", failure))?;
        self.check(java_version)?;
        if let Some(folder) = &mut self.options.data_directory {
            *folder = std::path::absolute(&folder).map_err(|error| Error::io(&folder, error))?;
        }
        let context = HostContext {
            id,
            vm: vm.clone(),
            java_version,
            object,
            listeners: self.listeners,
            options: self.options,
            factory: self.factory,
            remote: self.opener.remote.clone(),
            refusals: Default::default(),
        }
        .register();
        let routes = |order: Delegation| self.shared.iter().fold(order.into(), Routes::share);
        let host = PluginHost(Arc::new(Registry {
            opener: self.opener,
            routes: routes(self.delegation),
            development_routes: routes(match self.delegation {
                Delegation::ParentFirst => Delegation::ChildFirst,
                own_first => own_first,
            }),
            poll_interval: self.poll_interval,
            linker: Linker::new(context.clone(), self.ignored),
            context,
            state: Default::default(),
            requested: Default::default(),
            changing: Default::default(),
        }));
        if let Some(name) = &self.jmx_name {
            jmx::register(&host.0, name)?;
        }
        Ok(host)
    }

    fn check(&self, java_version: u16) -> classvault::Result<()> {
        let refuse = |what, cause, remedy| Err(Error::new(ErrorKind::Usage, what, cause, remedy));
        for (what, time) in [
            ("poll interval", Some(self.poll_interval)),
            ("start timeout", self.options.start_timeout),
            ("stop timeout", Some(self.options.stop_timeout)),
        ] {
            if time.is_some_and(|it| it.is_zero()) {
                return refuse(what, "is zero", "give a millisecond or more");
            }
        }
        if self.options.module_layers && java_version < 9 {
            return refuse("module layers", "do not exist in Java 8", "use a later JDK");
        }
        match self.options.version.as_deref().map(Precedence::of) {
            Some(None) => refuse(
                "host version",
                "begins with no number",
                "write it as in 2.1.0",
            ),
            _ => Ok(()),
        }
    }
}

/// The number of a new host.
pub(crate) fn next_id() -> i64 {
    static NEXT_ID: AtomicI64 = AtomicI64::new(1);
    NEXT_ID.fetch_add(1, Ordering::Relaxed)
}

fn java_version(env: &mut Env<'_>, context: &JObject<'_>) -> jni::errors::Result<u16> {
    let class = env.get_object_class(context)?;
    let version =
        env.call_static_method(&class, jni_str!("javaVersion"), jni_sig!(() -> jint), &[])?;
    Ok(version.i()? as u16)
}
