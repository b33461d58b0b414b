//! A host's MXBean, which is Java's `HostBean`.

use classvault::{Error, ErrorKind};
use jni::{jni_sig, jni_str};

use super::error::Result;
use super::registry::Registry;

/// Registers it until the host is closed.
pub(super) fn register(registry: &Registry, name: &str) -> Result<()> {
    let context = registry.context.clone();
    let bean = context.java("JMX", |env| {
        let (class, name) = (
            context.library_class(env, "HostBean")?,
            env.new_string(name)?,
        );
        let arguments = [context.id.into(), (&name).into()];
        let bean = env.new_object(&class, jni_sig!((jlong, JString) -> ()), &arguments)?;
        env.call_method(&bean, jni_str!("register"), jni_sig!(() -> ()), &[])?;
        env.new_global_ref(bean)
    });
    let bean = bean.map_err(|failure| {
        let (origin, cause) = (format!("the MXBean {name}"), failure.error().reason());
        Error::new(
            ErrorKind::Usage,
            origin,
            cause,
            "give each host a name of its own",
        )
    })?;
    registry.on_close(move || {
        // It fails only if somebody else has unregistered it.
        let _ = context.java("JMX", |env| {
            env.call_method(&bean, jni_str!("unregister"), jni_sig!(() -> ()), &[])
                .map(drop)
        });
    })
}
