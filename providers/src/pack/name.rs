//! The name that a vault gets by default.

/// A file's name without version or extension, since a vault's must not change between releases.
pub fn without_version(file_name: &str) -> &str {
    let is_archive = |extension: &str| {
        ["jar", "war", "zip"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    };
    let stem = file_name
        .rsplit_once('.')
        .filter(|(_, extension)| is_archive(extension))
        .map_or(file_name, |(stem, _)| stem);
    let starts_version = |at: &usize| {
        let rest = &stem[at + 1..];
        *at > 0
            && rest
                .strip_prefix('v')
                .unwrap_or(rest)
                .starts_with(|c: char| c.is_ascii_digit())
    };
    let cut = stem
        .match_indices(['-', '_', ' '])
        .map(|(at, _)| at)
        .find(starts_version);
    &stem[..cut.unwrap_or(stem.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_of_one_file_get_one_name() {
        for (file, name) in [
            ("h2-2.1.214.jar", "h2"),
            ("my-app-1.0-SNAPSHOT.JAR", "my-app"),
            ("shop_v12.war", "shop"),
            ("org.example.core", "org.example.core"),
            ("2048.jar", "2048"),
        ] {
            assert_eq!(without_version(file), name);
        }
    }
}
