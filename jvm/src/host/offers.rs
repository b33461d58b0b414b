//! What a Rust host gives to its plugins, on its way into Java's `Offers`.

use jni::errors::Result;
use jni::objects::{JClass, JObject};
use jni::refs::Global;
use jni::{Env, JValue, jni_sig, jni_str};

use super::natives::class_beside;

#[derive(Default)]
pub(super) struct Offers {
    pub settings: Vec<(String, Vec<(String, String)>)>,
    pub services: Vec<(String, Global<JObject<'static>>)>,
}

impl Offers {
    /// `library` is any class of the library, and `factory_host` the host's number if it has a factory.
    pub fn to_java<'local>(
        &self,
        env: &mut Env<'local>,
        library: &JClass<'_>,
        factory_host: Option<i64>,
    ) -> Result<JObject<'local>> {
        let class = class_beside(env, library, "internal.Offers")?;
        let offers = env.new_object(&class, jni_sig!(() -> ()), &[])?;
        for (plugin, values) in &self.settings {
            let map =
                env.new_object(jni_str!("java/util/LinkedHashMap"), jni_sig!(() -> ()), &[])?;
            for (key, value) in values {
                env.with_local_frame(4, |env| {
                    let (key, value) = (env.new_string(key)?, env.new_string(value)?);
                    let signature = jni_sig!((JObject, JObject) -> JObject);
                    env.call_method(
                        &map,
                        jni_str!("put"),
                        signature,
                        &[(&key).into(), (&value).into()],
                    )
                    .map(drop)
                })?;
            }
            let (plugin, signature) = (env.new_string(plugin)?, jni_sig!((JString, JMap) -> ()));
            env.call_method(
                &offers,
                jni_str!("putSettings"),
                signature,
                &[(&plugin).into(), (&map).into()],
            )?;
        }
        for (name, instance) in &self.services {
            let (name, signature) = (env.new_string(name)?, jni_sig!((JString, JObject) -> ()));
            env.call_method(
                &offers,
                jni_str!("putService"),
                signature,
                &[(&name).into(), JValue::Object(instance)],
            )?;
        }
        if let Some(host) = factory_host {
            let class = class_beside(env, library, "internal.RustFactory")?;
            let factory = env.new_object(&class, jni_sig!((jlong) -> ()), &[host.into()])?;
            let signature = jni_sig!((dev.classvault.ExtensionFactory) -> ());
            env.call_method(
                &offers,
                jni_str!("setFactory"),
                signature,
                &[(&factory).into()],
            )?;
        }
        Ok(offers)
    }
}
