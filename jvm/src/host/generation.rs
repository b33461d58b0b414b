//! One loader of a plugin.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use classvault::limits::plugin::DEFAULT_START_TIMEOUT;
use classvault::{ClassPath, Gate, Routes};
use jni::objects::{JObject, JObjectArray};
use jni::refs::{Global, IntoAuto};
use jni::{Env, jni_sig, jni_str};
use parking_lot::Mutex;

use super::context::HostContext;
use super::error::Result;
use super::verification::VerifiedPlugin;
use super::wiring::{Supplier, Wires};
use super::{Cause, Event, PluginInfo, State, Subject, native_libraries, tracking};
use crate::bridge::{Mount, array, of_roots, strings};

/// The package of the Java API, which every plugin gets from the library's own loader.
pub(super) const API_PACKAGE: &str = "dev.classvault";

/// Whoever uses a generation holds it: the host while it serves, each call, and each dependent. It
/// stops when the last lets go, which is what lets calls finish and stops dependents first.
pub(crate) struct Generation {
    /// The number of its mount.
    pub id: i64,
    /// Java's `Generation`.
    pub object: Global<JObject<'static>>,
    pub(super) number: u64,
    pub(super) plugin: Arc<VerifiedPlugin>,
    pub(super) wires: Wires,
    /// Peer 0 is the library, and the others are the suppliers.
    pub(super) routes: Routes<usize>,
    pub(super) suppliers: Vec<Arc<Generation>>,
    pub(super) context: Arc<HostContext>,
    /// What set off its start, and later its end.
    cause: Mutex<Cause>,
}

impl Generation {
    /// Makes its loader, and runs none of its code. `others` has the suppliers that `wires` names.
    pub(super) fn new(
        context: &Arc<HostContext>,
        routes: &Routes<usize>,
        (plugin, number, cause): (Arc<VerifiedPlugin>, u64, Cause),
        wires: Wires,
        others: &[Arc<Self>],
    ) -> Result<Self> {
        let mut suppliers = others.to_vec();
        suppliers.retain(|other| super::wiring::uses(&wires, other.name()));
        let mut routes = routes.clone();
        for (package, supplier) in &wires {
            let is_supplier = |it: &Arc<Self>| *supplier == Supplier::Plugin(it.name().to_owned());
            routes = match suppliers.iter().position(is_supplier) {
                Some(position) => routes.import(package, position + 1),
                None if package == API_PACKAGE => routes,
                None => routes.share(package),
            };
        }
        let routes = routes.import(API_PACKAGE, 0);
        let class_path = ClassPath::new(plugin.roots.clone(), context.java_version);
        let mount = Mount::add(Gate::new(class_path), routes.clone());
        let object = context.java(format_args!("plugin {}", plugin.name), |env| {
            let roots = strings(env, of_roots(&mount).map(Some))?;
            let (name, peers) = (env.new_string(&plugin.name)?, objects_of(env, &suppliers)?);
            let object = env.call_method(
                &context.object,
                jni_str!("newGeneration"),
                jni_sig!((jlong, JString, jlong, JString[], JObject[]) -> dev.classvault.internal.Generation),
                &[
                    context.id.into(),
                    (&name).into(),
                    mount.id.into(),
                    (&roots).into(),
                    (&peers).into(),
                ],
            )?.l()?;
            let loader = env.get_field(&object, jni_str!("loader"), jni_sig!(JClassLoader))?;
            let info = PluginInfo::of(&plugin, number, State::Starting);
            tracking::add(env, context.id, mount.id, info, &loader.l()?)?;
            env.new_global_ref(object)
        });
        let generation = Self {
            id: mount.id,
            object: object.inspect_err(|_| drop(Mount::remove(mount.id)))?,
            number,
            plugin,
            wires,
            routes,
            suppliers,
            context: context.clone(),
            cause: Mutex::new(cause),
        };
        if let Some(modules) = &generation.plugin.modules {
            modules.define(&generation)?;
        }
        Ok(generation)
    }

