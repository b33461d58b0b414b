//! One loader of a plugin.

use std::collections::BTreeSet;
use std::sync::Arc;

use classvault::{ClassPath, Gate, Routes};
use jni::objects::{JObject, JObjectArray};
use jni::refs::{Global, IntoAuto};
use jni::{Env, jni_sig, jni_str};

use super::context::HostContext;
use super::error::Result;
use super::verification::VerifiedPlugin;
use super::wiring::{Supplier, Wires};
use super::{Event, retired};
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
    context: Arc<HostContext>,
}

impl Generation {
    /// Makes its loader, and runs none of its code. `others` has the suppliers that `wires` names.
    pub(super) fn new(
        context: &Arc<HostContext>,
        routes: &Routes<usize>,
        (plugin, number): (Arc<VerifiedPlugin>, u64),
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
        let mount = Mount::add(Gate::new(class_path), routes.clone(), None);
        let object = context.java(format_args!("plugin {}", plugin.name), |env| {
            let roots = strings(env, of_roots(&mount).map(Some))?;
            let version = plugin.version.as_ref().map(|it| env.new_string(it));
            let version = version.transpose()?.unwrap_or_default();
            let peers = array(env, jni_str!("java/lang/Object"), &suppliers, |env, it| {
                env.new_local_ref(&it.object)
            })?;
            let object = env.call_method(
                &context.object,
                jni_str!("newGeneration"),
                jni_sig!((jlong, JString[], jlong, JString, JObject[]) -> dev.classvault.internal.Generation),
                &[
                    mount.id.into(),
                    (&roots).into(),
                    (number as i64).into(),
                    (&version).into(),
                    (&peers).into(),
                ],
            )?;
            env.new_global_ref(object.l()?)
        });
        Ok(Self {
            id: mount.id,
            object: object.inspect_err(|_| drop(Mount::remove(mount.id)))?,
            number,
            plugin,
            wires,
            routes,
            suppliers,
            context: context.clone(),
        })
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
            for service in requested.iter().chain(&self.plugin.services) {
                env.with_local_frame(4, |env| {
                    if requested.contains(service) || self.is_foreign(env, service)? {
                        self.extensions(env, service)?;
                    }
                    jni::errors::Result::Ok(())
                })?;
            }
            env.call_method(&self.object, jni_str!("start"), jni_sig!(() -> ()), &[])?;
            Ok(())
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

    fn is_foreign(&self, env: &mut Env<'_>, service: &str) -> jni::errors::Result<bool> {
        let service = env.new_string(service)?;
        let (name, signature) = (jni_str!("isForeign"), jni_sig!((JString) -> jboolean));
        env.call_method(&self.object, name, signature, &[(&service).into()])?
            .z()
    }
}

impl Drop for Generation {
    fn drop(&mut self) {
        let stopped = self.java(|env| {
            let signature = jni_sig!(JClassLoader);
            let loader = env.get_field(&self.object, jni_str!("loader"), signature)?;
            let label = format!("{}#{}", self.name(), self.number);
            let host = self.context.id;
            retired::add(env, host, label, &loader.l()?, self.plugin.size)?;
            env.call_method(&self.object, jni_str!("stop"), jni_sig!(() -> ()), &[])?;
            Ok(())
        });
        if let Err(error) = stopped {
            self.context.emit(Event::StopFailed(self.name(), &error));
        }
    }
}
