use super::opcode::*;

/// One instruction, complete within its method.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction<'a> {
    pub pc: u16,
    pub opcode: u8,
    pub operands: &'a [u8],
}

impl<'a> Instruction<'a> {
    /// The instruction that starts at `pc`, unless it is unknown or runs past the end.
    #[inline]
    pub fn at(bytecode: &'a [u8], pc: usize) -> Option<Self> {
        let (&opcode, rest) = bytecode.get(pc..)?.split_first()?;
        let length = match OPERAND_BYTES[usize::from(opcode)] {
            Some(length) => length.into(),
            None => variable_length(opcode, pc, rest)?,
        };
        Some(Self {
            pc: pc as u16,
            opcode,
            operands: rest.get(..length)?,
        })
    }

    /// The position of the next instruction.
    #[inline]
    pub fn end(&self) -> usize {
        usize::from(self.pc) + 1 + self.operands.len()
    }

    /// The constant pool index that the instruction starts with.
    #[inline]
    pub fn constant(&self) -> u16 {
        match *self.operands {
            [high, low, ..] => u16::from_be_bytes([high, low]),
            [index] => index.into(),
            [] => 0,
        }
    }

    /// Where a branch leads, which may be outside the method.
    #[inline]
    pub fn target(&self) -> i64 {
        let offset = match self.operands.first_chunk() {
            Some(wide) => i32::from_be_bytes(*wide),
            None => self.constant().cast_signed().into(),
        };
        i64::from(self.pc) + i64::from(offset)
    }
}

const OPERAND_BYTES: [Option<u8>; 256] = {
    let mut table = [None; 256];
    let mut opcode = 0;
    while opcode <= JSR_W {
        table[opcode as usize] = match opcode {
            TABLESWITCH | LOOKUPSWITCH | WIDE => None,
            BIPUSH | LDC | ILOAD..=ALOAD | ISTORE..=ASTORE | RET | NEWARRAY => Some(1),
            SIPUSH | LDC_W | LDC2_W | IINC | IFEQ..=JSR | GETSTATIC..=INVOKESTATIC => Some(2),
            NEW | ANEWARRAY | CHECKCAST | INSTANCEOF | IFNULL | IFNONNULL => Some(2),
            MULTIANEWARRAY => Some(3),
            INVOKEINTERFACE | INVOKEDYNAMIC | GOTO_W | JSR_W => Some(4),
            _ => Some(0),
        };
        opcode += 1;
    }
    table
};

fn variable_length(opcode: u8, pc: usize, rest: &[u8]) -> Option<usize> {
    let padding = padding(pc);
    let word = |n: usize| {
        let bytes = rest.get(padding + 4 * n..)?.first_chunk()?;
        Some(i64::from(i32::from_be_bytes(*bytes)))
    };
    let words = match (opcode, *rest.first()?) {
        (WIDE, IINC) => return Some(5),
        (WIDE, ILOAD..=ALOAD | ISTORE..=ASTORE | RET) => return Some(3),
        (TABLESWITCH, _) if word(1)? <= word(2)? => 4 + word(2)? - word(1)?,
        (LOOKUPSWITCH, _) if word(1)? >= 0 => 2 + 2 * word(1)?,
        _ => return None,
    };
    padding.checked_add(usize::try_from(words * 4).ok()?)
}

/// The bytes that align the operands of a switch at `pc` to a multiple of four.
fn padding(pc: usize) -> usize {
    3 - pc % 4
}

/// The operands of `tableswitch` or `lookupswitch`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Switch<'a>(pub Instruction<'a>);

impl<'a> Switch<'a> {
    pub fn padding(self) -> &'a [u8] {
        &self.0.operands[..padding(self.0.pc.into())]
    }

    fn words(self) -> impl Iterator<Item = i32> + use<'a> {
        let (words, _) = self.0.operands[self.padding().len()..].as_chunks();
        words.iter().copied().map(i32::from_be_bytes)
    }

    pub fn has_ascending_keys(self) -> bool {
        self.0.opcode == TABLESWITCH || self.words().skip(2).step_by(2).is_sorted_by(|a, b| a < b)
    }

    /// Where it leads, the default first.
    pub fn targets(self) -> impl Iterator<Item = i64> + use<'a> {
        let stride = if self.0.opcode == TABLESWITCH { 1 } else { 2 };
        let offsets = self
            .words()
            .take(1)
            .chain(self.words().skip(3).step_by(stride));
        offsets.map(move |offset| i64::from(self.0.pc) + i64::from(offset))
    }
}
