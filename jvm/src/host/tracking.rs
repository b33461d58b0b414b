//! Every generation, from when its loader is made until that is collected.

use classvault::limits::plugin::UNCOLLECTED_BYTES;
use jni::errors::Result;
use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::refs::Weak;
use jni::{Env, JValue, jni_sig, jni_str};
use parking_lot::{Mutex, MutexGuard};

use super::{PluginInfo, State};
use crate::bridge::texts;

/// One list for all hosts, since it outlives them and they share the memory. Oldest first.
static ALL: Mutex<Vec<Tracked>> = Mutex::new(Vec::new());

struct Tracked {
    host: i64,
    /// The number of its mount.
    id: i64,
    info: PluginInfo,
    loader: Weak<JObject<'static>>,
    /// Its native memory once it has stopped, until a garbage collection that we asked for.
    weight: u64,
}

pub(super) fn add(
    env: &mut Env<'_>,
    host: i64,
    id: i64,
    info: PluginInfo,
    loader: &JObject<'_>,
) -> Result<()> {
    let loader = env.new_weak_ref(loader)?;
    uncollected(env).push(Tracked {
        host,
        id,
        info,
        loader,
        weight: 0,
    });
    Ok(())
}

/// Threads report in any order, so a state that has been passed is ignored.
pub(super) fn advance(id: i64, state: State) {
    if let Some(tracked) = ALL.lock().iter_mut().find(|it| it.id == id) {
        tracked.info.state = tracked.info.state.max(state);
    }
}

/// Asks for a garbage collection if those that stopped before it hold much memory.
pub(super) fn retire(env: &mut Env<'_>, id: i64, weight: u64) -> Result<()> {
    let mut all = uncollected(env);
    let is_heavy = all.iter().map(|it| it.weight).sum::<u64>() > UNCOLLECTED_BYTES;
    for tracked in all.iter_mut() {
        if tracked.id == id {
            (tracked.info.state, tracked.weight) = (State::Stopped, weight);
        } else if is_heavy {
            tracked.weight = 0;
        }
    }
    drop(all);
    if is_heavy {
        let system = jni_str!("java/lang/System");
        env.call_static_method(system, jni_str!("gc"), jni_sig!(() -> ()), &[])?;
    }
    Ok(())
}

pub(super) fn of_host(env: &Env<'_>, host: i64) -> Vec<PluginInfo> {
    let all = uncollected(env);
    let of_host = all.iter().filter(|it| it.host == host);
    of_host.map(|it| it.info.clone()).collect()
}

/// `Serving` while any of a plugin's generations is, and otherwise the state of the newest.
pub(super) fn state_of(host: i64, plugin: &str) -> State {
    let all = ALL.lock();
    let own = all
        .iter()
        .filter(|it| it.host == host && it.info.name == plugin);
    let mut states = own.map(|it| it.info.state);
    let serving = states.clone().find(|it| *it == State::Serving);
    serving.or(states.next_back()).unwrap_or(State::Stopped)
}

/// The labels of a host's stopped generations, each with what Java's `Pins` finds to hold it.
/// `library` is Java's `HostContext`.
pub(super) fn retention_causes(
    env: &mut Env<'_>,
    host: i64,
    library: &JClass<'_>,
) -> Result<Vec<(String, Vec<String>)>> {
    let mut stopped = Vec::new();
    for tracked in uncollected(env).iter() {
        if tracked.host == host && tracked.info.state == State::Stopped {
            let loader = tracked.loader.upgrade_global(env)?;
            stopped.extend(loader.map(|loader| (tracked.info.to_string(), loader)));
        }
    }
    let each = stopped.into_iter().map(|(label, loader)| {
        env.with_local_frame(4, |env| {
            let signature = jni_sig!((JClassLoader) -> JString[]);
            let arguments = [JValue::Object(&loader)];
            let found =
                env.call_static_method(library, jni_str!("describePins"), signature, &arguments)?;
            let found = env.cast_local::<JObjectArray<JString>>(found.l()?)?;
            Ok((label, texts(env, &found)?))
        })
    });
    each.collect()
}

fn uncollected(env: &Env<'_>) -> MutexGuard<'static, Vec<Tracked>> {
    let mut all = ALL.lock();
    all.retain(|it| !matches!(it.loader.is_garbage_collected(env), Ok(true)));
    all
}
