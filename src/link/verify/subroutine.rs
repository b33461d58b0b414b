//! The `jsr` subroutines that are active at a point of a method (JVMS 4.10.2.5).

use std::collections::BTreeSet;

use super::types::Type;
use super::{Step, reject};

/// Outermost first.
#[derive(Clone, Default)]
pub struct Subroutines(Vec<Subroutine>);

#[derive(Clone)]
struct Subroutine {
    entry: u16,
    /// The variables used since its `jsr`. The others keep the types that each caller gave them.
    touched: BTreeSet<u16>,
}

impl Subroutines {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The memory and work that a copy takes, in slots.
    pub fn size(&self) -> usize {
        self.0
            .iter()
            .map(|active| 16 + 4 * active.touched.len())
            .sum::<usize>()
            + self.0.len().pow(2)
    }

    pub fn enter(&mut self, entry: u16) -> Step {
        if self.0.iter().any(|active| active.entry == entry) {
            return reject("a subroutine calls itself");
        }
        self.0.push(Subroutine {
            entry,
            touched: BTreeSet::new(),
        });
        Ok(())
    }

    pub fn touch(&mut self, variable: u16) {
        for active in &mut self.0 {
            active.touched.insert(variable);
        }
    }

    /// Returns from the subroutine at `entry`, and from any that it called. Gives the variables
    /// for the caller, from those that it had at its `jsr` and those at the `ret`.
    pub fn leave(&mut self, entry: u16, at_jsr: &[Type], at_ret: &[Type]) -> Step<Vec<Type>> {
        let Some(depth) = self.0.iter().rposition(|active| active.entry == entry) else {
            return reject("it returns from a subroutine that is not active");
        };
        let mut locals = at_jsr.to_vec();
        locals.resize(at_jsr.len().max(at_ret.len()), Type::TOP);
        for variable in self.0[depth].touched.iter().copied().map(usize::from) {
            if let Some(local) = locals.get_mut(variable) {
                *local = at_ret.get(variable).copied().unwrap_or(Type::TOP);
            }
        }
        self.0.truncate(depth);
        Ok(locals)
    }

    /// Keeps the subroutines that are active on both paths. Tells whether anything changed.
    pub fn merge(&mut self, arriving: &Self) -> bool {
        let (mut unmatched, mut changed) = (&arriving.0[..], false);
        self.0.retain_mut(|standing| {
            let Some(found) = unmatched
                .iter()
                .position(|other| other.entry == standing.entry)
            else {
                changed = true;
                return false;
            };
            for variable in &unmatched[found].touched {
                changed |= standing.touched.insert(*variable);
            }
            unmatched = &unmatched[found + 1..];
            true
        });
        changed
    }
}
