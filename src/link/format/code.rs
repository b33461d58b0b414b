//! The tables of a method's body (JVMS 4.7.3, 4.7.12 to 4.7.14). Its instructions are the
//! verifier's concern.

use super::attributes::{Known, Place, whole_table};
use super::pool::Role;
use super::{Checked, Checker, require};
use crate::classfile::{Attribute, Code};

/// The variables that one method's debugging tables describe: start, length, name and slot.
#[derive(Default)]
pub struct Variables {
    plain: Vec<[u16; 4]>,
    generic: Vec<[u16; 4]>,
}

impl<'a> Checker<'a> {
    pub(super) fn code(&mut self, attribute: Attribute<'a>, parameter_slots: u16) -> Checked {
        let (code, at) = (Code::read(attribute)?, attribute.offset);
        let length = code.bytecode.len() as u16;
        require(
            parameter_slots <= code.max_locals,
            at,
            "the parameters exceed max_locals",
        )?;
        for handler in code.handlers() {
            let is_inside =
                handler.start < handler.end && handler.end <= length && handler.target < length;
            require(is_inside, at, "an exception handler lies outside the code")?;
            if handler.catches != 0 {
                self.class_name(handler.catches, at)?;
            }
        }
        self.variables.plain.clear();
        self.variables.generic.clear();
        self.attributes(
            Place::Code,
            code.attributes.clone(),
            |checker, known, table| match known {
                Known::LineNumberTable => {
                    let is_inside = whole_table(table)?.all(|[start, _line]| start < length);
                    require(is_inside, table.offset, "a line starts outside the code")
                }
                Known::LocalVariableTable => checker.variable_table(&code, table, false),
                Known::LocalVariableTypeTable => checker.variable_table(&code, table, true),
                _ => Ok(()),
            },
        )?;
        require(
            !self.since(5) || self.variables.agree(),
            at,
            "the local variable tables disagree",
        )
    }

    fn variable_table(
        &mut self,
        code: &Code<'_>,
        table: Attribute<'_>,
        is_generic: bool,
    ) -> Checked {
        let at = table.offset;
        for [start, length, name, descriptor, slot] in whole_table(table)? {
            let end = usize::from(start) + usize::from(length.max(1));
            require(
                end <= code.bytecode.len(),
                at,
                "a variable's scope lies outside the code",
            )?;
            self.text_as(Role::FieldName, name, at)?;
            let mut last_slot = u32::from(slot);
            if is_generic {
                self.text(descriptor, at)?;
                self.variables.generic.push([start, length, name, slot]);
            } else {
                let descriptor = self.text_as(Role::FieldDescriptor, descriptor, at)?;
                last_slot += u32::from(matches!(descriptor, b"J" | b"D"));
                self.variables.plain.push([start, length, name, slot]);
            }
            require(
                last_slot < code.max_locals.into(),
                at,
                "a variable lies beyond max_locals",
            )?;
        }
        Ok(())
    }
}

impl Variables {
    /// Whether no variable is listed twice, and each generic one is among the plain ones.
    fn agree(&mut self) -> bool {
        let is_distinct = |list: &mut [[u16; 4]]| {
            list.sort_unstable();
            list.is_sorted_by(|a, b| a != b)
        };
        self.plain.is_empty()
            || (is_distinct(&mut self.plain)
                && is_distinct(&mut self.generic)
                && self
                    .generic
                    .iter()
                    .all(|variable| self.plain.binary_search(variable).is_ok()))
    }
}
