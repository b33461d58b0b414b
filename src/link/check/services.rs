//! The service providers that a JAR lists.

use std::fmt::Display;

use crate::name::is_binary_name;
use crate::text::{decode, shown};
use crate::{ClassLoader, Result, Root};

/// The names in a file such as those in `META-INF/services`: one a line, with `#` comments.
pub fn parse_name_list(bytes: &[u8], origin: impl Display) -> Result<Vec<String>> {
    let lines = decode(bytes, origin)?.split(['\r', '\n']);
    let names = lines
        .filter_map(|line| line.split('#').next())
        .map(str::trim);
    Ok(names
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
        .collect())
}

/// The root's providers of each service that `loader` knows. Nobody can ask for any other service,
/// and some libraries keep unrelated lists in that directory.
pub(super) async fn providers(root: &Root, loader: &ClassLoader) -> Result<Vec<String>> {
    let mut classes = Vec::new();
    for entry in root.source.entries().await? {
        let service = entry.path.strip_prefix("META-INF/services/");
        // A service that is there but broken counts, so that its providers report it.
        if let Some(service) = service.filter(|name| is_binary_name(name))
            && !matches!(loader.lookup(service).await, Ok(None))
            && let Some(list) = root.source.read(&entry.path).await?
        {
            let origin = format!("{}: {}", shown(root.source.location()), entry.path);
            classes.extend(parse_name_list(list.bytes(), origin)?);
        }
    }
    Ok(classes)
}
