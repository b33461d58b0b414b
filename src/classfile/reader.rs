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

    /// A count followed by that many rows of `W` two-byte values.
    pub(crate) fn rows<const W: usize>(&mut self) -> Result<Rows<'a, W>, FormatError> {
        let count = usize::from(self.u16()?);
        Ok(Rows(self.bytes(count * W * 2)?))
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
        FormatError::new(self.end, "the data ends too early")
    }
}

/// A table in which each row is `W` two-byte values, usually constant pool indices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rows<'a, const W: usize>(&'a [u8]);

impl<const W: usize> Iterator for Rows<'_, W> {
    type Item = [u16; W];

    #[inline]
    fn next(&mut self) -> Option<[u16; W]> {
        let (row, rest) = self.0.split_at_checked(W * 2)?;
        self.0 = rest;
        Some(std::array::from_fn(|n| {
            u16::from_be_bytes([row[2 * n], row[2 * n + 1]])
        }))
    }
}
