//! Plugins that were written for PF4J: their descriptor, their index and the layout of their ZIP.

mod constraint;

use std::sync::Arc;

use classvault::link::{LinkageError, parse_name_list};
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Root, Url};
use classvault_providers::jar::Jar;
use classvault_providers::location::{inside, local_path};
use classvault_providers::transport::MemoryFile;
use jni::objects::JObject;
use jni::{Env, jni_sig, jni_str};

use super::descriptor::{Descriptor, PROPERTIES_PATH};
use super::snapshot;
use super::verification::VerifiedPlugin;
use super::wiring::{Name, Requirement};
use crate::bridge::strings;
pub(super) use constraint::Constraint;

const INDEX_PATH: &str = "META-INF/extensions.idx";
/// In the order of the arguments of PF4J's `DefaultPluginDescriptor`.
const ATTRIBUTES: [&str; 7] = [
    "Plugin-Id",
    "Plugin-Description",
    "Plugin-Class",
    "Plugin-Version",
    "Plugin-Requires",
    "Plugin-Provider",
    "Plugin-License",
];

/// What only a PF4J plugin has.
pub(super) struct Pf4j {
    attributes: [Option<String>; 7],
    /// The classes in its index.
    extensions: Vec<String>,
}

impl Pf4j {
    /// None if it has neither an extension nor a plugin class.
    pub async fn read(descriptor: &Descriptor, roots: &[Root]) -> Result<Option<Self>> {
        // In a ZIP, the plugin's own JAR may be any of the libraries.
        let searched = descriptor.get("Plugin-Id").map_or(1, |_| roots.len());
        let mut extensions = Vec::new();
        for root in &roots[..searched] {
            if extensions.is_empty()
                && let Some(index) = root.source.read(INDEX_PATH).await?
            {
                let origin = format!("{}: {INDEX_PATH}", redacted(root.source.location()));
                extensions = parse_name_list(index.bytes(), origin)?;
            }
        }
        let has_code = !extensions.is_empty() || descriptor.get("Plugin-Class").is_some();
        Ok(has_code.then(|| Self {
            attributes: ATTRIBUTES.map(|key| descriptor.get(key).map(String::from)),
            extensions,
        }))
    }

    /// The classes at which its code is entered.
    pub fn entry_points(&self) -> impl Iterator<Item = String> {
        self.extensions.iter().chain(&self.attributes[2]).cloned()
    }

    /// Tells Java's `Generation`.
    pub fn announce(
        &self,
        env: &mut Env<'_>,
        generation: &JObject<'_>,
        plugin: &VerifiedPlugin,
    ) -> jni::errors::Result<()> {
        let path = local_path(plugin.location()).map(|it| it.display().to_string());
        let described = strings(env, [&self.attributes[..], &[path]].concat())?;
        let extensions = strings(env, self.extensions.iter().map(Some))?;
        let has_optional = plugin.packages.requirements.iter().any(|it| it.is_optional);
        let arguments = [
            (&described).into(),
            (&extensions).into(),
            has_optional.into(),
            (!plugin.services.is_empty()).into(),
        ];
        let signature = jni_sig!((JString[], JString[], jboolean, jboolean) -> ());
        env.call_method(generation, jni_str!("adoptPf4j"), signature, &arguments)
            .map(drop)
    }
}

/// The plugins in `Plugin-Dependencies`, as in `a, b?@>=1.0.0`.
pub(super) fn dependencies(descriptor: &Descriptor, location: &Url) -> Result<Vec<Requirement>> {
    const KEY: &str = "Plugin-Dependencies";
    let items = descriptor.get(KEY).unwrap_or_default().split(',');
    let each = items.filter(|item| !item.trim().is_empty()).map(|item| {
        let (id, versions) = item.split_once('@').unwrap_or((item, ""));
        Ok(Requirement {
            name: Name::Plugin(id.trim().trim_end_matches('?').to_owned()),
            versions: constraint(KEY, versions, location)?,
            is_optional: id.trim().ends_with('?'),
        })
    });
    each.collect()
}

/// As in PF4J, `Plugin-Requires` counts only if the host tells its version.
pub(super) fn check_host_version(
    descriptor: &Descriptor,
    host: Option<&str>,
    location: &Url,
) -> Result<()> {
    const KEY: &str = "Plugin-Requires";
    let Some((wanted, host)) = descriptor.get(KEY).zip(host) else {
        return Ok(());
    };
    // Here, unlike elsewhere, PF4J takes a bare version for the lowest.
    let is_bare = semver::Version::parse(wanted).is_ok();
    let wanted = format!("{}{wanted}", if is_bare { ">=" } else { "" });
    if constraint(KEY, &wanted, location)?.admits(Some(host)) {
        return Ok(());
    }
    let cause = format!("requires a host of version {wanted}, and this one is {host}");
    let kind = ErrorKind::Linkage(LinkageError::General);
    Err(Error::new(
        kind,
        redacted(location),
        cause,
        "get a release for this host",
    ))
}

fn constraint(key: &str, text: &str, location: &Url) -> Result<Constraint> {
    Constraint::parse(text).ok_or_else(|| {
        let cause =
            format!("its {key} has {text:?}, which is no range of versions that is read here");
        let remedy = "write it without parentheses, as in >=1.2.0 & <2.0.0 | 3.*";
        Error::new(ErrorKind::Damaged, redacted(location), cause, remedy)
    })
}

/// The class path of a ZIP or folder in PF4J's layout: `classes`, and then the JARs below `lib`.
/// Gives its size too. Every byte has passed the checks of `outer`, whose grant holds for all.
pub(super) async fn class_path(outer: &Root) -> Result<Option<(Vec<Root>, u64)>> {
    let paths = || outer.source.paths().into_iter().flatten();
    let is_library = |path: &&str| path.starts_with("lib/") && path.ends_with(".jar");
    let is_described = |path| [PROPERTIES_PATH, "classes/META-INF/MANIFEST.MF"].contains(&path);
    let is_loose_class = |path: &str| path.ends_with(".class") && !path.starts_with("classes/");
    if paths().any(is_loose_class) || !paths().any(is_described) {
        return Ok(None);
    }
    let mut libraries = Vec::from_iter(paths().filter(is_library).map(String::from));
    if libraries.is_empty() && !paths().any(|path| path.starts_with("classes/")) {
        return Ok(None);
    }
    libraries.sort();
    let (location, mut jars) = (outer.source.location(), Vec::new());
    for path in libraries {
        if let Some(content) = outer.source.read(&path).await? {
            let file = Arc::new(MemoryFile::new(
                inside(location, &path),
                content.into_bytes(),
            ));
            jars.push(Root::new(Jar::open(file).await?.checked().await?));
        }
    }
    let (mut roots, size) = snapshot::copy_roots(location, jars).await?;
    roots.insert(0, snapshot::folder(outer, "classes/").await?);
    for root in &mut roots {
        root.grant = outer.grant.clone();
        root.grant.check_source(&*root.source)?;
    }
    Ok(Some((roots, size)))
}
