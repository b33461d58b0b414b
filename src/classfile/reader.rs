use std::borrow::Cow;

use super::FormatError;

/// A bounds-checked cursor over part of a class file that knows its position in the whole.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Reader<'a> {
    rest: &'a [u8],
    end: usize,
}

impl<'a> Reader<'a> {
    /// A cursor over `bytes`, which start at `offset` in the file.
    pub(crate) fn new(bytes: &'a [u8], offset: usize) -> Self {
        Self {
            rest: bytes,
            end: offset + bytes.len(),
        }
    }

    pub(crate) fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    pub(crate) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub(crate) fn error(&self, reason: impl Into<Cow<'static, str>>) -> FormatError {
        FormatError::new(self.offset(), reason)
    }

    #[inline]
    pub(crate) fn bytes(&mut self, length: usize) -> Result<&'a [u8], FormatError> {
        let Some((taken, rest)) = self.rest.split_at_checked(length) else {
            return Err(self.truncated());
        };
        self.rest = rest;
        Ok(taken)
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], FormatError> {
        let Some((taken, rest)) = self.rest.split_first_chunk() else {
            return Err(self.truncated());
        };
        self.rest = rest;
        Ok(*taken)
    }

    #[inline]
    pub(crate) fn u8(&mut self) -> Result<u8, FormatError> {
        self.array().map(u8::from_be_bytes)
    }

    #[inline]
    pub(crate) fn u16(&mut self) -> Result<u16, FormatError> {
        self.array().map(u16::from_be_bytes)
    }

    #[inline]
    pub(crate) fn u32(&mut self) -> Result<u32, FormatError> {
        self.array().map(u32::from_be_bytes)
    }

    /// A count followed by that many two-byte values.
    pub(crate) fn u16_list(&mut self) -> Result<U16List<'a>, FormatError> {
        let count = usize::from(self.u16()?);
        Ok(U16List(self.bytes(count * 2)?))
    }

    /// Fails unless everything has been read. `what` names the structure that should end here.
    pub(crate) fn finish(&self, what: &str) -> Result<(), FormatError> {
        match self.rest.len() {
            0 => Ok(()),
            extra => Err(self.error(format!("{extra} extra bytes at the end of {what}"))),
        }
    }

    #[cold]
    fn truncated(&self) -> FormatError {
        FormatError::new(self.end, "truncated class file")
    }
}

/// Big-endian two-byte values, usually constant pool indices.
#[derive(Clone, Debug, Default)]
pub(crate) struct U16List<'a>(&'a [u8]);

impl Iterator for U16List<'_> {
    type Item = u16;

    fn next(&mut self) -> Option<u16> {
        let (first, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(u16::from_be_bytes(*first))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.0.len() / 2, Some(self.0.len() / 2))
    }
}

impl ExactSizeIterator for U16List<'_> {}
