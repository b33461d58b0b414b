//! Text that crosses to or from people: names on a terminal, URLs in messages, hand-edited files.

use std::fmt::{self, Write};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use url::{Position, Url};
use zeroize::Zeroizing;

use crate::security::FileKind;
use crate::{Error, ErrorKind, Result};

/// Displays untrusted text with control and direction-changing characters escaped.
#[derive(Debug, Clone, Copy)]
pub struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| {
            if steers_a_terminal(c) {
                write!(f, "{}", c.escape_default())
            } else {
                f.write_char(c)
            }
        })
    }
}

/// Displays JSON with the same characters escaped. JSON itself escapes only those below a space.
#[derive(Debug, Clone, Copy)]
pub struct PrintableJson<'a>(pub &'a str);

impl fmt::Display for PrintableJson<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| {
            if c > ' ' && steers_a_terminal(c) {
                write!(f, "\\u{:04x}", u32::from(c))
            } else {
                f.write_char(c)
            }
        })
    }
}

/// Controls, line and paragraph separators, and Unicode's `Bidi_Control` characters.
fn steers_a_terminal(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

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

/// Whether `text` is the pattern, in which a final `*` stands for any ending.
pub(crate) fn matches_pattern(pattern: &str, text: &str) -> bool {
    let start = pattern.strip_suffix('*');
    start.map_or(pattern == text, |start| text.starts_with(start))
}

/// Reads a key, certificate, policy or similar file of at most `limit` bytes. It may be a pipe.
pub fn read_small_file(path: &Path, limit: u64) -> Result<Zeroizing<Vec<u8>>> {
    // Room for any secret from the start, because growing would leave copies behind.
    let mut bytes = Zeroizing::new(Vec::with_capacity(32 << 10));
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::io(path, error))?;
    if bytes.len() as u64 > limit {
        return Err(Error::new(
            ErrorKind::Usage,
            path.display(),
            format_args!("is larger than the {limit} bytes that such a file may have"),
            "check that it is the right file",
        ));
    }
    Ok(bytes)
}

/// The text of a hand-edited file, without the byte order mark that some editors add. A key or
/// certificate is refused, so that it cannot pass for a passphrase or be quoted in a message.
pub fn decode(bytes: &[u8], origin: impl fmt::Display) -> Result<&str> {
    let text = str::from_utf8(bytes).map(|text| text.trim_start_matches('\u{feff}'));
    // UTF-16 without a byte order mark can be valid UTF-8, with a NUL beside each letter.
    let is_plain = |text: &&str| !text.contains('\0') && !text.starts_with("-----BEGIN ");
    text.ok().filter(is_plain).ok_or_else(|| {
        let cause = match FileKind::of(bytes) {
            FileKind::OtherText | FileKind::OtherData => "is not UTF-8 text".to_owned(),
            kind => format!("is {kind}"),
        };
        let remedy = "check that it is the right file, and saved as UTF-8";
        Error::new(ErrorKind::Usage, origin, cause, remedy)
    })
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
