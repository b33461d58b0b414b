//! Expands a `StackMapTable` (JVMS 4.7.4) into whole frames.

use std::ops::Range;

use super::execute::Machine;
use super::frame::FrameView;
use super::layout::Layout;
use super::types::Type;
use super::{Step, malformed, reject};
use crate::classfile::Reader;
use crate::classfile::opcode::NEW;
use crate::limits::class::MAX_FRAME_SLOTS;
use crate::link::budget::Exhausted;

#[derive(Default)]
pub struct StackMap {
    /// In order of position.
    entries: Vec<Entry>,
    /// The types of all the frames. Frames that repeat their variables share them.
    slots: Vec<Type>,
}

#[derive(Clone)]
struct Entry {
    pc: u16,
    locals: Range<usize>,
    stack: Range<usize>,
    this_uninitialized: bool,
}

impl StackMap {
    /// Reads the method's table. The machine's frame must be the one that the method starts with.
    pub fn read(&mut self, machine: &mut Machine<'_, '_>, layout: &Layout) -> Step {
        self.entries.clear();
        let mut tables = machine
            .code
            .attributes
            .named(machine.context.pool, "StackMapTable");
        let Some(table) = tables.next().filter(|table| !table.body.is_empty()) else {
            return Ok(());
        };
        self.slots.clone_from(&machine.frame.locals);
        let mut entry = Entry {
            pc: 0,
            locals: 0..self.slots.len(),
            stack: 0..0,
            this_uninitialized: machine.frame.this_uninitialized,
        };
        let mut parser = Parser {
            reader: table.reader(),
            slots: &mut self.slots,
            machine,
            layout,
        };
        for _ in 0..parser.reader.u16()? {
            let first_possible = self.entries.last().map_or(0, |last| i64::from(last.pc) + 1);
            let delta = parser.advance(&mut entry)?;
            let Some(pc) = layout.instruction_at(first_possible + i64::from(delta)) else {
                return reject("a stack map frame is not at an instruction");
            };
            entry.pc = pc;
            self.entries.push(entry.clone());
        }
        Ok(parser.reader.finish("a stack map")?)
    }

    /// The position of the frame that is `n`th in the method.
    #[inline]
    pub fn position(&self, n: usize) -> Option<u16> {
        self.entries.get(n).map(|entry| entry.pc)
    }

    #[inline]
    pub fn nth(&self, n: usize) -> FrameView<'_> {
        let entry = &self.entries[n];
        FrameView {
            locals: &self.slots[entry.locals.clone()],
            stack: &self.slots[entry.stack.clone()],
            this_uninitialized: entry.this_uninitialized,
        }
    }

    pub fn at(&self, position: i64) -> Step<FrameView<'_>> {
        match self
            .entries
            .binary_search_by_key(&position, |entry| entry.pc.into())
        {
            Ok(n) => Ok(self.nth(n)),
            Err(_) => reject(format_args!("its target {position} has no stack map frame")),
        }
    }
}

struct Parser<'p, 'm, 'a> {
    reader: Reader<'a>,
    slots: &'p mut Vec<Type>,
    machine: &'p mut Machine<'m, 'a>,
    layout: &'p Layout,
}

impl Parser<'_, '_, '_> {
    /// Turns `entry` into the next frame, and gives its `offset_delta`.
    fn advance(&mut self, entry: &mut Entry) -> Step<u16> {
        let kind = self.reader.u8()?;
        let delta = match kind {
            0..=127 => (kind % 64).into(),
            128..=246 => return self.unreadable("has a reserved type"),
            247.. => self.reader.u16()?,
        };
        let start = self.slots.len();
        entry.stack = 0..0;
        match kind {
            64..=127 | 247 => entry.stack = self.types(1)?,
            248..=250 => {
                for _ in kind..251 {
                    let Some(last) = self.slots[entry.locals.clone()].last() else {
                        return self.unreadable("drops more variables than there are");
                    };
                    entry.locals.end -= 1 + usize::from(last.is_second_slot());
                }
                self.machine.context.budget.spend(entry.locals.len())?;
                entry.this_uninitialized =
                    self.slots[entry.locals.clone()].contains(&Type::UNINITIALIZED_THIS);
            }
            252..=254 => {
                self.slots.extend_from_within(entry.locals.clone());
                entry.locals = start..self.types((kind - 251).into())?.end;
            }
            255 => {
                let count = self.reader.u16()?;
                entry.locals = self.types(count)?;
                self.require_room(entry)?;
                let count = self.reader.u16()?;
                entry.stack = self.types(count)?;
                entry.this_uninitialized = false;
            }
            _ => {}
        }
        entry.this_uninitialized |= self.slots[start..].contains(&Type::UNINITIALIZED_THIS);
        self.require_room(entry)?;
        if self.slots.len() > MAX_FRAME_SLOTS {
            return Err(Exhausted("slots in the frames of one method").into());
        }
        self.machine
            .context
            .budget
            .spend(self.slots.len() - start)?;
        Ok(delta)
    }

    fn require_room(&self, entry: &Entry) -> Step {
        let code = self.machine.code;
        if entry.locals.len() > code.max_locals.into() || entry.stack.len() > code.max_stack.into()
        {
            return malformed("a stack map frame exceeds max_locals or max_stack");
        }
        Ok(())
    }

    fn types(&mut self, count: u16) -> Step<Range<usize>> {
        let start = self.slots.len();
        for _ in 0..count {
            let next = self.next_type()?;
            self.slots.extend(next.slots());
        }
        Ok(start..self.slots.len())
    }

    fn next_type(&mut self) -> Step<Type> {
        const SIMPLE: [Type; 7] = [
            Type::TOP,
            Type::INT,
            Type::FLOAT,
            Type::DOUBLE,
            Type::LONG,
            Type::NULL,
            Type::UNINITIALIZED_THIS,
        ];
        let found = match self.reader.u8()? {
            7 => self.machine.context.class_at(self.reader.u16()?).ok(),
            8 => {
                let pc = self.layout.instruction_at(self.reader.u16()?.into());
                match pc.filter(|pc| self.machine.code.bytecode[usize::from(*pc)] == NEW) {
                    Some(pc) => Some(Type::uninitialized(pc)),
                    None => {
                        return malformed("a stack map frame holds an object that no new makes");
                    }
                }
            }
            tag => SIMPLE.get(usize::from(tag)).copied(),
        };
        found.map_or_else(|| self.unreadable("holds an invalid type"), Ok)
    }

    fn unreadable<T>(&self, reason: &str) -> Step<T> {
        Err(self
            .reader
            .error(format!("a stack map frame {reason}"))
            .into())
    }
}
