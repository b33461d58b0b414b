//! What the JDK's own loaders can have, so that asking them is spared where they cannot.

use foldhash::HashMap;
use jni::errors::Result;
use jni::objects::JObject;
use jni::refs::Global;
use jni::{Env, jni_sig, jni_str};
use parking_lot::RwLock;

use crate::vm;

/// The packages of the boot layer's modules.
///
/// Outside them, the JDK's application loader tries the boot loader's appended path, then its class
/// path, then the JARs of agents. Our roots take the place of that class path, so they come before
/// the parent and only the boot loader is asked first.
pub(crate) struct JdkPackages {
    module_by_package: Global<JObject<'static>>,
    answers: RwLock<HashMap<Box<str>, bool>>,
}

impl JdkPackages {
    /// None where that cannot be proved, as on JDK 8, whose extension loader has no fixed packages.
    pub(crate) fn of(env: &mut Env<'_>, release: u16) -> Option<Self> {
        if release < 9 || !vm::can_ask_boot_loader() {
            return None;
        }
        let table = env.get_static_field(
            jni_str!("jdk/internal/loader/BuiltinClassLoader"),
            jni_str!("packageToModule"),
            jni_sig!(java.util.Map),
        );
        let table = table.and_then(|table| env.new_global_ref(table.l()?));
        env.exception_clear();
        Some(Self {
            module_by_package: table.ok()?,
            answers: RwLock::default(),
        })
    }

    pub(super) fn contains(&self, env: &mut Env<'_>, package: &str) -> Result<bool> {
        if let Some(answer) = self.answers.read().get(package) {
            return Ok(*answer);
        }
        let key = env.new_string(package)?;
        let answer = env
            .call_method(
                &self.module_by_package,
                jni_str!("containsKey"),
                jni_sig!((JObject) -> jboolean),
                &[(&key).into()],
            )?
            .z()?;
        self.answers.write().insert(package.into(), answer);
        Ok(answer)
    }
}
