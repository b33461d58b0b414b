use super::reader::Reader;
use super::{Access, Attributes, FormatError};

/// The declaration of a field or method (JVMS 4.5, 4.6).
#[derive(Clone, Debug)]
pub struct Member<'a> {
    /// Where it starts in the file.
    pub offset: usize,
    /// Its access flags.
    pub access: Access,
    /// The constant pool index of its name.
    pub name: u16,
    /// The constant pool index of its descriptor.
    pub descriptor: u16,
    /// Its attributes.
    pub attributes: Attributes<'a>,
}

impl<'a> Member<'a> {
    #[inline]
    fn read(reader: &mut Reader<'a>) -> Result<Self, FormatError> {
        Ok(Self {
            offset: reader.offset(),
            access: Access(reader.u16()?),
            name: reader.u16()?,
            descriptor: reader.u16()?,
            attributes: Attributes::read(reader)?,
        })
    }
}

/// The fields or the methods of a class, in the order of the file.
#[derive(Clone, Debug)]
pub struct Members<'a> {
    remaining: u16,
    reader: Reader<'a>,
}

impl<'a> Members<'a> {
    /// Moves `reader` past a count and that many members.
    pub(super) fn read(reader: &mut Reader<'a>) -> Result<Self, FormatError> {
        let table = Self {
            remaining: reader.u16()?,
            reader: *reader,
        };
        for _ in 0..table.remaining {
            Member::read(reader)?;
        }
        Ok(table)
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = Member<'a>;

    fn next(&mut self) -> Option<Member<'a>> {
        self.remaining = self.remaining.checked_sub(1)?;
        Member::read(&mut self.reader).ok()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining.into(), Some(self.remaining.into()))
    }
}

impl ExactSizeIterator for Members<'_> {}
