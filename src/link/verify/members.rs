//! The instructions that use fields and methods, and the rule for protected ones (JVMS 4.10.1.8).

use super::context::Types;
use super::execute::Machine;
use super::types::Type;
use super::{Step, reject};
use crate::classfile::opcode::*;
use crate::classfile::{Access, Constant, Instruction, MemberKind, MemberRef};
use crate::link::declaration::{CONSTRUCTOR, Signature};

#[derive(Clone, Copy)]
pub struct FieldAccess {
    opcode: u8,
    index: u16,
    owner: Type,
    value: Type,
}

#[derive(Clone, Copy)]
pub struct Call {
    opcode: u8,
    index: u16,
    pub is_constructor: bool,
    owner: Type,
    types: Types,
}

impl<'a> Machine<'_, 'a> {
    #[inline(always)]
    pub fn decode_field(&mut self, instruction: Instruction<'_>) -> Step<FieldAccess> {
        let (opcode, index) = (instruction.opcode, instruction.constant());
        let field = self.member(index, |kind| kind == MemberKind::Field)?;
        let owner = self.context.class_at(field.class)?;
        if opcode >= GETFIELD && owner.dimensions() > 0 && !self.context.infers {
            return reject("an array has no fields");
        }
        let types = self.context.descriptor_at(field.descriptor_index);
        Ok(FieldAccess {
            opcode,
            index,
            owner,
            value: self.context.last(types),
        })
    }

    #[inline(always)]
    pub fn decode_call(&mut self, instruction: Instruction<'_>) -> Step<Call> {
        let (opcode, index) = (instruction.opcode, instruction.constant());
        let (name, descriptor, owner) = if opcode == INVOKEDYNAMIC {
            let (name, descriptor) = self.call_site(index)?;
            (name, descriptor, Type::VOID)
        } else {
            let allows_either =
                matches!(opcode, INVOKESPECIAL | INVOKESTATIC) && self.context.since(8);
            let method = self.member(index, |kind| match kind {
                MemberKind::Field => false,
                MemberKind::Method => opcode != INVOKEINTERFACE,
                MemberKind::InterfaceMethod => opcode == INVOKEINTERFACE || allows_either,
            })?;
            let owner = self.context.class_at(method.class)?;
            if opcode == INVOKESPECIAL && method.name != CONSTRUCTOR {
                self.require_special_owner(owner, method.kind)?;
            }
            (method.name, method.descriptor_index, owner)
        };
        let is_constructor = name.starts_with(b"<");
        if is_constructor && (opcode != INVOKESPECIAL || name != CONSTRUCTOR) {
            return reject("it calls an initialiser");
        }
        let types = self.context.descriptor_at(descriptor);
        if let [_, _, count, zero] = *instruction.operands {
            let parameters = self.context.parameters(types);
            let slots = || 1 + parameters.iter().flat_map(|each| each.slots()).count();
            let expected = if opcode == INVOKEINTERFACE {
                slots()
            } else {
                0
            };
            if usize::from(count) != expected || zero != 0 {
                return reject("its last two operands are wrong");
            }
        }
        Ok(Call {
            opcode,
            index,
            is_constructor,
            owner,
            types,
        })
    }

    #[inline(always)]
    fn member(&self, index: u16, fits: impl Fn(MemberKind) -> bool) -> Step<MemberRef<'a>> {
        match self.context.pool.member(index) {
            Some(member) if fits(member.kind) => Ok(member),
            _ => reject(format_args!(
                "constant {index} is not the kind of member that it needs"
            )),
        }
    }

    fn call_site(&self, index: u16) -> Step<(&'a [u8], u16)> {
        if let Some(Constant::InvokeDynamic(_, name_and_type)) = self.context.pool.get(index)
            && let Some(found) = self.context.pool.name_and_type(name_and_type)
        {
            return Ok(found);
        }
        reject(format_args!("constant {index} is not a call site"))
    }

    /// `invokespecial` reaches only this class, its superclasses and its direct interfaces.
    fn require_special_owner(&mut self, owner: Type, kind: MemberKind) -> Step {
        let context = &mut *self.context;
        let class = context.class;
        let is_allowed = if context.infers {
            owner == context.this || context.superclasses.contains(&owner)
        } else {
            context.budget.spend(class.interfaces().len())?;
            owner == context.this
                || context.superclasses.first() == Some(&owner)
                || class
                    .interfaces()
                    .iter()
                    .any(|direct| context.named(direct.internal_name()) == owner)
                || (context.is_assignable(context.this, owner)? && kind == MemberKind::Method)
        };
        if is_allowed {
            return Ok(());
        }
        reject(format_args!(
            "invokespecial cannot reach {}",
            context.show(owner)
        ))
    }

    #[inline(always)]
    pub fn access_field(&mut self, field: FieldAccess) -> Step {
        let is_read = matches!(field.opcode, GETSTATIC | GETFIELD);
        if !is_read {
            self.pop(field.value)?;
        }
        if field.opcode >= GETFIELD {
            let receiver = self.frame.pop_slot()?;
            // A constructor may set its class's own fields before it calls super().
            let is_early = receiver == Type::UNINITIALIZED_THIS
                && !is_read
                && self.is_own_field(field.index, field.owner)?;
            if !is_early {
                self.require(receiver, field.owner)?;
                self.guard_protected(field.index, field.owner, receiver)?;
            }
        }
        if is_read {
            self.frame.push(field.value);
        }
        Ok(())
    }

    fn is_own_field(&self, index: u16, owner: Type) -> Step<bool> {
        let named = self.member(index, |_| true)?;
        let fields = &self.context.class.declaration.fields;
        Ok(owner == self.context.this
            && fields
                .find(Signature::new(named.name, named.descriptor))
                .is_some())
    }

    #[inline(always)]
    pub fn call(&mut self, call: Call) -> Step {
        for position in (call.types.start..call.types.end - 1).rev() {
            self.pop(self.context.types[position as usize])?;
        }
        match call.opcode {
            INVOKESPECIAL if call.is_constructor => self.construct(call.index, call.owner)?,
            INVOKESPECIAL => _ = self.pop(self.context.this)?,
            INVOKEINTERFACE => {
                let receiver = self.pop(call.owner)?;
                let numbers = receiver.class_number().zip(call.owner.class_number());
                if let Some(numbers) =
                    numbers.filter(|_| ![call.owner, Type::OBJECT].contains(&receiver))
                {
                    self.context.note_interface_call(numbers.into())?;
                }
            }
            INVOKEVIRTUAL => {
                let receiver = self.pop(call.owner)?;
                self.guard_protected(call.index, call.owner, receiver)?;
            }
            _ => {}
        }
        self.push_result(self.context.last(call.types));
        Ok(())
    }

    fn construct(&mut self, index: u16, owner: Type) -> Step {
        let receiver = self.frame.pop_slot()?;
        let (initialized, is_its_constructor) = if let Some(pc) = receiver.created_at() {
            let new = Instruction::at(self.code.bytecode, pc.into());
            let created = self.context.class_at(new.map_or(0, |new| new.constant()))?;
            self.guard_protected(index, owner, created)?;
            (created, created == owner)
        } else if receiver == Type::UNINITIALIZED_THIS {
            self.frame.this_uninitialized = false;
            let this = self.context.this;
            (
                this,
                owner == this || self.context.superclasses.first() == Some(&owner),
            )
        } else {
            return self.mismatch("an uninitialised object", receiver);
        };
        if !is_its_constructor {
            return reject(format_args!(
                "it calls another class's constructor on {}",
                self.context.show(initialized)
            ));
        }
        self.context.budget.spend(self.frame.view().size())?;
        self.frame.replace(receiver, initialized);
        Ok(())
    }

    /// A protected member of a superclass in another package is usable only on objects of this class.
    #[inline]
    fn guard_protected(&mut self, index: u16, owner: Type, receiver: Type) -> Step {
        let (class, this) = (self.context.class, self.context.this);
        let distance = self
            .context
            .superclasses
            .iter()
            .position(|each| *each == owner);
        let Some(superclass) = distance
            .filter(|_| receiver != this)
            .and_then(|n| class.lineage().nth(n + 1))
        else {
            return Ok(());
        };
        let named = self.member(index, |_| true)?;
        let signature = Signature::new(named.name, named.descriptor);
        self.context
            .budget
            .spend(superclass.search_cost(signature))?;
        let member = match named.kind {
            MemberKind::Field => superclass.find_field(signature),
            _ => superclass.find_class_method(signature),
        };
        let is_guarded = member.is_some_and(|member| {
            member.access().has(Access::PROTECTED) && !member.class.shares_package(class)
        });
        // Arrays have a public `clone`, which class files spell as Object's protected one.
        let clones_array =
            owner == Type::OBJECT && receiver.dimensions() > 0 && named.name == b"clone";
        if !is_guarded || clones_array {
            return Ok(());
        }
        let is_mere_object = receiver == Type::OBJECT && !self.context.infers;
        if !is_mere_object && self.context.is_assignable(receiver, this)? {
            return Ok(());
        }
        reject(format_args!(
            "it uses a protected member on {}",
            self.context.show(receiver)
        ))
    }
}
