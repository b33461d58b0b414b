//! The generations that are out of service, until their loaders are collected.

use classvault::limits::plugin::UNCOLLECTED_BYTES;
use jni::errors::Result;
use jni::objects::JObject;
use jni::refs::Weak;
use jni::{Env, jni_sig, jni_str};
use parking_lot::Mutex;

/// One list for all hosts, since it outlives them and they share the memory.
static RETIRED: Mutex<Vec<Retired>> = Mutex::new(Vec::new());

struct Retired {
    host: i64,
    label: String,
    loader: Weak<JObject<'static>>,
    /// Its native memory, or 0 once it has been through a collection that we asked for.
    weight: u64,
}

pub(super) fn add(
    env: &mut Env<'_>,
    host: i64,
    label: String,
    loader: &JObject<'_>,
    weight: u64,
) -> Result<()> {
    let loader = env.new_weak_ref(loader)?;
    let mut all = RETIRED.lock();
    forget_collected(env, &mut all);
    let is_heavy = all.iter().map(|it| it.weight).sum::<u64>() > UNCOLLECTED_BYTES;
    if is_heavy {
        all.iter_mut().for_each(|it| it.weight = 0);
    }
    all.push(Retired {
        host,
        label,
        loader,
        weight,
    });
    drop(all);
    if is_heavy {
        let system = jni_str!("java/lang/System");
        env.call_static_method(system, jni_str!("gc"), jni_sig!(() -> ()), &[])?;
    }
    Ok(())
}

/// The labels of a host's retired generations that have not been collected, oldest first.
pub(crate) fn retained(env: &Env<'_>, host: i64) -> Vec<String> {
    let mut all = RETIRED.lock();
    forget_collected(env, &mut all);
    let of_host = all.iter().filter(|it| it.host == host);
    of_host.map(|it| it.label.clone()).collect()
}

fn forget_collected(env: &Env<'_>, all: &mut Vec<Retired>) {
    all.retain(|it| !matches!(it.loader.is_garbage_collected(env), Ok(true)));
}
