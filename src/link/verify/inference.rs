//! Verification by type inference (JVMS 4.10.2): frames flow along every path until none changes.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::context::Context;
use super::decode::Op;
use super::execute::Machine;
use super::frame::{Frame, FrameView};
use super::layout::Layout;
use super::subroutine::Subroutines;
use super::types::Type;
use super::{Step, reject};
use crate::limits::class::MAX_FRAME_SLOTS;
use crate::link::budget::Exhausted;

pub fn run<'a>(machine: &mut Machine<'_, 'a>, layout: &mut Layout) -> Step {
    let mut program = Program::decode(machine, layout)?;
    layout.read_handlers(machine.context, machine.code)?;
    if !layout.handlers().is_empty() && machine.code.max_stack == 0 {
        return reject("max_stack leaves no room for an exception");
    }
    for (handler, _) in layout.handlers() {
        program.keeps_frame[usize::from(handler.target)] = true;
    }
    let mut flow = Flow {
        program: &program,
        layout,
        joins: Joins::default(),
        returns: HashMap::default(),
    };
    flow.joins.merge(
        machine.context,
        0,
        machine.frame.view(),
        &Subroutines::default(),
    )?;
    let mut sweep = 0;
    while let Some(start) = flow.joins.take_changed(sweep) {
        flow.follow(machine, start)?;
        sweep = start.saturating_add(1);
    }
    Ok(())
}

/// A method's instructions. Operands are checked even in those that are never reached.
struct Program<'a> {
    ops: Vec<(u16, Op<'a>)>,
    /// By position, whether a frame is kept there: where paths join, and at each `jsr` and `ret`.
    keeps_frame: Vec<bool>,
    /// By subroutine entry, the indices in `ops` of the instructions that call it.
    callers: HashMap<u16, Vec<usize>>,
}

impl<'a> Program<'a> {
    fn decode(machine: &mut Machine<'_, 'a>, layout: &Layout) -> Step<Self> {
        let mut program = Self {
            ops: Vec::new(),
            keeps_frame: vec![false; machine.code.bytecode.len()],
            callers: HashMap::default(),
        };
        for instruction in machine.code.instructions().flatten() {
            machine.context.pc = instruction.pc;
            let op = machine.decode(instruction)?;
            op.for_targets(|target| {
                let Some(target) = layout.instruction_at(target) else {
                    return reject(format_args!("its target {target} is not an instruction"));
                };
                program.keeps_frame[usize::from(target)] = true;
                Ok(())
            })?;
            if let Op::Jsr(entry) = op {
                program
                    .callers
                    .entry(entry as u16)
                    .or_default()
                    .push(program.ops.len());
            }
            program.keeps_frame[usize::from(instruction.pc)] |=
                matches!(op, Op::Jsr(_) | Op::Ret(_));
            program.ops.push((instruction.pc, op));
        }
        Ok(program)
    }

    /// The position of the instruction after the one at this index.
    fn after(&self, index: usize) -> Step<u16> {
        match self.ops.get(index + 1) {
            Some((pc, _)) => Ok(*pc),
            None => reject("execution runs past the end of the code"),
        }
    }
}

/// What is known so far at the positions that keep a frame.
#[derive(Default)]
struct Joins {
    states: BTreeMap<u16, (Frame, Subroutines)>,
    changed: BTreeSet<u16>,
    slots: usize,
}

impl Joins {
    /// The next changed position from `sweep` on, or else the first.
    fn take_changed(&mut self, sweep: u16) -> Option<u16> {
        let next = *self
            .changed
            .range(sweep..)
            .next()
            .or(self.changed.first())?;
        self.changed.take(&next)
    }

    fn merge(
        &mut self,
        context: &mut Context<'_>,
        pc: u16,
        frame: FrameView<'_>,
        active: &Subroutines,
    ) -> Step {
        let size = frame.size() + active.size();
        context.budget.spend(16 + size)?;
        let Some((standing, standing_active)) = self.states.get_mut(&pc) else {
            self.slots += size;
            if self.slots > MAX_FRAME_SLOTS {
                return Err(Exhausted("slots in the frames of one method").into());
            }
            let mut first = Frame::default();
            first.assign(frame);
            self.states.insert(pc, (first, active.clone()));
            self.changed.insert(pc);
            return Ok(());
        };
        if standing.stack.len() != frame.stack.len() {
            return reject(format_args!(
                "paths reach {pc} with stacks of different heights"
            ));
        }
        let mut changed = standing.locals.len() > frame.locals.len()
            || (frame.this_uninitialized && !standing.this_uninitialized);
        standing.locals.truncate(frame.locals.len());
        standing.this_uninitialized |= frame.this_uninitialized;
        for (slot, arriving) in standing.stack.iter_mut().zip(frame.stack) {
            let merged = context.merge(*arriving, *slot)?;
            if merged == Type::TOP && *slot != Type::TOP {
                return reject(format_args!(
                    "paths reach {pc} with different types on the stack"
                ));
            }
            changed |= std::mem::replace(slot, merged) != merged;
        }
        for (slot, arriving) in standing.locals.iter_mut().zip(frame.locals) {
            let merged = context.merge(*arriving, *slot)?;
            changed |= std::mem::replace(slot, merged) != merged;
        }
        if standing_active.merge(active) || changed {
            self.changed.insert(pc);
        }
        Ok(())
    }
}

