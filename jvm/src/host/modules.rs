//! A plugin as a module layer: its descriptors, and what Java's `ModuleLayers` needs of them.

use std::collections::BTreeSet;

use classvault::classfile::Module;
use classvault::link::LinkageError;
use classvault::name::{binary_name, directory_of, unversioned};
use classvault::text::redacted;
use classvault::{Bytes, ClassPath, Error, ErrorKind, Result, Root};
use jni::objects::JObject;
use jni::{Env, JValue, jni_sig, jni_str};

use super::descriptor::manifest_of;
use super::generation::objects_of;
use super::wiring::{Name, Requirement};
use super::{Generation, PluginError, services};
use crate::bridge::strings;

/// What each of a plugin's roots would be as a module. The first is explicit.
pub(super) struct Modules(Vec<Described>);

struct Described {
    kind: Kind,
    /// Its directories, with dots. Java leaves out those that cannot be packages.
    packages: BTreeSet<String>,
}

enum Kind {
    Explicit(Module, Bytes),
    Automatic {
        declared_name: Option<String>,
        /// Each service followed by its providers, between spaces.
        services: Vec<String>,
    },
}

/// A root's `module-info.class`, as a JVM of this version would choose it.
pub(super) async fn descriptor(root: &Root, java_version: u16) -> Result<Option<(Module, Bytes)>> {
    let class_path = ClassPath::new(vec![root.clone()], java_version);
    let Some(found) = class_path.read("module-info.class").await? else {
        return Ok(None);
    };
    let bytes = found.item.into_bytes();
    let module = Module::parse(&bytes).map_err(|error| {
        let cause = format!("its module-info.class is malformed: {error}");
        Error::new(
            ErrorKind::Damaged,
            redacted(root.source.location()),
            cause,
            "compile it again",
        )
    })?;
    Ok(Some((module, bytes)))
}

impl Modules {
    /// None if the plugin's own JAR is no module. It refuses a `provides` that the policy would
    /// refuse as a service file.
    pub async fn read(roots: &[Root], java_version: u16) -> Result<Option<Self>> {
        let mut all = Vec::new();
        for root in roots {
            let kind = match descriptor(root, java_version).await? {
                Some((module, bytes)) => {
                    root.grant.check_module(&*root.source).await?;
                    Kind::Explicit(module, bytes)
                }
                None if all.is_empty() => return Ok(None),
                None => automatic(root).await?,
            };
            // Only an explicit module has packages that hold nothing but resources.
            let counts = |path: &&str| match kind {
                Kind::Explicit(..) => !path.ends_with('/'),
                Kind::Automatic { .. } => path.ends_with(".class"),
            };
            let paths = root.source.paths().into_iter().flatten().filter(counts);
            let packages = paths.map(|path| binary_name(directory_of(unversioned(path))));
            let packages = packages.collect();
            all.push(Described { kind, packages });
        }
        Ok(Some(Self(all)))
    }

    /// The plugin's own module.
    pub fn own(&self) -> Option<&Module> {
        self.explicit().next()
    }

    /// The modules that it requires and does not have. They may also be the JDK's or the host's,
    /// so it is for the JDK's resolver to miss one.
    pub fn requirements(&self) -> impl Iterator<Item = Requirement> {
        let required: BTreeSet<_> = self.explicit().flat_map(|it| &it.requires).collect();
        let is_foreign = |name: &&String| self.explicit().all(|it| it.name != **name);
        required
            .into_iter()
            .filter(is_foreign)
            .map(|name| Requirement {
                name: Name::Module(name.clone()),
                versions: Default::default(),
                is_optional: true,
            })
    }

    fn explicit(&self) -> impl Iterator<Item = &Module> {
        self.0.iter().filter_map(|it| match &it.kind {
            Kind::Explicit(module, _) => Some(module),
            Kind::Automatic { .. } => None,
        })
    }

    /// Defines the layer in a generation's loader, which must not have loaded any class.
    pub fn define(&self, generation: &Generation) -> Result<(), PluginError> {
        let defined = generation.java(|env| {
            let class = generation
                .context
                .library_class(env, "internal.ModuleLayers")?;
            let suppliers = objects_of(env, &generation.suppliers)?;
            let arguments = [JValue::Object(&generation.object), (&suppliers).into()];
            let layer = env.new_object(&class, jni_sig!((JObject, JObject[]) -> ()), &arguments)?;
            for (position, (module, root)) in
                self.0.iter().zip(&generation.plugin.roots).enumerate()
            {
                env.with_local_frame(8, |env| module.add_to(env, &layer, position as i32, root))?;
            }
            env.call_method(&layer, jni_str!("define"), jni_sig!(() -> ()), &[])
                .map(drop)
        });
        defined.map_err(|failure| {
            let why = failure.error().reason().trim_start_matches("threw ");
            Error::new(
                ErrorKind::Linkage(LinkageError::General),
                format_args!("plugin {}", generation.name()),
                format_args!("cannot be a module layer: {why}"),
                "pack what it requires with it, or load that plugin first",
            )
            .into()
        })
    }
}

impl Described {
    fn add_to(
        &self,
        env: &mut Env<'_>,
        layer: &JObject<'_>,
        position: i32,
        root: &Root,
    ) -> jni::errors::Result<()> {
        let packages = strings(env, self.packages.iter().map(Some))?;
        match &self.kind {
            Kind::Explicit(_, bytes) => {
                let bytes = env.byte_array_from_slice(bytes)?;
                let arguments = [position.into(), (&bytes).into(), (&packages).into()];
                let signature = jni_sig!((jint, jbyte[], JString[]) -> ());
                env.call_method(layer, jni_str!("addExplicit"), signature, &arguments)?;
            }
            Kind::Automatic {
                declared_name,
                services,
            } => {
                let declared = declared_name.as_ref().map(|it| env.new_string(it));
                let declared = declared.transpose()?.unwrap_or_default();
                let file = env.new_string(&root.name)?;
                let services = strings(env, services.iter().map(Some))?;
                let arguments = [
                    position.into(),
                    (&declared).into(),
                    (&file).into(),
                    (&packages).into(),
                    (&services).into(),
                ];
                let signature = jni_sig!((jint, JString, JString, JString[], JString[]) -> ());
                env.call_method(layer, jni_str!("addAutomatic"), signature, &arguments)?;
            }
        }
        Ok(())
    }
}

async fn automatic(root: &Root) -> Result<Kind> {
    let manifest = manifest_of(root).await?;
    let declared = manifest
        .as_ref()
        .and_then(|it| it.main().get("Automatic-Module-Name"));
    let mut all = Vec::new();
    for service in services::listed_in(root) {
        let providers = services::providers(std::slice::from_ref(root), &service, None).await?;
        if !providers.is_empty() {
            all.push(format!("{service} {}", providers.join(" ")));
        }
    }
    Ok(Kind::Automatic {
        declared_name: declared.map(|it| it.trim().to_owned()),
        services: all,
    })
}
