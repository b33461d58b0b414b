//! Checks an instruction's operands (JVMS 4.9.1) and reduces it to its effect on types.

use super::execute::Machine;
use super::members::{Call, FieldAccess};
use super::types::Type;
use super::{Step, reject};
use crate::classfile::descriptor::MAX_DIMENSIONS;
use crate::classfile::opcode::*;
use crate::classfile::{Constant, Instruction, Switch};

const I: Type = Type::INT;
const L: Type = Type::LONG;
const F: Type = Type::FLOAT;
const D: Type = Type::DOUBLE;
/// In a family of typed instructions, `Object` stands for any reference.
pub const ANY: Type = Type::OBJECT;
/// The order in which each family lists its types.
const FAMILY: [Type; 8] = [I, L, F, D, ANY, Type::BYTE, Type::CHAR, Type::SHORT];

/// What touches this is inlined into the drivers' loops, so that it never passes through memory.
#[derive(Clone, Copy)]
pub enum Op<'a> {
    Push(Type),
    /// Pops the operands, last first, and pushes the result. `VOID` stands for none.
    Compute([Type; 2], Type),
    Load(Type, u16),
    Store(Type, u16),
    Increment(u16),
    ArrayLoad(Type),
    ArrayStore(Type),
    ArrayLength,
    /// Pops so many lengths and pushes the array.
    NewArray(u8, Type),
    New,
    /// Drops so many slots.
    Pop(u8),
    /// Copies so many slots from the top to below so many more.
    Duplicate(u8, u8),
    Swap,
    Monitor,
    /// Compares so many values of the type.
    Branch(u8, Type, i64),
    Goto(i64),
    Switch(Switch<'a>),
    Jsr(i64),
    Ret(u16),
    Return(Type),
    Throw,
    Field(FieldAccess),
    Call(Call),
}

impl Op<'_> {
    #[inline(always)]
    pub fn falls_through(&self) -> bool {
        !matches!(
            self,
            Self::Goto(_)
                | Self::Switch(_)
                | Self::Jsr(_)
                | Self::Ret(_)
                | Self::Return(_)
                | Self::Throw
        )
    }

    #[inline(always)]
    pub fn calls_constructor(&self) -> bool {
        matches!(self, Self::Call(call) if call.is_constructor)
    }

    /// Calls `jump` with each position that the instruction names.
    #[inline(always)]
    pub fn for_targets(&self, mut jump: impl FnMut(i64) -> Step) -> Step {
        match self {
            Self::Branch(.., target) | Self::Goto(target) | Self::Jsr(target) => jump(*target),
            Self::Switch(switch) => switch.targets().try_for_each(jump),
            _ => Ok(()),
        }
    }
}

