//! Paths and URLs as users write them.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use classvault::{Error, ErrorKind, Result, Url};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// Everything but `/` and RFC 3986's unreserved characters, so that a name stays text in a URL.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Reads a URL or a path. Text that starts with a scheme and a colon is a URL, unless a file has
/// that name.
pub fn parse(text: impl AsRef<OsStr>) -> Result<Url> {
    parse_from(Path::new(""), text.as_ref())
}

/// The same, with a relative path starting from `folder`.
pub(crate) fn parse_from(folder: &Path, text: &OsStr) -> Result<Url> {
    let path = folder.join(text);
    // One letter is a Windows drive.
    let is_scheme = |name: &str| {
        name.len() > 1
            && name
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    let url = text
        .to_str()
        .and_then(|text| Some((text, text.split_once(':')?.0)));
    let Some((text, scheme)) = url.filter(|(_, scheme)| is_scheme(scheme) && !path.exists()) else {
        return file_url(&path);
    };
    // The rest of the text may hold credentials.
    let refuse = |cause| {
        Error::new(
            ErrorKind::Usage,
            format_args!("{scheme}:…"),
            cause,
            "give a path or a URL",
        )
    };
    match Url::parse(text) {
        Ok(url) if url.scheme() == "file" && local_path(&url).is_none() => {
            Err(refuse("names a file on another computer".into()))
        }
        parsed => parsed.map_err(|error| refuse(format!("is not a URL: {error}"))),
    }
}

/// The URL of a path. A directory's ends with `/`.
pub fn file_url(path: &Path) -> Result<Url> {
    // Only the file system can tell where `..` leads, and Java too names a JAR by its real path.
    let absolute = path.canonicalize().or_else(|_| std::path::absolute(path));
    let absolute = absolute.map_err(|error| Error::io(path, error))?;
    let url = if absolute.is_dir() {
        Url::from_directory_path(&absolute)
    } else {
        Url::from_file_path(&absolute)
    };
    url.map_err(|()| {
        Error::new(
            ErrorKind::Usage,
            path.display(),
            "cannot be written as a URL",
            "move it to an ordinary folder",
        )
    })
}

/// The path of a `file:` URL.
pub fn local_path(location: &Url) -> Option<PathBuf> {
    (location.scheme() == "file").then(|| location.to_file_path().ok())?
}

/// Opens a vault or JAR. A pipe or device is refused first, since opening one can wait for ever.
pub fn open_file(path: &Path) -> Result<File> {
    let failed = |error| Error::io(path, error);
    if !fs::metadata(path).map_err(failed)?.is_file() {
        let cause = "is not a regular file, so it cannot be read in parts";
        let remedy = "save its content in a file, and give that";
        return Err(Error::new(ErrorKind::Usage, path.display(), cause, remedy));
    }
    File::open(path).map_err(failed)
}

/// Escapes an entry's path for use in a URL.
pub fn escape(path: &str) -> impl std::fmt::Display + '_ {
    utf8_percent_encode(path, ESCAPED)
}

/// The location of an entry in an archive, `…/app.vault!/lib.jar`, without credentials or query.
pub fn inside(archive: &Url, entry: &str) -> Url {
    let mut url = without_secrets(archive);
    url.set_path(&format!("{}!/{}", archive.path(), escape(entry)));
    url
}

/// A location without its credentials, query and fragment.
pub fn without_secrets(location: &Url) -> Url {
    let mut url = location.clone();
    url.set_query(None);
    url.set_fragment(None);
    // These fail only for URLs that cannot have credentials.
    let _ = (url.set_username(""), url.set_password(None));
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn url_characters_in_a_path_stay_text() {
        let path = Path::new("/no/such/a b#c%20?.vault");
        assert_eq!(local_path(&parse(path).unwrap()).unwrap(), path);
    }

    #[test]
    fn an_unusable_url_is_not_echoed() {
        let error = parse("https://me:secret@example.com:port/a")
            .unwrap_err()
            .to_string();
        assert!(error.starts_with("https:…: is not a URL"), "{error}");
    }

    #[test]
    fn an_entry_location_has_no_secrets() {
        let archive = Url::parse("https://me:secret@example.com/a.vault?sig=secret").unwrap();
        assert_eq!(
            inside(&archive, "b #1.jar").as_str(),
            "https://example.com/a.vault!/b%20%231.jar"
        );
    }
}
