//! The text of the URLs that Java sees.

use std::borrow::Cow;
use std::path::Path;

use percent_encoding::{
    AsciiSet, CONTROLS, percent_decode_str, percent_encode, utf8_percent_encode,
};

use super::Mount;

/// What the JDK's loaders escape in a path (`sun.net.www.ParseUtil.encodePath`).
const IN_PATH: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b';')
    .add(b'<')
    .add(b'=')
    .add(b'>')
    .add(b'?')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

pub(super) fn escape(path: &str) -> Cow<'_, str> {
    utf8_percent_encode(path, IN_PATH).into()
}

/// How Java's `Mount` is told of a root that appears as a file, to which it gives a `file:` URL.
pub(crate) fn file_url(path: &Path, is_folder: bool) -> String {
    format!(
        "memory:{}{}",
        escaped_path(path),
        if is_folder { "/" } else { "" }
    )
}

/// A path as the JDK's loaders write it in a URL, where escapes are in lower case.
pub(crate) fn escaped_path(path: &Path) -> String {
    let pieces = percent_encode(path.as_os_str().as_encoded_bytes(), IN_PATH);
    pieces
        .map(|it| {
            if it.starts_with('%') {
                it.to_lowercase()
            } else {
                it.into()
            }
        })
        .collect()
}

/// A plain local file keeps its own URL. Any other root is a virtual JAR, `cv:/MOUNT-ROOT/NAME.jar`,
/// so that all reading passes through its source and the URL tells no secret of its location. Java
/// puts the number of this copy of classvault before the mount's.
pub(crate) fn of_roots(mount: &Mount) -> impl ExactSizeIterator<Item = String> {
    mount
        .gate
        .class_path()
        .roots()
        .iter()
        .enumerate()
        .map(|(position, root)| {
            if root.plain_file {
                let path: Cow<[u8]> = percent_decode_str(root.source.location().path()).into();
                return format!("file:{}", percent_encode(&path, IN_PATH));
            }
            // Scanners take other characters for separators, patterns or escapes.
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._".contains(c);
            let stem = root
                .name
                .strip_suffix(".jar")
                .unwrap_or(&root.name)
                .replace(|c| !is_plain(c), "_");
            format!("cv:/{}-{position}/{stem}.jar", mount.id)
        })
}