    pub(super) fn info(&self, state: State) -> PluginInfo {
        PluginInfo::of(&self.plugin, self.number, state)
    }

    /// Notes that it gets no new calls.
    pub(super) fn drain(&self, cause: Cause) {
        *self.cause.lock() = cause;
        tracking::advance(self.id, State::Draining);
    }

    /// The JVM's Java version if it is a module layer.
    pub(super) fn modular_version(&self) -> Option<u16> {
        self.plugin
            .modules
            .as_ref()
            .map(|_| self.context.java_version)
    }

    pub(super) fn name(&self) -> &str {
        &self.plugin.name
    }

    /// Calls Java, and blames this plugin for what is thrown.
    pub(super) fn java<T>(
        &self,
        work: impl FnOnce(&mut Env<'_>) -> jni::errors::Result<T>,
    ) -> Result<T> {
        let origin = format_args!("plugin {}", self.name());
        self.context.java(origin, work)
    }

    /// Makes the providers that somebody is likely to ask for, so that one that throws is found
    /// now, and runs its `Lifecycle`s. The services of its libraries wait until they are asked for.
    pub(super) fn start(&self, requested: &BTreeSet<String>) -> Result<()> {
        self.java(|env| {
            if let Some(pf4j) = &self.plugin.pf4j {
                pf4j.announce(env, &self.object, &self.plugin)?;
            }
            let requested = strings(env, requested.iter().map(Some))?;
            let listed = strings(env, self.plugin.services.iter().map(Some))?;
            let limit = self.context.options.start_timeout;
            let arguments = [
                (&requested).into(),
                (&listed).into(),
                millis(limit.unwrap_or(DEFAULT_START_TIMEOUT)).into(),
                limit.is_some().into(),
            ];
            let signature = jni_sig!((JString[], JString[], jlong, jboolean) -> ());
            env.call_method(&self.object, jni_str!("start"), signature, &arguments)
                .map(drop)
        })
    }

    /// Its providers of a service, made on first need.
    pub(super) fn extensions<'local>(
        &self,
        env: &mut Env<'local>,
        service: &str,
    ) -> jni::errors::Result<JObjectArray<'local>> {
        let service = env.new_string(service)?;
        let all = env.call_method(
            &self.object,
            jni_str!("extensions"),
            jni_sig!((JString) -> JObject[]),
            &[(&service).into()],
        )?;
        env.cast_local::<JObjectArray>(all.l()?)
    }

    /// As [`extensions`](Self::extensions), for keeping beyond one call.
    pub(super) fn providers(&self, service: &str) -> Result<Vec<Global<JObject<'static>>>> {
        self.java(|env| {
            let all = self.extensions(env, service)?;
            let each = (0..all.len(env)?).map(|position| {
                let provider = all.get_element(env, position)?.auto();
                env.new_global_ref(&provider)
            });
            each.collect()
        })
    }
}

impl Drop for Generation {
    fn drop(&mut self) {
        let stopped = self.java(|env| {
            let weight = self.plugin.size + native_libraries::sweep(env, self.id);
            tracking::retire(env, self.id, weight)?;
            let limit = [millis(self.context.options.stop_timeout).into()];
            env.call_method(
                &self.object,
                jni_str!("stop"),
                jni_sig!((jlong) -> ()),
                &limit,
            )
            .map(drop)
        });
        if let Err(error) = stopped {
            let subject = Subject::of(self.info(State::Stopped), *self.cause.lock());
            self.context.emit(Event::StopFailed(&subject, &error));
        }
    }
}

/// An `Object[]` of their Java halves.
pub(super) fn objects_of<'local>(
    env: &mut Env<'local>,
    generations: &[Arc<Generation>],
) -> jni::errors::Result<JObjectArray<'local>> {
    array(env, jni_str!("java/lang/Object"), generations, |env, it| {
        env.new_local_ref(&it.object)
    })
}

fn millis(limit: Duration) -> i64 {
    limit.as_millis().try_into().unwrap_or(i64::MAX)
}
