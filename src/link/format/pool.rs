//! The constant pool (JVMS 4.4).

use super::grammar::{Grammar, is_modified_utf8};
use super::{Checked, Checker, require};
use crate::classfile::{Constant, FormatError, MemberKind, decode, handle_kind};
use crate::link::declaration::{CLASS_INITIALIZER, CONSTRUCTOR};

/// What a constant's text is used as.
#[derive(Clone, Copy)]
pub enum Role {
    ClassName,
    FieldName,
    MethodName,
    FieldDescriptor,
    MethodDescriptor,
}

/// The roles in which one constant has passed.
#[derive(Clone, Copy, Default)]
pub struct Passed {
    roles: u8,
    /// Known once it has passed as a method descriptor.
    pub parameter_slots: u16,
}

impl<'a> Checker<'a> {
    pub(super) fn constants(&mut self) -> Checked {
        for index in 1..self.pool.count() {
            if let (Some(constant), Some(at)) = (self.pool.get(index), self.pool.offset(index)) {
                self.constant(constant, at)?;
            }
        }
        Ok(())
    }

    fn constant(&mut self, constant: Constant<'_>, at: usize) -> Checked {
        let introduced = match constant {
            Constant::MethodHandle(..) | Constant::MethodType(_) | Constant::InvokeDynamic(..) => 7,
            Constant::Dynamic(..) => 11,
            _ => 1,
        };
        require(
            self.since(introduced),
            at,
            "a constant is too new for the version",
        )?;
        match constant {
            Constant::Utf8(text) => require(
                is_modified_utf8(text, !self.since(4)),
                at,
                "text is not modified UTF-8",
            ),
            Constant::Integer(_) | Constant::Float(_) | Constant::Long(_) | Constant::Double(_) => {
                Ok(())
            }
            Constant::Class(name) => self.text_as(Role::ClassName, name, at).map(drop),
            Constant::String(text) => self.text(text, at).map(drop),
            Constant::MethodType(descriptor) => self
                .text_as(Role::MethodDescriptor, descriptor, at)
                .map(drop),
            Constant::NameAndType(name, descriptor)
                if self.text(descriptor, at)?.starts_with(b"(") =>
            {
                self.method_signature(name, descriptor, at).map(drop)
            }
            Constant::NameAndType(name, descriptor) => {
                self.field_signature(name, descriptor, at).map(drop)
            }
            Constant::Member(kind, class, name_and_type) => {
                self.class_name(class, at)?;
                let name = self.member_name(name_and_type, kind != MemberKind::Field, at)?;
                let is_callable = kind != MemberKind::Method || name != CLASS_INITIALIZER;
                require(is_callable, at, "a constant refers to <clinit>")
            }
            Constant::Dynamic(bootstrap, name_and_type)
            | Constant::InvokeDynamic(bootstrap, name_and_type) => {
                let needed = usize::from(bootstrap) + 1;
                self.bootstrap_methods_needed = self.bootstrap_methods_needed.max(needed);
                let is_call = matches!(constant, Constant::InvokeDynamic(..));
                self.member_name(name_and_type, is_call, at).map(drop)
            }
            Constant::MethodHandle(kind, member) => require(
                self.handle_fits(kind, member),
                at,
                "a method handle does not fit its member",
            ),
            Constant::Module(_) | Constant::Package(_) => {
                Err(FormatError::new(at, "a class has a module's constant"))
            }
        }
    }

    fn handle_fits(&self, kind: u8, member: u16) -> bool {
        use handle_kind::*;
        let Some(member) = self.pool.member(member) else {
            return false;
        };
        let is_constructor = member.name == CONSTRUCTOR;
        match (kind, member.kind) {
            (GET_FIELD..=PUT_STATIC, MemberKind::Field) => true,
            (INVOKE_INTERFACE, MemberKind::InterfaceMethod) => true,
            (INVOKE_VIRTUAL..=INVOKE_SPECIAL, MemberKind::Method) => !is_constructor,
            (INVOKE_STATIC | INVOKE_SPECIAL, MemberKind::InterfaceMethod) => {
                self.since(8) && !is_constructor
            }
            (NEW_INVOKE_SPECIAL, MemberKind::Method) => is_constructor,
            _ => false,
        }
    }

    /// The name in a `CONSTANT_NameAndType`, which must be a method's or else a field's.
    fn member_name(&self, index: u16, of_method: bool, at: usize) -> Checked<&'a [u8]> {
        let found = self.pool.name_and_type(index);
        let (name, descriptor) =
            found.ok_or_else(|| wrong_constant(index, "a name and type", at))?;
        let fits = self.text(descriptor, at)?.starts_with(b"(") == of_method;
        require(fits, at, "a reference confuses a field with a method")?;
        Ok(name)
    }

    pub(super) fn field_signature(
        &mut self,
        name: u16,
        descriptor: u16,
        at: usize,
    ) -> Checked<[&'a [u8]; 2]> {
        Ok([
            self.text_as(Role::FieldName, name, at)?,
            self.text_as(Role::FieldDescriptor, descriptor, at)?,
        ])
    }

    pub(super) fn method_signature(
        &mut self,
        name: u16,
        descriptor: u16,
        at: usize,
    ) -> Checked<[&'a [u8]; 2]> {
        let name = self.text_as(Role::MethodName, name, at)?;
        let descriptor = self.text_as(Role::MethodDescriptor, descriptor, at)?;
        let fits = match name {
            CLASS_INITIALIZER if self.since(7) => descriptor == b"()V",
            CLASS_INITIALIZER | CONSTRUCTOR => descriptor.ends_with(b"V"),
            _ => true,
        };
        require(fits, at, "an initialiser has the wrong descriptor")?;
        Ok([name, descriptor])
    }

    #[inline]
    pub(super) fn text(&self, index: u16, at: usize) -> Checked<&'a [u8]> {
        self.pool
            .utf8(index)
            .ok_or_else(|| wrong_constant(index, "text", at))
    }

    pub(super) fn class_name(&self, index: u16, at: usize) -> Checked<&'a [u8]> {
        self.pool
            .class_name(index)
            .ok_or_else(|| wrong_constant(index, "a class", at))
    }

    pub(super) fn text_as(&mut self, role: Role, index: u16, at: usize) -> Checked<&'a [u8]> {
        let text = self.text(index, at)?;
        let grammar = if self.since(5) {
            Grammar::Free
        } else {
            Grammar::Identifiers
        };
        let passed = &mut self.passed[usize::from(index)];
        if passed.roles & 1 << role as u8 != 0 {
            return Ok(text);
        }
        let (valid, expected) = match role {
            Role::ClassName => (grammar.is_class_name(text), "class name"),
            Role::FieldName => (grammar.is_field_name(text), "field name"),
            Role::MethodName => (grammar.is_method_name(text), "method name"),
            Role::FieldDescriptor => (grammar.is_field_descriptor(text), "field descriptor"),
            Role::MethodDescriptor => {
                let slots = grammar.parameter_slots(text);
                passed.parameter_slots = slots.and_then(|n| n.try_into().ok()).unwrap_or(u16::MAX);
                (slots.is_some(), "method descriptor")
            }
        };
        if !valid {
            return Err(FormatError::new(
                at,
                format!("\"{}\" is not a {expected}", decode(text)),
            ));
        }
        passed.roles |= 1 << role as u8;
        Ok(text)
    }
}

#[cold]
pub(super) fn wrong_constant(index: u16, expected: &str, at: usize) -> FormatError {
    FormatError::new(at, format!("constant {index} is not {expected}"))
}
