//! `META-INF/services` and `provides`, read from a plugin's own roots and never from its parent's.

use classvault::link::parse_name_list;
use classvault::name::is_binary_name;
use classvault::text::redacted;
use classvault::{Result, Root};

const DIRECTORY: &str = "META-INF/services/";

/// The service through which a plugin is started and stopped.
pub(super) const LIFECYCLE: &str = "dev.classvault.Lifecycle";

/// The services for which a root has a list.
pub(super) fn listed_in(root: &Root) -> Vec<String> {
    let paths = root.source.paths().into_iter().flatten();
    let names = paths.filter_map(|path| path.strip_prefix(DIRECTORY));
    let names = names.filter(|name| is_binary_name(name));
    names.map(String::from).collect()
}

/// The classes that provide a service, each once, in class path order. `modular` is the JVM's Java
/// version if the roots are a module layer.
pub(super) async fn providers(
    roots: &[Root],
    service: &str,
    modular: Option<u16>,
) -> Result<Vec<String>> {
    let path = format!("{DIRECTORY}{service}");
    let (mut classes, mut seen) = (Vec::new(), foldhash::HashSet::default());
    for root in roots {
        if let Some(java_version) = modular
            && let Some((module, _)) = super::modules::descriptor(root, java_version).await?
        {
            let provided = module.provides.into_iter().filter(|(it, _)| it == service);
            let names = provided.flat_map(|(_, names)| names);
            classes.extend(names.filter(|name| seen.insert(name.clone())));
        }
        if let Some(list) = root.source.read(&path).await? {
            let origin = format!("{}: {path}", redacted(root.source.location()));
            let names = parse_name_list(list.bytes(), origin)?.into_iter();
            classes.extend(names.filter(|name| seen.insert(name.clone())));
        }
    }
    Ok(classes)
}
