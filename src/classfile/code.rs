use super::{Attribute, Attributes, ConstantPool, FormatError, Instruction, Member, Rows};

/// The body of a method (JVMS 4.7.3).
#[derive(Clone, Debug)]
pub(crate) struct Code<'a> {
    pub max_stack: u16,
    pub max_locals: u16,
    /// From 1 to 65,535 bytes, so that every position fits in a `u16`.
    pub bytecode: &'a [u8],
    handlers: Rows<'a, 4>,
    pub attributes: Attributes<'a>,
}

/// An entry of the exception table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Handler {
    pub start: u16,
    pub end: u16,
    pub target: u16,
    /// The class that it catches, or zero for any.
    pub catches: u16,
}

impl<'a> Code<'a> {
    pub fn read(attribute: Attribute<'a>) -> Result<Self, FormatError> {
        let mut reader = attribute.reader();
        let (max_stack, max_locals) = (reader.u16()?, reader.u16()?);
        let length = reader.u32()?;
        if !(1..=u32::from(u16::MAX)).contains(&length) {
            return Err(reader.error(format!("a method has {length} bytes of code")));
        }
        let code = Self {
            max_stack,
            max_locals,
            bytecode: reader.bytes(length as usize)?,
            handlers: reader.rows()?,
            attributes: Attributes::read(&mut reader)?,
        };
        reader.finish("a Code attribute")?;
        Ok(code)
    }

    /// The body of a method, if it has a well-formed one.
    pub fn of(method: &Member<'a>, pool: &ConstantPool<'_>) -> Option<Self> {
        Self::read(method.attributes.named(pool, "Code").next()?).ok()
    }

    pub fn handlers(&self) -> impl Iterator<Item = Handler> + use<'a> {
        self.handlers
            .clone()
            .map(|[start, end, target, catches]| Handler {
                start,
                end,
                target,
                catches,
            })
    }

    /// The instructions in order. A malformed one gives its position and ends the sequence.
    #[inline]
    pub fn instructions(&self) -> impl Iterator<Item = Result<Instruction<'a>, u16>> + use<'a> {
        let (bytecode, mut next) = (self.bytecode, 0);
        std::iter::from_fn(move || {
            let pc = next;
            if pc >= bytecode.len() {
                return None;
            }
            let instruction = Instruction::at(bytecode, pc);
            next = instruction.map_or(bytecode.len(), |found| found.end());
            Some(instruction.ok_or(pc as u16))
        })
    }

    /// The starts of source lines as `[position, line]`, in order of position.
    pub fn lines(&self, pool: &ConstantPool<'_>) -> Vec<[u16; 2]> {
        let tables = self.attributes.named(pool, "LineNumberTable");
        let entries = tables.filter_map(|table| table.reader().rows::<2>().ok());
        let mut lines: Vec<_> = entries.flatten().collect();
        lines.sort_by_key(|&[position, _]| position);
        lines
    }
}
