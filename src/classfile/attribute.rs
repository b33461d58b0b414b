use super::{ConstantPool, FormatError, Reader};

/// An attribute of a class, field, method or method body (JVMS 4.7), not yet interpreted.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    /// The constant pool index of its name.
    pub name: u16,
    /// Its contents.
    pub body: &'a [u8],
    /// Where the contents start in the file.
    pub offset: usize,
}

impl<'a> Attribute<'a> {
    pub(crate) fn reader(&self) -> Reader<'a> {
        Reader::new(self.body, self.offset)
    }

    /// The contents of an attribute that holds one constant pool index and nothing else.
    pub(crate) fn index(&self) -> Result<u16, FormatError> {
        let mut reader = self.reader();
        let index = reader.u16()?;
        reader.finish("an attribute")?;
        Ok(index)
    }

    #[inline]
    fn read(reader: &mut Reader<'a>) -> Result<Self, FormatError> {
        let name = reader.u16()?;
        let length = reader.u32()? as usize;
        let offset = reader.offset();
        Ok(Self {
            name,
            body: reader.bytes(length)?,
            offset,
        })
    }
}

/// A table of attributes whose lengths have been checked.
#[derive(Clone, Debug, Default)]
pub struct Attributes<'a> {
    remaining: u16,
    reader: Reader<'a>,
}

impl<'a> Attributes<'a> {
    /// The attributes that have this name.
    pub(crate) fn named(
        &self,
        pool: &ConstantPool<'_>,
        name: &str,
    ) -> impl Iterator<Item = Attribute<'a>> {
        self.clone()
            .filter(move |attribute| pool.utf8(attribute.name) == Some(name.as_bytes()))
    }

    /// Moves `reader` past a count and that many attributes.
    #[inline]
    pub(crate) fn read(reader: &mut Reader<'a>) -> Result<Self, FormatError> {
        let table = Self {
            remaining: reader.u16()?,
            reader: *reader,
        };
        for _ in 0..table.remaining {
            Attribute::read(reader)?;
        }
        Ok(table)
    }
}

impl<'a> Iterator for Attributes<'a> {
    type Item = Attribute<'a>;

    fn next(&mut self) -> Option<Attribute<'a>> {
        self.remaining = self.remaining.checked_sub(1)?;
        Attribute::read(&mut self.reader).ok()
    }
}
