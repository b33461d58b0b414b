//! Which types may stand for which, under the rules of each verifier.
//!
//! Both take any object for an interface and leave the check to `invokeinterface`.

use std::sync::Arc;

use super::Step;
use super::context::Context;
use super::types::Type;

impl Context<'_> {
    #[inline]
    pub fn is_assignable(&mut self, from: Type, to: Type) -> Step<bool> {
        if from == to || to == Type::TOP {
            return Ok(true);
        }
        if !from.is_reference() || !to.is_reference() || to == Type::NULL {
            return Ok(false);
        }
        if from == Type::NULL || to == Type::OBJECT {
            return Ok(true);
        }
        if self.infers {
            self.is_inferred_subtype(from, to)
        } else {
            self.is_checked_subtype(from, to)
        }
    }

    /// JVMS 4.10.1.2, for two different reference types.
    fn is_checked_subtype(&mut self, from: Type, to: Type) -> Step<bool> {
        let shared = from.dimensions().min(to.dimensions());
        self.budget.spend(shared)?;
        let Some(target) = to
            .element()
            .class_number()
            .filter(|_| to.dimensions() == shared)
        else {
            return Ok(false);
        };
        let from = from.element().array(from.dimensions() - shared);
        match from.class_number() {
            _ if !from.is_reference() => Ok(false),
            _ if to.element() == Type::OBJECT => Ok(true),
            Some(source) => self.is_class_subtype(source, target),
            None => Ok(self.load(target)?.is_interface() && is_array_interface(to.element())),
        }
    }

    /// The same for the old verifier, which takes an array of primitives for an `Object`, and so
    /// lets it stand for any interface.
    fn is_inferred_subtype(&mut self, from: Type, to: Type) -> Step<bool> {
        let Some(target) = to.element().class_number() else {
            return Ok(false);
        };
        if from.dimensions() > to.dimensions() && is_array_interface(to.element()) {
            return Ok(true);
        }
        let (source, dimensions) = as_class_array(from);
        if dimensions < to.dimensions() {
            return Ok(false);
        }
        if to.element() == Type::OBJECT {
            return Ok(true);
        }
        Ok(dimensions == to.dimensions() && self.is_class_subtype(source, target)?)
    }

    fn is_class_subtype(&mut self, source: usize, target: usize) -> Step<bool> {
        let target = self.load(target)?;
        if target.is_interface() {
            return Ok(true);
        }
        let target = Arc::as_ptr(target);
        Ok(self
            .load(source)?
            .lineage()
            .any(|class| Arc::as_ptr(class) == target))
    }

    /// The most specific type that covers both, where two paths meet (JVMS 4.10.2.2).
    #[inline]
    pub fn merge(&mut self, arriving: Type, standing: Type) -> Step<Type> {
        if self.is_assignable(arriving, standing)? {
            return Ok(standing);
        }
        self.common_supertype(arriving, standing)
    }

    fn common_supertype(&mut self, a: Type, b: Type) -> Step<Type> {
        if !a.is_reference() || !b.is_reference() {
            return Ok(Type::TOP);
        }
        if b == Type::NULL || (is_array_interface(a) && b.dimensions() > 0) {
            return Ok(a);
        }
        let mut both = [as_class_array(a), as_class_array(b)];
        both.sort_by_key(|&(_, dimensions)| dimensions);
        let [(first, dimensions), (second, greater)] = both;
        let shallower = Type::class(first as u32);
        let element = if dimensions < greater {
            if is_array_interface(shallower) {
                shallower
            } else {
                Type::OBJECT
            }
        } else if shallower == Type::OBJECT || Type::class(second as u32) == Type::OBJECT {
            Type::OBJECT
        } else {
            self.common_superclass(first, second)?
        };
        Ok(element.array(dimensions))
    }

    fn common_superclass(&mut self, first: usize, second: usize) -> Step<Type> {
        let second = self.load(second)?.clone();
        if second.is_interface() {
            return Ok(Type::OBJECT);
        }
        let first = self.load(first)?.clone();
        self.budget
            .spend(first.supertypes.depth * second.supertypes.depth)?;
        let common = first.lineage().find(|class| second.is_subclass_of(class));
        Ok(common.map_or(Type::OBJECT, |class| self.adopt(class)))
    }
}

fn is_array_interface(candidate: Type) -> bool {
    matches!(candidate, Type::CLONEABLE | Type::SERIALIZABLE)
}

/// A reference type as the number of a class and dimensions: `int[][]` is an `Object[]`.
fn as_class_array(reference: Type) -> (usize, usize) {
    match reference.element().class_number() {
        Some(number) => (number, reference.dimensions()),
        None => (0, reference.dimensions().saturating_sub(1)),
    }
}
