//! What a plugin says about itself, in its manifest and in the files that build tools add.

use std::collections::BTreeMap;
use std::sync::Arc;

use classvault::text::redacted;
use classvault::{MANIFEST_PATH, Manifest, Result, Root};
use classvault_providers::pack::without_version;

/// The attributes that name a JAR, and those that give a version, each in order of preference.
const NAMES: [&str; 3] = ["Plugin-Id", "Bundle-SymbolicName", "Automatic-Module-Name"];
const VERSIONS: [&str; 3] = ["Plugin-Version", "Bundle-Version", "Implementation-Version"];

/// PF4J's other place for the `Plugin-` attributes, which it writes as in `plugin.id`.
pub(super) const PROPERTIES_PATH: &str = "plugin.properties";

pub(super) struct Descriptor {
    manifest: Option<Arc<Manifest>>,
    properties: BTreeMap<String, String>,
}

impl Descriptor {
    /// `outer` is the plugin's file, and `first` its classes. They differ in a ZIP for PF4J.
    pub async fn read(outer: &Root, first: &Root) -> Result<Self> {
        let mut properties = properties(outer, PROPERTIES_PATH).await?;
        // Other programs have a file of that name too.
        if !properties.contains_key("plugin.id") {
            properties.clear();
        }
        Ok(Self {
            manifest: manifest_of(first).await?,
            properties,
        })
    }

    /// An attribute that is not empty.
    pub fn get(&self, key: &str) -> Option<&str> {
        let attribute = self.manifest.as_ref().and_then(|it| it.main().get(key));
        let property = || Some(&**self.properties.get(&key.to_lowercase().replace('-', "."))?);
        attribute
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .or_else(property)
            .filter(|it| !it.is_empty())
    }

    pub fn name(&self) -> Option<&str> {
        let clause = NAMES.into_iter().find_map(|key| self.get(key))?;
        Some(clause.split(';').next()?.trim())
    }

    /// The manifest's version, or else that of the Maven project.
    pub async fn version(&self, first: &Root, name: &str) -> Result<Option<String>> {
        if let Some(version) = VERSIONS.into_iter().find_map(|key| self.get(key)) {
            return Ok(Some(version.to_owned()));
        }
        let paths = first.source.paths().into_iter().flatten();
        let projects = Vec::from_iter(paths.filter_map(|path| {
            let project = path.strip_prefix("META-INF/maven/")?;
            Some((
                project
                    .strip_suffix("/pom.properties")?
                    .rsplit('/')
                    .next()?,
                path,
            ))
        }));
        // A JAR with its libraries inside has their files too.
        let names = [name, without_version(&first.name)];
        let own = projects
            .iter()
            .find(|(artifact, _)| names.contains(artifact));
        let is_by_maven = self
            .get("Created-By")
            .is_some_and(|it| it.contains("Maven"));
        let only = projects
            .first()
            .filter(|_| projects.len() == 1 && is_by_maven);
        match own.or(only) {
            Some((_, path)) => Ok(properties(first, path).await?.remove("version")),
            None => Ok(None),
        }
    }
}

/// A directory's manifest describes no package, but an unpacked plugin still has its headers there.
pub(super) async fn manifest_of(root: &Root) -> Result<Option<Arc<Manifest>>> {
    if let Some(manifest) = root.source.manifest().await? {
        return Ok(Some(manifest));
    }
    let file = root.source.read(MANIFEST_PATH).await?;
    let parsed = file.map(|file| Manifest::parse(file.into_bytes()).map(Arc::new));
    let parsed = parsed.transpose();
    parsed.map_err(|error| error.within(redacted(root.source.location())))
}

async fn properties(root: &Root, path: &str) -> Result<BTreeMap<String, String>> {
    let file = root.source.read(path).await?;
    let bytes = file.as_ref().map(|it| it.bytes().as_ref());
    Ok(parse_properties(&String::from_utf8_lossy(
        bytes.unwrap_or_default(),
    )))
}

/// As much of `java.util.Properties` as names and versions need. `store` writes `=` as `\=`.
fn parse_properties(text: &str) -> BTreeMap<String, String> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let text = text.replace("\\\n", "").replace('\\', "");
    let lines = text.lines().map(str::trim);
    let pairs = lines.filter(|line| !line.starts_with(['#', '!']));
    let pairs = pairs.filter_map(|line| line.split_once(['=', ':']));
    pairs
        .map(|(key, value)| (key.trim().into(), value.trim().into()))
        .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn properties_may_have_comments_escapes_and_continued_lines() {
        let found = super::parse_properties("\u{feff}a = 1\r\n#b=2\r\n\r\nc: x@>\\=1,\\\r\ny");
        let found = Vec::from_iter(found.iter().map(|(key, value)| format!("{key} {value}")));
        assert_eq!(found, ["a 1", "c x@>=1,y"]);
    }
}
