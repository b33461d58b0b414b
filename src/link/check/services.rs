//! The service providers that a JAR lists.

use std::fmt::Display;

use crate::name::is_binary_name;
use crate::text::{decode, redacted};
use crate::{ClassLoader, Result, Root};

/// The names in a file such as those in `META-INF/services`: one a line, with `#` comments.
pub fn parse_name_list(bytes: &[u8], origin: impl Display) -> Result<Vec<String>> {
    // `ServiceLoader` accepts a comment in any encoding, such as a licence in Latin-1.
    let mut uncommented = Vec::new();
    for line in bytes.split(|byte| matches!(byte, b'\r' | b'\n')) {
        uncommented.extend(line.iter().take_while(|&&byte| byte != b'#'));
        uncommented.push(b'\n');
    }
    // The whole file tells best what it is instead.
    let text = decode(&uncommented, &origin).or_else(|_| decode(bytes, &origin))?;
    let names = text.lines().map(str::trim).filter(|name| !name.is_empty());
    Ok(names.map(str::to_owned).collect())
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
            let origin = format!("{}: {}", redacted(root.source.location()), entry.path);
            classes.extend(parse_name_list(list.bytes(), origin)?);
        }
    }
    Ok(classes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_names_must_be_utf_8() {
        let list = b"# \xa9 Caf\xe9\r\n p.A # \xff\r\rp.\xc3\xa9";
        assert_eq!(parse_name_list(list, "list").unwrap(), ["p.A", "p.\u{e9}"]);
        let error = parse_name_list(b"p.Caf\xe9", "list").unwrap_err();
        assert_eq!(error.reason(), "is not UTF-8 text");
    }
}
