//! The types in the local variables and on the stack at one point of a method.

use super::types::Type;
use super::{Step, reject};

#[derive(Clone, Default)]
pub struct Frame {
    /// The variables beyond these hold nothing.
    pub locals: Vec<Type>,
    pub stack: Vec<Type>,
    /// Whether a constructor may not have called `super` or `this` yet.
    pub this_uninitialized: bool,
}

/// A frame that is stored elsewhere.
#[derive(Clone, Copy)]
pub struct FrameView<'a> {
    pub locals: &'a [Type],
    pub stack: &'a [Type],
    pub this_uninitialized: bool,
}

impl FrameView<'_> {
    #[inline]
    pub fn local(&self, index: usize) -> Type {
        self.locals.get(index).copied().unwrap_or(Type::TOP)
    }

    /// The number of slots, which is the work of copying or comparing the frame.
    #[inline]
    pub fn size(&self) -> usize {
        1 + self.locals.len() + self.stack.len()
    }
}

impl Frame {
    #[inline]
    pub fn view(&self) -> FrameView<'_> {
        FrameView {
            locals: &self.locals,
            stack: &self.stack,
            this_uninitialized: self.this_uninitialized,
        }
    }

    pub fn assign(&mut self, other: FrameView<'_>) {
        other.locals.clone_into(&mut self.locals);
        other.stack.clone_into(&mut self.stack);
        self.this_uninitialized = other.this_uninitialized;
    }

    /// Stores one slot, and spoils the other half of any `long` or `double` that was there.
    #[inline]
    pub fn set_local(&mut self, index: usize, value: Type) {
        if index >= self.locals.len() {
            self.locals.resize(index + 1, Type::TOP);
        }
        let old = std::mem::replace(&mut self.locals[index], value);
        let other_half = match old.second_slot() {
            Some(_) => index + 1,
            None if old.is_second_slot() => index.wrapping_sub(1),
            None => return,
        };
        let is_pair =
            |other: &Type| other.second_slot() == Some(old) || old.second_slot() == Some(*other);
        if let Some(other) = self
            .locals
            .get_mut(other_half)
            .filter(|other| is_pair(other))
        {
            *other = Type::TOP;
        }
    }

    #[inline]
    pub fn push(&mut self, value: Type) {
        self.stack.push(value);
        if let Some(second) = value.second_slot() {
            self.stack.push(second);
        }
    }

    #[inline]
    pub fn pop_slot(&mut self) -> Step<Type> {
        self.stack
            .pop()
            .map_or_else(|| reject("the stack is empty"), Ok)
    }

    /// Where a group of one or two slots that ends at `end` starts. It must hold whole values.
    pub fn group_below(&self, end: usize, slots: u8) -> Step<usize> {
        let Some(start) = end.checked_sub(slots.into()) else {
            return reject("the stack is empty");
        };
        let is_single = |slot: &Type| {
            *slot != Type::TOP && slot.second_slot().is_none() && !slot.is_second_slot()
        };
        match &self.stack[start..end] {
            [first, second] if first.second_slot() == Some(*second) => Ok(start),
            group if group.iter().all(is_single) => Ok(start),
            _ => reject("it splits a long or double, or moves a slot that has no value"),
        }
    }

    /// Replaces every occurrence of a type.
    pub fn replace(&mut self, old: Type, new: Type) {
        for slot in self
            .locals
            .iter_mut()
            .chain(&mut self.stack)
            .filter(|slot| **slot == old)
        {
            *slot = new;
        }
    }
}
