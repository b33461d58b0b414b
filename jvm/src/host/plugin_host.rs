use std::path::PathBuf;
use std::sync::Arc;

use classvault::{ClassSource, Error, Url};
use classvault_providers::location::file_url;
use classvault_providers::open::Opener;
use jni::objects::JObject;
use jni::refs::Global;

use super::change::Intent;
use super::error::{Result, usage};
use super::registry::Registry;
use super::verification::Origin;
use super::{Plugin, PluginHostBuilder, PluginInfo, State, tracking, watch};

/// Loads plugins into a JVM, each in a loader of its own, and replaces them while the program runs.
/// Any thread may use it. Dropping it closes it.
///
/// ```no_run
/// use jni::{jni_sig, jni_str};
/// use classvault_jvm::{PluginHost, start_jvm};
/// use classvault_providers::{jdk::JavaHome, location, open::Opener};
///
/// let mut opener = Opener::default();
/// opener.trust.add_file("signer.crt".as_ref())?;
/// let vm = start_jvm(&JavaHome::find(None)?, &[])?;
/// let host = PluginHost::builder(opener).build(&vm)?;
/// let plugin = host.load(&location::parse("https://example.com/task.vault")?)?;
/// plugin.call("java.lang.Runnable", |env, task| {
///     env.call_method(task, jni_str!("run"), jni_sig!(() -> ()), &[]).map(drop)
/// })?;
/// plugin.reload()?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct PluginHost(pub(super) Arc<Registry>);

impl PluginHost {
    /// Starts a host that admits what `opener` does.
    pub fn builder(opener: Opener) -> PluginHostBuilder {
        PluginHostBuilder::new(opener)
    }

    /// Fetches, verifies and starts the plugin in a vault, JAR or directory.
    pub fn load(&self, location: &Url) -> Result<Plugin> {
        Ok(self.load_all(std::slice::from_ref(location))?.remove(0))
    }

    /// Copies and starts the plugin that a source holds, which must list its entries. It is named
    /// as a JAR is. It passes no trust rule, so the decision to load it is the caller's.
    pub fn load_source(&self, source: Arc<dyn ClassSource>) -> Result<Plugin> {
        let wanted = (Origin::Source(source), Intent::Load);
        Ok(self.plugin(self.0.fetch_and_apply([wanted])?.remove(0)))
    }

    /// Starts a plugin from its author's build folders and libraries, for a test or a debugger. It
    /// passes no trust rule. Its classes come from its own loader even if the host has them too,
    /// unless their package is shared. [`Plugin::reload`] reads them again.
    pub fn load_for_development(&self, name: &str, class_path: &[PathBuf]) -> Result<Plugin> {
        if class_path.is_empty() {
            return Err(usage(
                name,
                "has an empty class path",
                "give its folder of classes",
            )
            .into());
        }
        // A class path leaves out what is missing, and this plugin would then be empty.
        let locations = class_path.iter().map(|path| {
            path.metadata().map_err(|error| Error::io(path, error))?;
            file_url(path)
        });
        let origin = Origin::Development(name.to_owned(), locations.collect::<Result<_, _>>()?);
        Ok(self.plugin(self.0.fetch_and_apply([(origin, Intent::Load)])?.remove(0)))
    }

    /// Loads several plugins or none, starting each after those that it imports from.
    pub fn load_all(&self, locations: &[Url]) -> Result<Vec<Plugin>> {
        let wanted = locations
            .iter()
            .map(|it| (Origin::Location(it.clone()), Intent::Load));
        let names = self.0.fetch_and_apply(wanted)?;
        Ok(names.into_iter().map(|name| self.plugin(name)).collect())
    }

    /// Updates several plugins in one switch or none, for releases that need each other.
    pub fn reload_all(&self, plugins: &[Plugin]) -> Result<()> {
        let wanted = plugins.iter().map(|plugin| {
            let origin = self.0.generation(plugin.name())?.plugin.origin.clone();
            Ok((origin, Intent::Update(plugin.name().to_owned())))
        });
        let wanted = wanted.collect::<Result<Vec<_>>>()?;
        self.0.fetch_and_apply(wanted).map(drop)
    }

    /// Loads what a location holds, and then swaps whenever it changes, until the host is closed.
    /// In a local folder, each vault, JAR and PF4J ZIP is a plugin. What is refused later, or in a
    /// folder, is told to the listeners, and a start that failed is tried again. A plugin whose file
    /// disappears goes on serving.
    /// It waits for a folder's plugins to start, but only 20 seconds for one that hangs.
    pub fn watch(&self, location: &Url) -> Result<()> {
        watch::start(&self.0, location)
    }

    /// The plugins, in the order in which they were first loaded.
    pub fn plugins(&self) -> Result<Vec<Plugin>> {
        let serving = self.0.serving()?;
        Ok(serving.iter().map(|it| self.plugin(it.name())).collect())
    }

    /// The providers of a service, by its binary name, from generations that were all serving at
    /// one instant. They go on working after a swap, and keep their loaders alive.
    pub fn extensions(&self, service: &str) -> Result<Vec<Global<JObject<'static>>>> {
        self.0.note_request(service);
        let mut all = Vec::new();
        for generation in self.0.serving()? {
            all.extend(generation.providers(service)?);
        }
        Ok(all)
    }

    /// The generations that are out of service but not collected, such as `greeter#3`. One that is
    /// still listed after a full collection is held by an extension, a thread or a registry.
    pub fn retained_generations(&self) -> Result<Vec<String>> {
        let stopped = self
            .generations()?
            .into_iter()
            .filter(|it| it.state == State::Stopped);
        Ok(stopped.map(|it| it.to_string()).collect())
    }

    /// Each of the [`retained_generations`](Self::retained_generations), with the threads and
    /// registries that hold it. A reference that the program keeps is not found.
    pub fn retention_causes(&self) -> Result<Vec<(String, Vec<String>)>> {
        let context = &self.0.context;
        context.java("the JVM", |env| {
            let class = env.get_object_class(&context.object)?;
            tracking::retention_causes(env, self.id(), &class)
        })
    }

    /// The generations in every state that have not been collected, oldest first.
    pub fn generations(&self) -> Result<Vec<PluginInfo>> {
        self.0
            .context
            .java("the JVM", |env| Ok(tracking::of_host(env, self.id())))
    }

    /// Ends the watching and unloads every plugin, dependents first. It does not wait for one that
    /// is starting, which is stopped once its `start` returns.
    pub fn close(&self) {
        self.0.close();
    }

    fn id(&self) -> i64 {
        self.0.context.id
    }

    pub(crate) fn plugin(&self, name: impl Into<String>) -> Plugin {
        Plugin {
            registry: self.0.clone(),
            name: name.into(),
        }
    }
}

impl Drop for PluginHost {
    fn drop(&mut self) {
        self.close();
    }
}
