//! Locations without their secrets.

use url::{Position, Url};

/// A location as messages show it: a local path, or a URL without credentials or query.
pub fn redacted(location: &Url) -> String {
    match location.to_file_path() {
        Ok(path) if location.scheme() == "file" => path.display().to_string(),
        _ => format!(
            "{}{}",
            &location[..Position::BeforeUsername],
            &location[Position::BeforeHost..Position::AfterPath]
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn redacted_hides_credentials_and_query() {
        let url = Url::parse("https://me:secret@example.com:8443/a.vault?token=secret#x").unwrap();
        assert_eq!(redacted(&url), "https://example.com:8443/a.vault");
    }
}
