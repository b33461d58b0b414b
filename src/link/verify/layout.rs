//! Where a method's instructions start, and what its exception handlers cover.

use super::context::Context;
use super::types::Type;
use super::{Step, malformed, reject};
use crate::classfile::{Code, Handler};

#[derive(Default)]
pub struct Layout {
    /// For each position up to the length of the code, whether an instruction starts or ends there.
    boundaries: Vec<bool>,
    /// Each with the type that it catches.
    handlers: Vec<(Handler, Type)>,
}

impl Layout {
    pub fn scan<'a>(&mut self, context: &mut Context<'a>, code: &Code<'a>) -> Step {
        self.boundaries.clear();
        self.boundaries.resize(code.bytecode.len(), false);
        self.boundaries.push(true);
        for instruction in code.instructions() {
            match instruction {
                Ok(instruction) => self.boundaries[usize::from(instruction.pc)] = true,
                Err(pc) => {
                    context.pc = pc;
                    return reject("the instruction is unknown or incomplete");
                }
            }
        }
        Ok(())
    }

    pub fn read_handlers<'a>(&mut self, context: &mut Context<'a>, code: &Code<'a>) -> Step {
        self.handlers.clear();
        for handler in code.handlers() {
            context.pc = handler.target;
            let is_aligned = self.spans(handler.start.into(), handler.end.into())
                && self.instruction_at(handler.target.into()).is_some();
            if !is_aligned || (context.infers && handler.target == 0) {
                return malformed("an exception handler does not line up with the instructions");
            }
            let caught = match handler.catches {
                0 => Type::THROWABLE,
                index => context.class_at(index)?,
            };
            if !context.is_assignable(caught, Type::THROWABLE)? {
                return reject(format_args!(
                    "it catches {}, which is not a Throwable",
                    context.show(caught)
                ));
            }
            self.handlers.push((handler, caught));
        }
        context.pc = 0;
        Ok(())
    }

    /// `position`, if an instruction starts there.
    #[inline]
    pub fn instruction_at(&self, position: i64) -> Option<u16> {
        let (_end, starts) = self.boundaries.split_last()?;
        starts
            .get(usize::try_from(position).ok()?)?
            .then_some(position as u16)
    }

    /// Whether the range is made of whole instructions.
    pub fn spans(&self, start: usize, end: usize) -> bool {
        [start, end]
            .iter()
            .all(|&position| self.boundaries.get(position) == Some(&true))
    }

    pub fn handlers(&self) -> &[(Handler, Type)] {
        &self.handlers
    }

    /// Calls `enter` with the position and caught type of each handler that covers `pc`, and gives
    /// the next position at which other handlers apply.
    #[inline]
    pub fn for_handlers_of(&self, pc: u16, mut enter: impl FnMut(u16, Type) -> Step) -> Step<u16> {
        let mut next_change = u16::MAX;
        for (handler, caught) in &self.handlers {
            if pc < handler.start {
                next_change = next_change.min(handler.start);
            } else if pc < handler.end {
                next_change = next_change.min(handler.end);
                enter(handler.target, *caught)?;
            }
        }
        Ok(next_change)
    }
}
