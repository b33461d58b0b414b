//! Files that people write or are handed: keys, certificates, policies and lists.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use zeroize::Zeroizing;

use crate::security::FileKind;
use crate::{Error, ErrorKind, Result};

/// Reads a key, certificate, policy or similar file of at most `limit` bytes. It may be a pipe.
pub fn read_small_file(path: &Path, limit: u64) -> Result<Zeroizing<Vec<u8>>> {
    // Room for any secret from the start, because growing would leave copies behind.
    let mut bytes = Zeroizing::new(Vec::with_capacity(32 << 10));
    File::open(path)
        .and_then(|file| file.take(limit + 1).read_to_end(&mut bytes))
        .map_err(|error| Error::io(path, error))?;
    check_size(&bytes, limit, path.display())?;
    Ok(without_utf16(bytes))
}

/// Turns UTF-16 with a byte order mark, as Windows PowerShell saves text, into UTF-8. Any other
/// bytes stay as they are.
pub fn without_utf16(bytes: Zeroizing<Vec<u8>>) -> Zeroizing<Vec<u8>> {
    let (unit, units): (fn([u8; 2]) -> u16, _) = match bytes.as_chunks() {
        ([[0xff, 0xfe], units @ ..], []) => (u16::from_le_bytes, units),
        ([[0xfe, 0xff], units @ ..], []) => (u16::from_be_bytes, units),
        _ => return bytes,
    };
    let mut text = Zeroizing::new(String::with_capacity(3 * units.len()));
    for character in char::decode_utf16(units.iter().copied().map(unit)) {
        match character {
            Ok(character) => text.push(character),
            Err(_) => return bytes.clone(),
        }
    }
    std::mem::take(&mut *text).into_bytes().into()
}

/// Refuses the content of such a file if it is over the limit.
pub(crate) fn check_size(bytes: &[u8], limit: u64, origin: impl fmt::Display) -> Result<()> {
    if bytes.len() as u64 <= limit {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Usage,
        origin,
        format_args!("is larger than the {limit} bytes that such a file may have"),
        "check that it is the right file",
    ))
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
