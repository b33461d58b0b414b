//! Applies an instruction to the types in a frame (JVMS 4.10.1.9). Where control goes next is the
//! driver's concern.

use super::context::{Context, Method};
use super::decode::{ANY, Op};
use super::frame::Frame;
use super::types::Type;
use super::{Step, reject};
use crate::classfile::{Access, Code};
use crate::link::declaration::CONSTRUCTOR;

/// A JVM that computes with types instead of values.
pub struct Machine<'m, 'a> {
    pub context: &'m mut Context<'a>,
    pub code: &'m Code<'a>,
    pub frame: &'m mut Frame,
    result: Type,
    is_constructor: bool,
}

impl<'m, 'a> Machine<'m, 'a> {
    /// Sets up the frame with which the method starts.
    pub fn enter(
        context: &'m mut Context<'a>,
        method: &'m Method<'a>,
        frame: &'m mut Frame,
    ) -> Self {
        let declared = context.class.method(method.position);
        let is_constructor = declared.signature().name == CONSTRUCTOR;
        frame.locals.clear();
        frame.stack.clear();
        frame.this_uninitialized = is_constructor && context.this != Type::OBJECT;
        if frame.this_uninitialized {
            frame.locals.push(Type::UNINITIALIZED_THIS);
        } else if !declared.access().has(Access::STATIC) {
            frame.locals.push(context.this);
        }
        let types = context.descriptor_at(method.descriptor);
        frame.locals.extend(
            context
                .parameters(types)
                .iter()
                .flat_map(|each| each.slots()),
        );
        Self {
            result: context.last(types),
            context,
            code: &method.code,
            frame,
            is_constructor,
        }
    }

    #[inline(always)]
    pub fn execute(&mut self, op: &Op<'_>) -> Step {
        match *op {
            Op::Push(value) => self.frame.push(value),
            Op::Compute([first, second], result) => {
                for operand in [second, first] {
                    if operand != Type::VOID {
                        self.pop(operand)?;
                    }
                }
                self.push_result(result);
            }
            Op::Load(family, index) => {
                let value = self.read_local(family, index)?;
                self.frame.push(value);
            }
            Op::Store(family, index) => self.store(family, index.into())?,
            Op::Increment(index) => _ = self.read_local(Type::INT, index)?,
            Op::ArrayLoad(family) => {
                let component = self.pop_index_and_array(family)?;
                self.frame.push(component.widened());
            }
            Op::ArrayStore(family) => {
                self.pop(family.widened())?;
                self.pop_index_and_array(family)?;
            }
            Op::ArrayLength => {
                let array = self.frame.pop_slot()?;
                if array != Type::NULL && array.dimensions() == 0 {
                    return self.mismatch("an array", array);
                }
                self.frame.push(Type::INT);
            }
            Op::NewArray(lengths, array) => {
                for _ in 0..lengths {
                    self.pop(Type::INT)?;
                }
                self.frame.push(array);
            }
            Op::New => self.create()?,
            Op::Pop(slots) => {
                let start = self.frame.group_below(self.frame.stack.len(), slots)?;
                self.frame.stack.truncate(start);
            }
            Op::Duplicate(slots, under) => {
                let top = self.frame.group_below(self.frame.stack.len(), slots)?;
                let below = self.frame.group_below(top, under)?;
                for offset in 0..usize::from(slots) {
                    let copied = self.frame.stack[top + 2 * offset];
                    self.frame.stack.insert(below + offset, copied);
                }
            }
            Op::Swap => {
                let top = self.frame.group_below(self.frame.stack.len(), 1)?;
                let below = self.frame.group_below(top, 1)?;
                self.frame.stack.swap(top, below);
            }
            Op::Monitor => self.pop_object(!self.context.infers)?,
            Op::Branch(count, family, _) => {
                for _ in 0..count {
                    if family == ANY {
                        self.pop_object(count == 1 || !self.context.infers)?;
                    } else {
                        self.pop(family)?;
                    }
                }
            }
            Op::Switch(_) => _ = self.pop(Type::INT)?,
            Op::Goto(_) => {}
            Op::Jsr(_) | Op::Ret(_) if !self.context.infers => {
                return reject("jsr and ret are not allowed with stack maps");
            }
            Op::Jsr(entry) => self.frame.push(Type::return_address(entry as u16)),
            Op::Ret(_) => {}
            Op::Return(family) => self.leave(family)?,
            Op::Throw => _ = self.pop(Type::THROWABLE)?,
            Op::Field(access) => self.access_field(access)?,
            Op::Call(call) => self.call(call)?,
        }
        if self.frame.stack.len() > self.code.max_stack.into() {
            return reject("the stack grows beyond max_stack");
        }
        Ok(())
    }

