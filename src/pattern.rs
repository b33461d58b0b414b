//! The wildcards that users write in policies and options.

/// Whether a package is the pattern, or with a final `.*`, the pattern's package or one below it.
pub(crate) fn covers(pattern: &str, package: &str) -> bool {
    let Some(top) = pattern.strip_suffix(".*") else {
        return pattern == package;
    };
    let below = package.strip_prefix(top);
    below.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether `text` is the pattern, in which a final `*` stands for any ending.
pub(crate) fn matches_pattern(pattern: &str, text: &str) -> bool {
    let start = pattern.strip_suffix('*');
    start.map_or(pattern == text, |start| text.starts_with(start))
}
