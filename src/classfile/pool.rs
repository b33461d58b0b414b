use super::FormatError;
use super::reader::Reader;

const UTF8: u8 = 1;
const CLASS: u8 = 7;
const NAME_AND_TYPE: u8 = 12;

/// Which of the three kinds of member reference a constant is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MemberKind {
    /// `CONSTANT_Fieldref`.
    Field,
    /// `CONSTANT_Methodref`.
    Method,
    /// `CONSTANT_InterfaceMethodref`.
    InterfaceMethod,
}

/// An entry of the constant pool (JVMS 4.4). Each `u16` is the index of another entry, unless
/// stated otherwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant<'a> {
    /// Text in modified UTF-8, not validated.
    Utf8(&'a [u8]),
    /// An `int`.
    Integer(i32),
    /// A `float`.
    Float(f32),
    /// A `long`, which takes two indices.
    Long(i64),
    /// A `double`, which takes two indices.
    Double(f64),
    /// A class or array type, by name.
    Class(u16),
    /// A string literal.
    String(u16),
    /// A field or method: its class, and its name and type.
    Member(MemberKind, u16, u16),
    /// A name and a descriptor.
    NameAndType(u16, u16),
    /// A reference kind (JVMS 5.4.3.5) and the member that it applies to.
    MethodHandle(u8, u16),
    /// A method descriptor.
    MethodType(u16),
    /// A computed constant: its position in `BootstrapMethods`, and its name and type.
    Dynamic(u16, u16),
    /// A call site: its position in `BootstrapMethods`, and its name and type.
    InvokeDynamic(u16, u16),
    /// A module, by name.
    Module(u16),
    /// A package, by name.
    Package(u16),
}

/// A symbolic reference to a field or method.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MemberRef<'a> {
    pub kind: MemberKind,
    pub class: u16,
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub descriptor_index: u16,
}

/// The constant pool of a class file. Entries are decoded when asked for.
#[derive(Clone, Debug)]
pub struct ConstantPool<'a> {
    file: &'a [u8],
    /// Where each entry starts in `file`. Zero marks an index that has no entry.
    offsets: Vec<u32>,
}

impl<'a> ConstantPool<'a> {
    pub(super) fn read(file: &'a [u8], reader: &mut Reader<'a>) -> Result<Self, FormatError> {
        let count = usize::from(reader.u16()?);
        // No entry is shorter than three bytes, which keeps a false count from costing memory.
        let mut offsets = Vec::with_capacity(count.min(reader.rest().len() / 3 + 1));
        offsets.push(0);
        while offsets.len() < count {
            let offset = u32::try_from(reader.offset())
                .map_err(|_| reader.error("the constant pool is larger than 4 GiB"))?;
            offsets.push(offset);
            if let Constant::Long(_) | Constant::Double(_) = read_constant(reader)? {
                offsets.push(0);
            }
        }
        if offsets.len() != count {
            return Err(reader.error(format!("the constant pool does not have size {count}")));
        }
        Ok(Self { file, offsets })
    }

    /// One more than the highest index, as `constant_pool_count` gives it.
    pub fn count(&self) -> u16 {
        self.offsets.len() as u16
    }

    /// The entry at `index`. There is none at zero, or right after a `long` or `double`.
    #[inline(always)]
    pub fn get(&self, index: u16) -> Option<Constant<'a>> {
        let offset = self.offset(index)?;
        read_constant(&mut Reader::new(self.file.get(offset..)?, offset)).ok()
    }

    /// The text at `index`, if that entry is `CONSTANT_Utf8`.
    #[inline]
    pub fn utf8(&self, index: u16) -> Option<&'a [u8]> {
        match self.entry(index)? {
            [UTF8, high, low, rest @ ..] => rest.get(..u16::from_be_bytes([*high, *low]).into()),
            _ => None,
        }
    }

    /// The name at `index` in internal form, if that entry is `CONSTANT_Class`.
    #[inline]
    pub fn class_name(&self, index: u16) -> Option<&'a [u8]> {
        match self.entry(index)? {
            [CLASS, high, low, ..] => self.utf8(u16::from_be_bytes([*high, *low])),
            _ => None,
        }
    }

    /// The name, and the index of the descriptor, if that entry is `CONSTANT_NameAndType`.
    #[inline]
    pub(crate) fn name_and_type(&self, index: u16) -> Option<(&'a [u8], u16)> {
        let [NAME_AND_TYPE, a, b, c, d, ..] = *self.entry(index)? else {
            return None;
        };
        Some((
            self.utf8(u16::from_be_bytes([a, b]))?,
            u16::from_be_bytes([c, d]),
        ))
    }

    /// The field or method reference at `index`.
    #[inline(always)]
    pub(crate) fn member(&self, index: u16) -> Option<MemberRef<'a>> {
        let Constant::Member(kind, class, name_and_type) = self.get(index)? else {
            return None;
        };
        let (name, descriptor_index) = self.name_and_type(name_and_type)?;
        let descriptor = self.utf8(descriptor_index)?;
        Some(MemberRef {
            kind,
            class,
            name,
            descriptor,
            descriptor_index,
        })
    }

    /// The rest of the file from the entry at `index` on.
    #[inline]
    fn entry(&self, index: u16) -> Option<&'a [u8]> {
        self.file.get(self.offset(index)?..)
    }

    /// Where the entry at `index` starts in the file.
    #[inline]
    pub(crate) fn offset(&self, index: u16) -> Option<usize> {
        let offset = *self.offsets.get(usize::from(index))?;
        (offset != 0).then_some(offset as usize)
    }
}

#[inline(always)]
fn read_constant<'a>(reader: &mut Reader<'a>) -> Result<Constant<'a>, FormatError> {
    let start = *reader;
    let eight_bytes = |reader: &mut Reader<'_>| -> Result<u64, FormatError> {
        Ok(u64::from(reader.u32()?) << 32 | u64::from(reader.u32()?))
    };
    Ok(match reader.u8()? {
        UTF8 => {
            let length = reader.u16()?;
            Constant::Utf8(reader.bytes(length.into())?)
        }
        3 => Constant::Integer(reader.u32()?.cast_signed()),
        4 => Constant::Float(f32::from_bits(reader.u32()?)),
        5 => Constant::Long(eight_bytes(reader)?.cast_signed()),
        6 => Constant::Double(f64::from_bits(eight_bytes(reader)?)),
        CLASS => Constant::Class(reader.u16()?),
        8 => Constant::String(reader.u16()?),
        9 => Constant::Member(MemberKind::Field, reader.u16()?, reader.u16()?),
        10 => Constant::Member(MemberKind::Method, reader.u16()?, reader.u16()?),
        11 => Constant::Member(MemberKind::InterfaceMethod, reader.u16()?, reader.u16()?),
        NAME_AND_TYPE => Constant::NameAndType(reader.u16()?, reader.u16()?),
        15 => Constant::MethodHandle(reader.u8()?, reader.u16()?),
        16 => Constant::MethodType(reader.u16()?),
        17 => Constant::Dynamic(reader.u16()?, reader.u16()?),
        18 => Constant::InvokeDynamic(reader.u16()?, reader.u16()?),
        19 => Constant::Module(reader.u16()?),
        20 => Constant::Package(reader.u16()?),
        tag => return Err(start.error(format!("unknown constant tag {tag}"))),
    })
}
