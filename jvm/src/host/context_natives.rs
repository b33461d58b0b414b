//! The native methods of Java's `HostContext`, which documents them.

use std::sync::Arc;

use jni::objects::{JClass, JObject, JObjectArray, JString};
use jni::sys::jlong;
use jni::{Env, NativeMethod, jni_str, native_method};

use super::context::HostContext;
use super::info::java_constant;
use super::{PluginInfo, closed, fields, tracking};
use crate::bridge::{Outcome, Throw, array, string_of, strings};

pub(super) const METHODS: &[NativeMethod] = static_methods! {
    fn generations(host: jlong) -> [JObject[]];
    fn refusals(host: jlong) -> [JObject[]];
    fn retention_causes(host: jlong) -> [JObject[]];
    fn state(host: jlong, plugin: JString) -> [JString];
    fn create_data_directory(host: jlong, plugin: JString) -> [JString];
    fn create_in_rust(host: jlong, class: JClass, context: JObject) -> [JObject];
    fn release_in_rust(host: jlong, context: JObject) -> [void];
    fn field(owner: JObject, name: JString, descriptor: JString) -> [JObject];
    fn clear_field(owner: JObject, name: JString, descriptor: JString) -> [void];
};

fn generations<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    host: jlong,
) -> Outcome<JObjectArray<'local>> {
    let all = tracking::of_host(env, host);
    table(env, all.iter().map(PluginInfo::fields).collect())
}

fn refusals<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    host: jlong,
) -> Outcome<JObjectArray<'local>> {
    let all = HostContext::find(host).map(|it| it.refusals.lock().clone());
    let rows = all.into_iter().flatten().map(|row| row.map(Some).to_vec());
    table(env, rows.collect())
}

fn retention_causes<'local>(
    env: &mut Env<'local>,
    class: JClass<'local>,
    host: jlong,
) -> Outcome<JObjectArray<'local>> {
    let all = tracking::retention_causes(env, host, &class)?.into_iter();
    let rows = all.map(|(label, causes)| [label].into_iter().chain(causes).map(Some).collect());
    table(env, rows.collect())
}

fn state<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    host: jlong,
    plugin: JString<'local>,
) -> Outcome<JString<'local>> {
    let state = tracking::state_of(host, &string_of(env, &plugin)?);
    Ok(env.new_string(java_constant(state))?)
}

fn create_data_directory<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    host: jlong,
    plugin: JString<'local>,
) -> Outcome<JString<'local>> {
    let folder = context_of(host)?.create_data_directory(&string_of(env, &plugin)?)?;
    Ok(env.new_string(folder.to_string_lossy())?)
}

fn create_in_rust<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    host: jlong,
    class: JClass<'local>,
    context: JObject<'local>,
) -> Outcome<JObject<'local>> {
    let host = context_of(host)?;
    let made = host
        .factory
        .as_ref()
        .map(|it| it.create(env, &class, &context));
    Ok(made.transpose()?.unwrap_or_default())
}

fn release_in_rust(
    env: &mut Env<'_>,
    _: JClass<'_>,
    host: jlong,
    context: JObject<'_>,
) -> Outcome<()> {
    let host = context_of(host)?;
    Ok(host
        .factory
        .as_ref()
        .map_or(Ok(()), |it| it.release(env, &context))?)
}

fn field<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    owner: JObject<'local>,
    name: JString<'local>,
    descriptor: JString<'local>,
) -> Outcome<JObject<'local>> {
    let (name, descriptor) = (string_of(env, &name)?, string_of(env, &descriptor)?);
    Ok(fields::read(env, owner, &name, &descriptor)?)
}

fn clear_field(
    env: &mut Env<'_>,
    _: JClass<'_>,
    owner: JObject<'_>,
    name: JString<'_>,
    descriptor: JString<'_>,
) -> Outcome<()> {
    let (name, descriptor) = (string_of(env, &name)?, string_of(env, &descriptor)?);
    Ok(fields::clear(env, &owner, &name, &descriptor)?)
}

fn context_of(host: i64) -> classvault::Result<Arc<HostContext>> {
    HostContext::find(host).ok_or_else(|| closed().error().clone())
}

/// An `Object[]` with a `String[]` for each row.
fn table<'local>(
    env: &mut Env<'local>,
    rows: Vec<Vec<Option<String>>>,
) -> Outcome<JObjectArray<'local>> {
    let class = jni_str!("java/lang/Object");
    Ok(array(env, class, rows, |env, row| {
        Ok(strings(env, row)?.into())
    })?)
}