    /// Pops a value that is assignable to `expected`, and gives its own type.
    #[inline(always)]
    pub fn pop(&mut self, expected: Type) -> Step<Type> {
        if let Some(second) = expected.second_slot() {
            let found = self.frame.pop_slot()?;
            if found != second {
                return self.mismatch(expected.keyword(), found);
            }
        }
        let found = self.frame.pop_slot()?;
        self.require(found, expected)?;
        Ok(found)
    }

    #[inline(always)]
    pub fn require(&mut self, found: Type, expected: Type) -> Step {
        if self.context.is_assignable(found, expected)? {
            return Ok(());
        }
        self.mismatch(&self.context.show(expected), found)
    }

    #[inline]
    pub fn push_result(&mut self, result: Type) {
        if result != Type::VOID {
            self.frame.push(result);
        }
    }

    #[cold]
    pub fn mismatch<T>(&self, expected: &str, found: Type) -> Step<T> {
        reject(format_args!(
            "expected {expected} but found {}",
            self.context.show(found)
        ))
    }

    fn pop_object(&mut self, allow_uninitialized: bool) -> Step {
        let found = self.frame.pop_slot()?;
        if found.is_reference() || (allow_uninitialized && found.is_uninitialized()) {
            return Ok(());
        }
        self.mismatch("a reference", found)
    }

    #[inline(always)]
    fn read_local(&self, family: Type, index: u16) -> Step<Type> {
        let (frame, index) = (self.frame.view(), usize::from(index));
        let found = frame.local(index);
        let fits = match family {
            ANY => found.is_reference() || found.is_uninitialized(),
            _ => {
                found == family
                    && family
                        .second_slot()
                        .is_none_or(|end| frame.local(index + 1) == end)
            }
        };
        if fits {
            return Ok(found);
        }
        self.mismatch(
            &format!("{} in variable {index}", self.context.show(family)),
            found,
        )
    }

    #[inline]
    fn store(&mut self, family: Type, index: usize) -> Step {
        let value = if family == ANY {
            self.frame.pop_slot()?
        } else {
            self.pop(family)?
        };
        let is_address =
            value.is_reference() || value.is_uninitialized() || value.returns_from().is_some();
        if family == ANY && !is_address {
            return self.mismatch("a reference", value);
        }
        self.context
            .budget
            .spend(index.saturating_sub(self.frame.locals.len()))?;
        self.frame.set_local(index, value);
        if let Some(second) = value.second_slot() {
            self.frame.set_local(index + 1, second);
        }
        Ok(())
    }

    /// Gives the type of the array's components.
    fn pop_index_and_array(&mut self, family: Type) -> Step<Type> {
        self.pop(Type::INT)?;
        let array = self.frame.pop_slot()?;
        match (family, array.component()) {
            (ANY, _) if array == Type::NULL => Ok(Type::NULL),
            _ if array == Type::NULL => Ok(family),
            (ANY, Some(component)) if component.is_reference() => Ok(component),
            (Type::BYTE, Some(Type::BOOLEAN)) => Ok(family),
            (_, Some(component)) if component == family => Ok(family),
            _ => self.mismatch(&self.context.show(family.array(1)), array),
        }
    }

    fn create(&mut self) -> Step {
        let created = Type::uninitialized(self.context.pc);
        if self.context.infers {
            // An object from an earlier pass through this instruction must not pass for this one.
            self.context.budget.spend(self.frame.view().size())?;
            if self.frame.stack.contains(&created) {
                return reject("the object that it made before is still uninitialised");
            }
            self.frame.replace(created, Type::TOP);
        }
        self.frame.push(created);
        Ok(())
    }

    fn leave(&mut self, family: Type) -> Step {
        let declared = if self.result.is_reference() {
            ANY
        } else {
            self.result
        };
        if family != declared {
            return reject(format_args!(
                "the method must return {}",
                self.context.show(self.result)
            ));
        }
        if family != Type::VOID {
            self.pop(self.result)?;
        } else if self.is_constructor && self.frame.this_uninitialized {
            return reject("the constructor returns before it has called super() or this()");
        }
        Ok(())
    }
}
