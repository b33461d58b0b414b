use std::sync::Arc;

use classvault::{ClassSource, Url};
use jni::objects::JObject;
use jni::refs::Global;
use jni::{Env, JValue, jni_sig, jni_str};

use super::change::Intent;
use super::error::{Result, usage};
use super::registry::Registry;
use super::verification::Origin;
use super::{Generation, PluginError, PluginInfo, State, tracking};

/// A plugin of a [`PluginHost`](super::PluginHost). It stands for whichever generation is serving,
/// and keeps none alive. Its methods fail once it is unloaded.
#[derive(Clone)]
pub struct Plugin {
    pub(super) registry: Arc<Registry>,
    pub(super) name: String,
}

impl Plugin {
    /// A vault's name, or the one in a JAR's manifest or file name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The version in the serving generation's manifest, or of its Maven project.
    pub fn version(&self) -> Result<Option<String>> {
        Ok(self.lease(None)?.plugin.version.clone())
    }

    /// The serving generation's version, location, serial, signer and expiry.
    pub fn info(&self) -> Result<PluginInfo> {
        Ok(self.lease(None)?.info(State::Serving))
    }

    /// `Serving` while any generation is, and otherwise the state of the newest. It never fails.
    pub fn state(&self) -> State {
        tracking::state_of(self.registry.context.id, &self.name)
    }

    /// 1 after loading, and one more after each swap.
    pub fn generation(&self) -> Result<u64> {
        Ok(self.lease(None)?.number)
    }

    /// The serving generation's providers of a service, by its binary name.
    pub fn extensions(&self, service: &str) -> Result<Vec<Global<JObject<'static>>>> {
        self.registry.note_request(service);
        self.lease(None)?.providers(service)
    }

    /// Calls its first provider of a service, with its loader as the context class loader. The
    /// generation is not stopped until the call has ended, even if it is replaced meanwhile.
    ///
    /// The thread stays attached to the JVM until it ends, so that its next call is quick.
    pub fn call<T>(
        &self,
        service: &str,
        call: impl FnOnce(&mut Env<'_>, &JObject<'_>) -> jni::errors::Result<T>,
    ) -> Result<T> {
        let vm = &self.registry.context.vm;
        let attached = vm.attach_current_thread(|_| Ok(()));
        attached.map_err(|failure| PluginError::of_call("the JVM", failure))?;
        let generation = self.lease(Some(service))?;
        let _context = ContextLoader::enter(&generation)?;
        generation.java(|env| {
            let provider = generation.extensions(env, service)?.get_element(env, 0)?;
            call(env, &provider)
        })
    }

    /// Replaces it with what its location or source holds now, and rewires the plugins that import from it.
    /// After an error, the old generation still serves.
    pub fn reload(&self) -> Result<()> {
        let origin = self.lease(None)?.plugin.origin.clone();
        self.update(origin)
    }

    /// Replaces it with the release at another location, which is its location from then on.
    pub fn reload_from(&self, location: &Url) -> Result<()> {
        self.update(Origin::Location(location.clone()))
    }

    /// Replaces it with what a source holds, as [`load_source`](super::PluginHost::load_source)
    /// reads it. The rules for updates apply, so a source cannot follow a vault.
    pub fn reload_source(&self, source: Arc<dyn ClassSource>) -> Result<()> {
        self.update(Origin::Source(source))
    }

    fn update(&self, origin: Origin) -> Result<()> {
        let wanted = (origin, Intent::Update(self.name.clone()));
        self.registry.fetch_and_apply([wanted]).map(drop)
    }

    /// Takes it out of the host, unless another plugin imports from it. It stops when its calls
    /// have ended, and is freed when its loader is collected.
    pub fn unload(&self) -> Result<()> {
        self.registry.unload(&self.name)
    }

    /// The serving generation, which must have a provider of `service`.
    pub(crate) fn lease(&self, service: Option<&str>) -> Result<Arc<Generation>> {
        let generation = self.registry.generation(&self.name)?;
        if let Some(service) = service {
            self.registry.note_request(service);
            if generation.java(|env| generation.extensions(env, service)?.len(env))? == 0 {
                let cause = format!("has no provider of {service}");
                return Err(usage(&self.name, &cause, "name one in META-INF/services").into());
            }
        }
        Ok(generation)
    }
}

/// A generation's loader as this thread's context class loader, until this is dropped.
struct ContextLoader<'a> {
    generation: &'a Generation,
    before: Global<JObject<'static>>,
}

impl<'a> ContextLoader<'a> {
    fn enter(generation: &'a Generation) -> Result<Self> {
        let before = generation.java(|env| {
            let signature = jni_sig!(() -> JClassLoader);
            let before = env.call_method(&generation.object, jni_str!("enter"), signature, &[])?;
            env.new_global_ref(before.l()?)
        })?;
        Ok(Self { generation, before })
    }
}

impl Drop for ContextLoader<'_> {
    fn drop(&mut self) {
        // It only sets a field that `enter` could set.
        let _ = self.generation.java(|env| {
            let (object, before) = (&self.generation.object, JValue::Object(&self.before));
            let signature = jni_sig!((JClassLoader) -> ());
            env.call_method(object, jni_str!("leave"), signature, &[before])
                .map(drop)
        });
    }
}