impl<'a> Machine<'_, 'a> {
    #[inline(always)]
    pub fn decode(&mut self, instruction: Instruction<'a>) -> Step<Op<'a>> {
        let opcode = instruction.opcode;
        let nth = |first: u8| usize::from(opcode - first);
        let unary = |operand, result| Op::Compute([Type::VOID, operand], result);
        let closed = |operand| Op::Compute([operand, operand], operand);
        Ok(match opcode {
            NOP => unary(Type::VOID, Type::VOID),
            ACONST_NULL => Op::Push(Type::NULL),
            ICONST_M1..=ICONST_5 | BIPUSH | SIPUSH => Op::Push(I),
            LCONST_0 | LCONST_1 => Op::Push(L),
            FCONST_0..=FCONST_2 => Op::Push(F),
            DCONST_0 | DCONST_1 => Op::Push(D),
            LDC | LDC_W | LDC2_W => {
                Op::Push(self.constant(instruction.constant(), opcode == LDC2_W)?)
            }
            ILOAD..=ALOAD | ISTORE..=ASTORE | IINC | RET => {
                self.local(opcode, instruction.operands[0].into())?
            }
            ILOAD_0..=ALOAD_3 => {
                self.local(ILOAD + (opcode - ILOAD_0) / 4, nth(ILOAD_0) as u16 % 4)?
            }
            ISTORE_0..=ASTORE_3 => {
                self.local(ISTORE + (opcode - ISTORE_0) / 4, nth(ISTORE_0) as u16 % 4)?
            }
            WIDE => {
                let operands = instruction.operands;
                self.local(operands[0], u16::from_be_bytes([operands[1], operands[2]]))?
            }
            IALOAD..=SALOAD => Op::ArrayLoad(FAMILY[nth(IALOAD)]),
            IASTORE..=SASTORE => Op::ArrayStore(FAMILY[nth(IASTORE)]),
            POP | POP2 => Op::Pop(1 + opcode - POP),
            DUP..=DUP2_X2 => Op::Duplicate(1 + (opcode - DUP) / 3, (opcode - DUP) % 3),
            SWAP => Op::Swap,
            IADD..=DREM => closed(FAMILY[nth(IADD) % 4]),
            INEG..=DNEG => unary(FAMILY[nth(INEG)], FAMILY[nth(INEG)]),
            ISHL..=LUSHR => Op::Compute([FAMILY[nth(ISHL) % 2], I], FAMILY[nth(ISHL) % 2]),
            IAND..=LXOR => closed(FAMILY[nth(IAND) % 2]),
            I2L..=D2F => unary(
                FAMILY[nth(I2L) / 3],
                [L, F, D, I, F, D, I, L, D, I, L, F][nth(I2L)],
            ),
            I2B..=I2S => unary(I, I),
            LCMP => Op::Compute([L, L], I),
            FCMPL | FCMPG => Op::Compute([F, F], I),
            DCMPL | DCMPG => Op::Compute([D, D], I),
            IFEQ..=IFLE => Op::Branch(1, I, instruction.target()),
            IF_ICMPEQ..=IF_ICMPLE => Op::Branch(2, I, instruction.target()),
            IF_ACMPEQ | IF_ACMPNE => Op::Branch(2, ANY, instruction.target()),
            IFNULL | IFNONNULL => Op::Branch(1, ANY, instruction.target()),
            GOTO | GOTO_W => Op::Goto(instruction.target()),
            JSR | JSR_W => Op::Jsr(instruction.target()),
            TABLESWITCH | LOOKUPSWITCH => self.switch(Switch(instruction))?,
            IRETURN..=ARETURN => Op::Return(FAMILY[nth(IRETURN)]),
            RETURN => Op::Return(Type::VOID),
            GETSTATIC..=PUTFIELD => Op::Field(self.decode_field(instruction)?),
            INVOKEVIRTUAL..=INVOKEDYNAMIC => Op::Call(self.decode_call(instruction)?),
            NEW if self.context.class_at(instruction.constant())?.dimensions() == 0 => Op::New,
            NEW => return reject("new cannot make an array"),
            NEWARRAY | ANEWARRAY | MULTIANEWARRAY => self.new_array(instruction)?,
            ARRAYLENGTH => Op::ArrayLength,
            ATHROW => Op::Throw,
            CHECKCAST => unary(Type::OBJECT, self.context.class_at(instruction.constant())?),
            INSTANCEOF => self
                .context
                .class_at(instruction.constant())
                .map(|_| unary(Type::OBJECT, I))?,
            MONITORENTER | MONITOREXIT => Op::Monitor,
            _ => return reject("the instruction is unknown"),
        })
    }

    #[inline(always)]
    fn local(&self, opcode: u8, index: u16) -> Step<Op<'a>> {
        let op = match opcode {
            ILOAD..=ALOAD => Op::Load(FAMILY[usize::from(opcode - ILOAD)], index),
            ISTORE..=ASTORE => Op::Store(FAMILY[usize::from(opcode - ISTORE)], index),
            IINC => Op::Increment(index),
            _ => Op::Ret(index),
        };
        let is_wide = matches!(op, Op::Load(L | D, _) | Op::Store(L | D, _));
        if index.saturating_add(is_wide.into()) >= self.code.max_locals {
            return reject(format_args!("variable {index} lies beyond max_locals"));
        }
        Ok(op)
    }

    fn constant(&mut self, index: u16, is_wide: bool) -> Step<Type> {
        let context = &mut *self.context;
        let loaded = match context.pool.get(index) {
            Some(Constant::Integer(_)) => Some(I),
            Some(Constant::Float(_)) => Some(F),
            Some(Constant::Long(_)) => Some(L),
            Some(Constant::Double(_)) => Some(D),
            Some(Constant::String(_)) => Some(Type::STRING),
            Some(Constant::Class(_)) if context.since(5) => Some(Type::CLASS),
            Some(Constant::MethodHandle(..)) => Some(Type::METHOD_HANDLE),
            Some(Constant::MethodType(_)) => Some(Type::METHOD_TYPE),
            Some(Constant::Dynamic(_, name_and_type)) => context
                .pool
                .name_and_type(name_and_type)
                .map(|(_, descriptor)| {
                    let types = context.descriptor_at(descriptor);
                    context.last(types)
                }),
            _ => None,
        };
        match loaded {
            Some(loaded) if loaded.second_slot().is_some() == is_wide => Ok(loaded),
            _ => reject(format_args!("it cannot load constant {index}")),
        }
    }

    #[inline(always)]
    fn switch(&self, switch: Switch<'a>) -> Step<Op<'a>> {
        if !self.context.since(7) && switch.padding().iter().any(|&byte| byte != 0) {
            return reject("a switch is not padded with zeros");
        }
        if !switch.has_ascending_keys() {
            return reject("the keys of a switch do not ascend");
        }
        Ok(Op::Switch(switch))
    }

    #[inline(always)]
    fn new_array(&mut self, instruction: Instruction<'_>) -> Step<Op<'a>> {
        const PRIMITIVES: [Type; 8] = [
            Type::BOOLEAN,
            Type::CHAR,
            F,
            D,
            Type::BYTE,
            Type::SHORT,
            I,
            L,
        ];
        let (lengths, array) = match *instruction.operands {
            [code @ 4..=11] => (1, PRIMITIVES[usize::from(code - 4)].array(1)),
            [_, _] => (1, self.context.class_at(instruction.constant())?.array(1)),
            [_, _, lengths] => (lengths, self.context.class_at(instruction.constant())?),
            _ => return reject("newarray has an unknown type"),
        };
        if lengths == 0 || !(lengths.into()..=MAX_DIMENSIONS).contains(&array.dimensions()) {
            return reject("an array has the wrong number of dimensions");
        }
        Ok(Op::NewArray(lengths, array))
    }
}
