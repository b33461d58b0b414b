//! The attributes of a class itself (JVMS 4.7).

use super::attributes::{Known, Place, whole_table};
use super::pool::wrong_constant;
use super::{Checked, Checker, require};
use crate::classfile::{Access, Attribute, Attributes, Constant};
use crate::link::declaration::{Kin, Span};

impl<'a> Checker<'a> {
    pub(super) fn class_attributes(&mut self) -> Checked<Kin> {
        let mut kin = Kin::default();
        let seen = self.attributes(
            Place::Class,
            self.file.attributes(),
            |checker, known, attribute| {
                match known {
                    Known::InnerClasses => checker.inner_classes(attribute)?,
                    Known::EnclosingMethod => checker.enclosing_method(attribute)?,
                    Known::BootstrapMethods => checker.bootstrap_methods(attribute)?,
                    Known::Record => checker.record(attribute)?,
                    Known::NestHost => {
                        let host = checker.class_name(attribute.index()?, attribute.offset)?;
                        kin.nest_host = Some(checker.span(host));
                    }
                    Known::NestMembers => kin.nest_members = checker.sorted_classes(attribute)?,
                    Known::PermittedSubclasses => {
                        let is_final = checker.file.access().has(Access::FINAL);
                        require(
                            !is_final,
                            attribute.offset,
                            "a final class permits subclasses",
                        )?;
                        kin.permitted_subclasses = Some(checker.sorted_classes(attribute)?);
                    }
                    _ => {}
                }
                Ok(())
            },
        )?;
        let end = self.bytes.len();
        let has_two_roles = seen.has(Known::NestHost) && seen.has(Known::NestMembers);
        require(!has_two_roles, end, "it has both NestHost and NestMembers")?;
        let can_bootstrap = self.bootstrap_methods_needed == 0 || seen.has(Known::BootstrapMethods);
        require(can_bootstrap, end, "BootstrapMethods is missing")?;
        Ok(kin)
    }

    fn sorted_classes(&self, attribute: Attribute<'a>) -> Checked<Vec<Span>> {
        let mut names = self.class_list(attribute)?.collect::<Checked<Vec<_>>>()?;
        names.sort_unstable();
        Ok(names.into_iter().map(|name| self.span(name)).collect())
    }

    fn inner_classes(&self, attribute: Attribute<'_>) -> Checked {
        /// The bits that mean something for a nested class.
        const MEANINGFUL: u16 = 0x763f;
        let at = attribute.offset;
        let rows = if self.since(5) {
            whole_table(attribute)?
        } else {
            attribute.reader().rows()?
        };
        let mut entries = Vec::new();
        for [inner, outer, name, flags] in rows {
            self.class_name(inner, at)?;
            if outer != 0 {
                let is_array = self.class_name(outer, at)?.starts_with(b"[");
                require(
                    !is_array && inner != outer,
                    at,
                    "a class is nested in itself or in an array",
                )?;
            }
            if name != 0 {
                self.text(name, at)?;
            }
            entries.push([
                inner,
                outer,
                name,
                self.class_flags(Access(flags), at)?.0 & MEANINGFUL,
            ]);
        }
        entries.sort_unstable();
        let is_distinct = entries.is_sorted_by(|a, b| a != b);
        require(
            is_distinct || !self.since(5),
            at,
            "InnerClasses lists a class twice",
        )
    }

    fn enclosing_method(&self, attribute: Attribute<'_>) -> Checked {
        let (mut reader, at) = (attribute.reader(), attribute.offset);
        self.class_name(reader.u16()?, at)?;
        let method = reader.u16()?;
        if method != 0 && self.pool.name_and_type(method).is_none() {
            return Err(wrong_constant(method, "a name and type", at));
        }
        reader.finish("EnclosingMethod")
    }

    fn bootstrap_methods(&self, attribute: Attribute<'_>) -> Checked {
        let (mut reader, at) = (attribute.reader(), attribute.offset);
        let count = reader.u16()?;
        require(
            usize::from(count) >= self.bootstrap_methods_needed,
            at,
            "BootstrapMethods is too short",
        )?;
        for _ in 0..count {
            let handle = reader.u16()?;
            if !matches!(self.pool.get(handle), Some(Constant::MethodHandle(..))) {
                return Err(wrong_constant(handle, "a method handle", at));
            }
            for [argument] in reader.rows()? {
                if !self.pool.get(argument).is_some_and(is_loadable) {
                    return Err(wrong_constant(argument, "loadable", at));
                }
            }
        }
        reader.finish("BootstrapMethods")
    }

    fn record(&mut self, attribute: Attribute<'a>) -> Checked {
        let mut reader = attribute.reader();
        for _ in 0..reader.u16()? {
            self.field_signature(reader.u16()?, reader.u16()?, reader.offset())?;
            self.attributes(
                Place::RecordComponent,
                Attributes::read(&mut reader)?,
                |_, _, _| Ok(()),
            )?;
        }
        reader.finish("Record")
    }
}

fn is_loadable(constant: Constant<'_>) -> bool {
    use Constant::*;
    matches!(
        constant,
        Integer(_)
            | Float(_)
            | Long(_)
            | Double(_)
            | Class(_)
            | String(_)
            | MethodHandle(..)
            | MethodType(_)
            | Dynamic(..)
    )
}
