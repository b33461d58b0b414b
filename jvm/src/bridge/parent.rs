//! What the JDK's own loaders can have, so that asking them is spared where they cannot.

use std::sync::OnceLock;

use classvault::name::{binary_name, directory_of};
use classvault_providers::jdk::JavaHome;
use foldhash::{HashMap, HashSet};
use jni::errors::Result;
use jni::objects::{JObject, JObjectArray, JString};
use jni::refs::Global;
use jni::{Env, jni_sig, jni_str};
use parking_lot::RwLock;

use crate::vm;

/// The properties that give the JDK's loaders files from outside its image.
const OTHER_PATHS: [&str; 4] = [
    "jdk.boot.class.path.append",
    "jdk.module.patch.0",
    "jdk.module.path",
    "jdk.module.upgrade.path",
];

/// Far more than an application has, so that names from its users cannot fill the memory.
const MOST_REMEMBERED_PACKAGES: usize = 20_000;

/// The image's files that are not classes. A process has one JVM.
static IMAGE_RESOURCES: OnceLock<HashSet<String>> = OnceLock::new();

/// The JDK's application loader, as the parent of ours.
///
/// Outside the packages of the boot layer's modules, it tries the boot loader's appended path, then
/// its class path, then the JARs of agents. Our roots take the place of that class path, so they
/// come before the parent and only the boot loader is asked first.
pub(crate) struct JdkParent {
    module_by_package: Global<JObject<'static>>,
    answers: RwLock<HashMap<Box<str>, bool>>,
    /// Its `URLClassPath`, to which an agent can add a JAR at any time.
    class_path: Global<JObject<'static>>,
    has_only_the_image: bool,
}

impl JdkParent {
    /// None where nothing can be proved, as on JDK 8, whose extension loader has no fixed packages.
    pub(crate) fn of(env: &mut Env<'_>, loader: &JObject<'_>, java_version: u16) -> Option<Self> {
        if java_version < 9 || !vm::can_ask_boot_loader() {
            return None;
        }
        let parent = Self::read(env, loader);
        env.exception_clear();
        parent.ok()
    }

    /// Lists the image's resources. Until that is done, the parent is asked for every resource.
    pub(crate) fn survey(home: &JavaHome) {
        if let Ok(paths) = pollster::block_on(home.resource_paths()) {
            IMAGE_RESOURCES.get_or_init(|| paths);
        }
    }

    fn read(env: &mut Env<'_>, loader: &JObject<'_>) -> Result<Self> {
        let builtin = jni_str!("jdk/internal/loader/BuiltinClassLoader");
        let table = env.get_static_field(
            builtin,
            jni_str!("packageToModule"),
            jni_sig!(java.util.Map),
        )?;
        let class_path = env.get_field(
            loader,
            jni_str!("ucp"),
            jni_sig!(jdk.internal.loader.URLClassPath),
        )?;
        let mut has_only_the_image = true;
        for key in OTHER_PATHS {
            let key = env.new_string(key)?;
            let value = env.call_static_method(
                jni_str!("jdk/internal/misc/VM"),
                jni_str!("getSavedProperty"),
                jni_sig!((JString) -> JString),
                &[(&key).into()],
            )?;
            let value = env.cast_local::<JString>(value.l()?)?;
            // The boot loader's path is there even when nothing was appended to it.
            has_only_the_image &= value.is_null() || value.try_to_string(env)?.is_empty();
        }
        Ok(Self {
            module_by_package: env.new_global_ref(table.l()?)?,
            answers: RwLock::default(),
            class_path: env.new_global_ref(class_path.l()?)?,
            has_only_the_image,
        })
    }

    /// Whether a package belongs to one of the boot layer's modules.
    pub(super) fn has_package(&self, env: &mut Env<'_>, package: &str) -> Result<bool> {
        if let Some(answer) = self.answers.read().get(package) {
            return Ok(*answer);
        }
        let key = env.new_string(package)?;
        let signature = jni_sig!((JObject) -> jboolean);
        let answer = env
            .call_method(
                &self.module_by_package,
                jni_str!("containsKey"),
                signature,
                &[(&key).into()],
            )?
            .z()?;
        let mut answers = self.answers.write();
        if answers.len() < MOST_REMEMBERED_PACKAGES {
            answers.insert(package.into(), answer);
        }
        Ok(answer)
    }

    /// Whether it can have a resource. Asking it costs a search of every module.
    pub(super) fn may_have_resource(&self, env: &mut Env<'_>, path: &str) -> Result<bool> {
        let resources = IMAGE_RESOURCES.get().filter(|_| self.has_only_the_image);
        Ok(resources.is_none_or(|resources| resources.contains(path))
            || self.has_package(env, &binary_name(directory_of(path)))?
            || self.has_agent_jars(env)?)
    }

    /// Whether its class path has more than the launcher's empty placeholder.
    pub(super) fn has_agent_jars(&self, env: &mut Env<'_>) -> Result<bool> {
        let urls = env.call_method(
            &self.class_path,
            jni_str!("getURLs"),
            jni_sig!(() -> java.net.URL[]),
            &[],
        )?;
        Ok(env.cast_local::<JObjectArray>(urls.l()?)?.len(env)? > 1)
    }
}