struct Flow<'f, 'a> {
    program: &'f Program<'a>,
    layout: &'f Layout,
    joins: Joins,
    /// By the position of a `jsr`, that of the one `ret` that returns to it.
    returns: HashMap<u16, u16>,
}

impl Flow<'_, '_> {
    /// Executes from `start` until control leaves or reaches a position that keeps a frame.
    fn follow(&mut self, machine: &mut Machine<'_, '_>, start: u16) -> Step {
        let program = self.program;
        let (frame, active) = &self.joins.states[&start];
        machine
            .context
            .budget
            .spend(frame.view().size() + active.size())?;
        machine.frame.assign(frame.view());
        let mut active = active.clone();
        // The handlers know the present variables at every position before this one.
        let mut handlers_hold_until = 0;
        let first = program.ops.partition_point(|(pc, _)| *pc < start);
        for (index, (pc, op)) in program.ops.iter().enumerate().skip(first) {
            machine.context.pc = *pc;
            machine.context.budget.spend(8)?;
            if *pc >= handlers_hold_until {
                handlers_hold_until = self.throw(machine, &active)?;
            }
            execute_within(machine, op, &mut active)?;
            if op.calls_constructor() {
                // A constructor can throw after it has changed the object.
                self.throw(machine, &active)?;
            }
            if matches!(op, Op::Store(..) | Op::New) || op.calls_constructor() || !active.is_empty()
            {
                handlers_hold_until = 0;
            }
            match *op {
                Op::Jsr(entry) => {
                    active.enter(entry as u16)?;
                    forget_new_objects(machine.frame);
                    self.joins.changed.extend(self.returns.get(pc));
                }
                Op::Ret(variable) => self.ret(machine, variable, &active)?,
                _ => {}
            }
            let mut jump = |target| {
                self.joins
                    .merge(machine.context, target, machine.frame.view(), &active)
            };
            op.for_targets(|target| jump(target as u16))?;
            if !op.falls_through() {
                break;
            }
            let next = program.after(index)?;
            if program.keeps_frame[usize::from(next)] {
                return jump(next);
            }
        }
        Ok(())
    }

    /// Takes the variables to each handler. Gives the next position at which other handlers apply.
    fn throw(&mut self, machine: &mut Machine<'_, '_>, active: &Subroutines) -> Step<u16> {
        machine.context.budget.spend(self.layout.handlers().len())?;
        self.layout
            .for_handlers_of(machine.context.pc, |target, caught| {
                let thrown = FrameView {
                    stack: &[caught],
                    ..machine.frame.view()
                };
                self.joins.merge(machine.context, target, thrown, active)
            })
    }

    fn ret(&mut self, machine: &mut Machine<'_, '_>, variable: u16, active: &Subroutines) -> Step {
        let (address, pc) = (
            machine.frame.view().local(variable.into()),
            machine.context.pc,
        );
        let Some(entry) = address.returns_from() else {
            return machine.mismatch("a return address", address);
        };
        forget_new_objects(machine.frame);
        for &caller in self.program.callers.get(&entry).into_iter().flatten() {
            machine.context.budget.spend(16)?;
            let (jsr, resumption) = (self.program.ops[caller].0, self.program.after(caller)?);
            if *self.returns.entry(jsr).or_insert(pc) != pc {
                return reject("two ret instructions return to one jsr");
            }
            // A caller that has not been reached yet brings this instruction up again when it is.
            if let Some((at_jsr, _)) = self.joins.states.get(&jsr) {
                let mut outer = active.clone();
                let locals = &outer.leave(entry, &at_jsr.locals, &machine.frame.locals)?;
                self.joins.merge(
                    machine.context,
                    resumption,
                    FrameView {
                        locals,
                        ..machine.frame.view()
                    },
                    &outer,
                )?;
            }
        }
        Ok(())
    }
}

/// Executes an instruction, and notes in the active subroutines which variables it uses.
fn execute_within(machine: &mut Machine<'_, '_>, op: &Op<'_>, active: &mut Subroutines) -> Step {
    if active.is_empty() {
        return machine.execute(op);
    }
    machine
        .context
        .budget
        .spend(machine.frame.view().size() + active.size())?;
    let before = machine.frame.locals.clone();
    machine.execute(op)?;
    match *op {
        Op::Load(family, variable) | Op::Store(family, variable) => {
            (variable..=u16::MAX)
                .zip(family.slots())
                .for_each(|(slot, _)| active.touch(slot));
        }
        Op::Increment(variable) | Op::Ret(variable) => active.touch(variable),
        _ => {
            let pairs = before.iter().zip(&machine.frame.locals).enumerate();
            pairs
                .filter(|(_, (old, new))| old != new)
                .for_each(|(slot, _)| active.touch(slot as u16));
        }
    }
    Ok(())
}

/// Uninitialised objects pass neither into nor out of a subroutine.
fn forget_new_objects(frame: &mut Frame) {
    let slots = frame.locals.iter_mut().chain(&mut frame.stack);
    slots
        .filter(|slot| slot.created_at().is_some())
        .for_each(|slot| *slot = Type::TOP);
}
