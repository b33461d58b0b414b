//! Binary class names (`java.util.Map$Entry`) and the entry paths that hold them.

/// Where a multi-release JAR has a directory for each Java release.
pub const VERSIONS: &str = "META-INF/versions/";

/// Whether `name` can name a class or interface (JVMS 4.2.1). Array types are not loaded by name.
pub fn is_binary_name(name: &str) -> bool {
    name.split('.')
        .all(|part| !part.is_empty() && !part.contains(['/', ';', '[']))
}

/// The package of a binary name; empty for the unnamed package.
pub fn package_of(name: &str) -> &str {
    name.rsplit_once('.').map_or("", |(package, _)| package)
}

/// The path of the entry that holds a class: `p/A.class` for `p.A`.
pub fn class_file_path(name: &str) -> String {
    name.replace('.', "/") + ".class"
}

/// The binary name for a name as class files write it: `p.A` for `p/A`.
pub fn binary_name(internal: &str) -> String {
    internal.replace('/', ".")
}

/// The directory that holds an entry, without a final slash: `a` for both `a/b` and `a/b/`.
pub fn directory_of(path: &str) -> &str {
    let path = path.strip_suffix('/').unwrap_or(path);
    path.rsplit_once('/').map_or("", |(directory, _)| directory)
}

/// A path without the `META-INF/versions/N/` of a multi-release JAR.
pub fn unversioned(path: &str) -> &str {
    let versioned = path
        .strip_prefix(VERSIONS)
        .and_then(|rest| rest.split_once('/'));
    versioned.map_or(path, |(_release, base)| base)
}

/// A directory and those above it, down to but without the root: `a/b`, then `a`.
pub fn ancestors(directory: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(directory), |inner| Some(directory_of(inner)))
        .take_while(|directory| !directory.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn binary_names_have_no_empty_parts_slashes_or_array_syntax() {
        for name in ["A", "p.A$1", "包.类", "p.a b#%+"] {
            assert!(is_binary_name(name), "{name}");
        }
        for name in ["", "p/A", "p..A", ".p.A", "p.", "[[I", "Lp.A;"] {
            assert!(!is_binary_name(name), "{name}");
        }
    }

    #[test]
    fn ancestors_stop_before_the_root() {
        let found: Vec<_> = ancestors(directory_of("a/b/c/")).collect();
        assert_eq!(found, ["a/b", "a"]);
    }
}
