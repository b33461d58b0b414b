//! What `java -cp` and a manifest's `Class-Path` name.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use classvault::limits::jar::MAX_CLASS_PATH_ROOTS;
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Manifest, Result, Url};

use crate::location::file_url;

/// The locations in a class path, with its wildcards expanded. An empty one is the working directory.
pub fn class_path_locations(paths: &OsStr) -> Result<Vec<Url>> {
    let mut elements = Vec::new();
    for element in env::split_paths(paths) {
        let element = Path::new(".").join(element);
        let is_wildcard = element.file_name().is_some_and(|name| name == "*") && !element.exists();
        match element.parent().filter(|_| is_wildcard) {
            Some(folder) => elements.extend(jars_in(folder)),
            None => elements.push(element),
        }
    }
    elements.iter().map(|path| file_url(path)).collect()
}

/// In the file system's own order, which is the one that `java` uses.
fn jars_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let listing = fs::read_dir(folder).into_iter().flatten().flatten();
    listing.map(|file| file.path()).filter(|path| {
        let name = path.as_os_str().as_encoded_bytes();
        name.ends_with(b".jar") || name.ends_with(b".JAR")
    })
}

/// The locations that the manifest of the JAR at `base` names. As in the JDK, a local JAR can
/// name only local files, and a remote one only what lies beside or below it.
pub(super) fn of_manifest(base: &Url, manifest: &Manifest) -> Result<Vec<Url>> {
    let (Some(items), Ok(folder)) = (manifest.main().get("Class-Path"), base.join(".")) else {
        return Ok(Vec::new());
    };
    let items = items.split_ascii_whitespace();
    if items.clone().nth(MAX_CLASS_PATH_ROOTS).is_some() {
        return Err(too_many(base));
    }
    let resolve = |item: &str| {
        let url = base.join(item).ok()?;
        let allowed = match base.scheme() {
            "file" => url.scheme() == "file",
            _ => Url::parse(item).is_err() && url.as_str().starts_with(folder.as_str()),
        };
        allowed.then_some(url)
    };
    Ok(items.filter_map(resolve).collect())
}

pub(super) fn too_many(location: &Url) -> Error {
    Error::new(
        ErrorKind::OverLimit,
        redacted(location),
        format_args!("takes the class path over the limit of {MAX_CLASS_PATH_ROOTS} JARs"),
        "shorten the class path and the Class-Path attributes",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn named(base: &str, items: &str) -> Vec<String> {
        let manifest = Manifest::parse(format!("Class-Path: {items}\n").into()).unwrap();
        let found = of_manifest(&Url::parse(base).unwrap(), &manifest).unwrap();
        found.into_iter().map(String::from).collect()
    }

    #[test]
    fn a_remote_jar_names_only_what_is_below_it() {
        let items = "lib/b.jar ../c.jar /d.jar //example.org/app/e.jar file:/f.jar %2e%2e/g.jar";
        assert_eq!(
            named("https://example.com/app/a.jar?token=1", items),
            ["https://example.com/app/lib/b.jar"]
        );
    }

    #[test]
    fn a_local_jar_names_only_local_files() {
        assert_eq!(
            named("file:///app/a.jar", "../b.jar https://example.com/c.jar"),
            ["file:///b.jar"]
        );
    }
}
