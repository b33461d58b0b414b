//! Fields and methods (JVMS 4.5, 4.6).

use super::attributes::{Known, Place};
use super::{Checked, Checker, require};
use crate::classfile::descriptor::show_member;
use crate::classfile::{Access, Constant, FormatError, Member, Members, decode};
use crate::link::declaration::{MemberTable, Signature};

const MAX_PARAMETER_SLOTS: u16 = 255;

impl<'a> Checker<'a> {
    pub(super) fn fields(&mut self) -> Checked<MemberTable> {
        self.members(self.file.fields(), Self::field)
    }

    pub(super) fn methods(&mut self) -> Checked<MemberTable> {
        self.members(self.file.methods(), Self::method)
    }

    fn members(
        &mut self,
        members: Members<'a>,
        check: impl Fn(&mut Self, Member<'a>) -> Checked<(Signature<'a>, Access)>,
    ) -> Checked<MemberTable> {
        let mut table = MemberTable::new(self.bytes.clone(), members.len());
        for member in members {
            let at = member.offset;
            let (signature, access) = check(self, member)?;
            if !table.insert(signature, access) {
                let member = show_member(&decode(signature.name), signature.descriptor);
                return Err(FormatError::new(at, format!("{member} is declared twice")));
            }
        }
        Ok(table)
    }

    fn field(&mut self, field: Member<'a>) -> Checked<(Signature<'a>, Access)> {
        let access = self.field_flags(field.access, field.offset)?;
        let [name, descriptor] =
            self.field_signature(field.name, field.descriptor, field.offset)?;
        let place = if access.has(Access::STATIC) {
            Place::StaticField
        } else {
            Place::InstanceField
        };
        self.attributes(place, field.attributes, |checker, known, attribute| {
            if known != Known::ConstantValue {
                return Ok(());
            }
            let fits = matches!(
                (descriptor, checker.pool.get(attribute.index()?)),
                (b"B" | b"C" | b"I" | b"S" | b"Z", Some(Constant::Integer(_)))
                    | (b"F", Some(Constant::Float(_)))
                    | (b"J", Some(Constant::Long(_)))
                    | (b"D", Some(Constant::Double(_)))
                    | (b"Ljava/lang/String;", Some(Constant::String(_)))
            );
            require(
                fits,
                attribute.offset,
                "a constant does not have its field's type",
            )
        })?;
        Ok((Signature::new(name, descriptor), access))
    }

    fn method(&mut self, method: Member<'a>) -> Checked<(Signature<'a>, Access)> {
        let at = method.offset;
        let [name, descriptor] = self.method_signature(method.name, method.descriptor, at)?;
        let access = self.method_flags(name, method.access, at)?;
        let slots = self.passed[usize::from(method.descriptor)].parameter_slots;
        let slots = slots.saturating_add((!access.has(Access::STATIC)).into());
        require(
            slots <= MAX_PARAMETER_SLOTS,
            at,
            "a method has too many parameters",
        )?;
        let seen = self.attributes(
            Place::Method,
            method.attributes,
            |checker, known, attribute| match known {
                Known::Code => checker.code(attribute, slots),
                Known::Exceptions => checker
                    .class_list(attribute)?
                    .try_for_each(|name| name.map(drop)),
                Known::MethodParameters => {
                    let mut reader = attribute.reader();
                    let count = reader.u8()?;
                    reader.bytes(usize::from(count) * 4)?;
                    reader.finish("MethodParameters")
                }
                _ => Ok(()),
            },
        )?;
        if access.has_any(Access::ABSTRACT | Access::NATIVE) {
            require(
                !seen.has(Known::Code),
                at,
                "an abstract or native method has code",
            )?;
        } else {
            require(seen.has(Known::Code), at, "a method has no code")?;
        }
        Ok((Signature::new(name, descriptor), access))
    }
}
