//! The big-endian fields that the header and the index are made of.

use bytes::{Buf, BufMut, TryGetError};
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Url};

/// Why some bytes are not a header or an index.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Malformed {
    Invalid(&'static str),
    OverLimit {
        what: &'static str,
        found: usize,
        limit: usize,
    },
}

pub(super) type Parsed<T> = Result<T, Malformed>;

impl From<TryGetError> for Malformed {
    fn from(_: TryGetError) -> Self {
        Self::Invalid("a field runs past the end")
    }
}

impl std::fmt::Display for Malformed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Invalid(why) => f.write_str(why),
            Self::OverLimit { what, found, limit } => {
                write!(f, "has {found} {what}, and the limit is {limit}")
            }
        }
    }
}

impl Malformed {
    /// The error for a reader of the vault at `location`.
    pub(super) fn in_vault(self, location: &Url) -> Error {
        self.explain(redacted(location), "copy or download it again")
    }

    pub(super) fn explain(self, origin: impl std::fmt::Display, remedy: &str) -> Error {
        match self {
            Self::Invalid(why) => Error::new(
                ErrorKind::Damaged,
                origin,
                format_args!("is not a valid vault: {why}"),
                remedy,
            ),
            Self::OverLimit { .. } => Error::new(ErrorKind::OverLimit, origin, self, remedy),
        }
    }
}

pub(super) fn ensure(holds: bool, otherwise: &'static str) -> Parsed<()> {
    if holds {
        Ok(())
    } else {
        Err(Malformed::Invalid(otherwise))
    }
}

pub(super) fn at_most(found: usize, limit: usize, what: &'static str) -> Parsed<usize> {
    if found <= limit {
        Ok(found)
    } else {
        Err(Malformed::OverLimit { what, found, limit })
    }
}

/// Reads a `u32` count and holds it to a limit.
pub(super) fn count(input: &mut &[u8], limit: usize, what: &'static str) -> Parsed<usize> {
    at_most(input.try_get_u32()? as usize, limit, what)
}

pub(super) fn flag(input: &mut &[u8]) -> Parsed<bool> {
    let byte = input.try_get_u8()?;
    ensure(byte <= 1, "a flag is neither 0 nor 1").map(|()| byte == 1)
}

pub(super) fn take<'a>(input: &mut &'a [u8], len: usize) -> Parsed<&'a [u8]> {
    input
        .split_off(..len)
        .ok_or(Malformed::Invalid("a field runs past the end"))
}

pub(super) fn array<const N: usize>(input: &mut &[u8]) -> Parsed<[u8; N]> {
    let mut array = [0; N];
    input.try_copy_to_slice(&mut array)?;
    Ok(array)
}

/// Reads a `u32` length and that many bytes.
pub(super) fn bytes<'a>(input: &mut &'a [u8]) -> Parsed<&'a [u8]> {
    let len = input.try_get_u32()?;
    take(input, len as usize)
}

pub(super) fn text<'a>(input: &mut &'a [u8]) -> Parsed<&'a str> {
    str::from_utf8(bytes(input)?).map_err(|_| Malformed::Invalid("a name is not UTF-8"))
}

/// Writes a count or length. One that does not fit is past every limit, and so is `u32::MAX`.
pub(super) fn put_count(output: &mut Vec<u8>, count: usize) {
    output.put_u32(count.try_into().unwrap_or(u32::MAX));
}

pub(super) fn put_bytes(output: &mut Vec<u8>, bytes: impl AsRef<[u8]>) {
    put_count(output, bytes.as_ref().len());
    output.put_slice(bytes.as_ref());
}
