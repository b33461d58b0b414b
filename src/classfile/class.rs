use std::borrow::Cow;

use super::reader::{Reader, Rows};
use super::{Access, Attribute, Attributes, ConstantPool, FormatError, Members, decode};

const MAGIC: u32 = 0xCAFE_BABE;

/// A class file whose structure is sound, borrowed from its bytes.
#[derive(Clone, Debug)]
pub struct ClassFile<'a> {
    minor_version: u16,
    major_version: u16,
    pool: ConstantPool<'a>,
    header_offset: usize,
    access: Access,
    name: &'a [u8],
    super_name: Option<&'a [u8]>,
    interfaces: Rows<'a, 1>,
    fields: Members<'a>,
    methods: Members<'a>,
    attributes: Attributes<'a>,
}

impl<'a> ClassFile<'a> {
    /// Walks the file once, with one allocation, and checks its magic number, the shape of its
    /// constant pool, the names of the class and its supertypes, every length, and that nothing
    /// follows the end. Any version is accepted.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, FormatError> {
        let mut reader = Reader::new(bytes, 0);
        let magic = reader.u32()?;
        if magic != MAGIC {
            let reason = format!("the magic number is {magic:08X} instead of {MAGIC:08X}");
            return Err(FormatError::new(0, reason));
        }
        let minor_version = reader.u16()?;
        let major_version = reader.u16()?;
        let pool = ConstantPool::read(bytes, &mut reader)?;
        let header = reader;
        let class_name = |index, role| {
            pool.class_name(index)
                .ok_or_else(|| header.error(format!("{role} is constant {index}, not a class")))
        };
        let access = Access(reader.u16()?);
        let name = class_name(reader.u16()?, "this_class")?;
        let super_name = match reader.u16()? {
            0 => None,
            index => Some(class_name(index, "super_class")?),
        };
        let interfaces = reader.rows()?;
        for [index] in interfaces.clone() {
            class_name(index, "an interface")?;
        }
        let fields = Members::read(&mut reader)?;
        let methods = Members::read(&mut reader)?;
        let attributes = Attributes::read(&mut reader)?;
        reader.finish("the class file")?;
        Ok(Self {
            minor_version,
            major_version,
            pool,
            header_offset: header.offset(),
            access,
            name,
            super_name,
            interfaces,
            fields,
            methods,
            attributes,
        })
    }

    /// The name of the class in internal form, such as `java/util/Map$Entry`.
    pub fn name(&self) -> Cow<'a, str> {
        decode(self.name)
    }

    /// The name of the superclass in internal form. `java/lang/Object` and modules have none.
    pub fn super_name(&self) -> Option<Cow<'a, str>> {
        self.super_name.map(decode)
    }

    /// The names of the direct superinterfaces in internal form.
    pub fn interfaces(&self) -> impl Iterator<Item = Cow<'a, str>> {
        self.raw_interfaces().map(decode)
    }

    /// Where the flags and the names of the class and its supertypes are in the file.
    pub(crate) fn header_offset(&self) -> usize {
        self.header_offset
    }

    pub(crate) fn raw_name(&self) -> &'a [u8] {
        self.name
    }

    pub(crate) fn raw_super_name(&self) -> Option<&'a [u8]> {
        self.super_name
    }

    pub(crate) fn raw_interfaces(&self) -> impl Iterator<Item = &'a [u8]> {
        self.interfaces
            .clone()
            .filter_map(|[index]| self.pool.class_name(index))
    }

    /// The first attribute of the class with this name.
    pub(crate) fn attribute(&self, name: &str) -> Option<Attribute<'a>> {
        self.attributes.named(&self.pool, name).next()
    }

    /// The major version: the Java release plus 44.
    pub fn major_version(&self) -> u16 {
        self.major_version
    }

    /// The minor version, which is 65535 for a class that uses preview features.
    pub fn minor_version(&self) -> u16 {
        self.minor_version
    }

    /// The access flags of the class.
    pub fn access(&self) -> Access {
        self.access
    }

    /// The constant pool.
    pub fn pool(&self) -> &ConstantPool<'a> {
        &self.pool
    }

    /// The fields that the class declares.
    pub fn fields(&self) -> Members<'a> {
        self.fields.clone()
    }

    /// The methods that the class declares.
    pub fn methods(&self) -> Members<'a> {
        self.methods.clone()
    }

    /// The attributes of the class itself.
    pub fn attributes(&self) -> Attributes<'a> {
        self.attributes.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `class 𝒳 extends B implements B`, with a `long` constant, a field and an attribute.
    const SMALL: &[u8] = b"\xca\xfe\xba\xbe\0\0\x03\xe7\0\x07\
        \x01\0\x06\xed\xa0\xb5\xed\xb2\xb3\x07\0\x01\x01\0\x01B\x07\0\x03\x05\0\0\0\0\0\0\0\x01\
        \0\x21\0\x02\0\x04\0\x01\0\x04\
        \0\x01\0\0\0\x03\0\x03\0\0\
        \0\0\
        \0\x01\0\x03\0\0\0\x02hi";

    #[test]
    fn reads_names_whatever_the_version() {
        let file = ClassFile::parse(SMALL).unwrap();
        assert_eq!(file.major_version(), 999);
        assert_eq!(file.name(), "𝒳");
        assert_eq!(file.super_name().unwrap(), "B");
        assert_eq!(file.interfaces().collect::<Vec<_>>(), ["B"]);
        assert_eq!((file.fields().len(), file.methods().len()), (1, 0));
        assert_eq!(file.attributes().next().unwrap().body, b"hi");
        assert_eq!(file.pool().get(6), None);
    }

    #[test]
    fn refuses_every_truncation_and_any_extra_byte() {
        for length in 0..SMALL.len() {
            let error = ClassFile::parse(&SMALL[..length]).unwrap_err();
            assert_eq!(error.offset(), length);
        }
        let error = ClassFile::parse(&[SMALL, b"\0"].concat()).unwrap_err();
        assert_eq!(error.offset(), SMALL.len());
    }

    #[test]
    fn refuses_a_bad_magic_number() {
        let error = ClassFile::parse(b"PK\x03\x04").unwrap_err();
        assert!(error.to_string().contains("504B0304"), "{error}");
    }
}
