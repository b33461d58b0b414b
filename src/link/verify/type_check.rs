//! Verification by type checking (JVMS 4.10.1): one pass, against the frames of the stack map.

use super::context::Context;
use super::decode::Op;
use super::execute::Machine;
use super::frame::FrameView;
use super::layout::Layout;
use super::stack_map::StackMap;
use super::types::Type;
use super::{Step, malformed, reject};

pub fn run(machine: &mut Machine<'_, '_>, layout: &mut Layout, map: &mut StackMap) -> Step {
    layout.read_handlers(machine.context, machine.code)?;
    check_variable_scopes(machine, layout)?;
    map.read(machine, layout)?;
    let (mut next_frame, mut is_reached) = (0, true);
    // The handlers accept the present variables at every position before this one.
    let mut handlers_hold_until = 0;
    for instruction in machine.code.instructions().flatten() {
        let pc = instruction.pc;
        machine.context.pc = pc;
        if map.position(next_frame) == Some(pc) {
            let declared = map.nth(next_frame);
            if is_reached {
                require_match(machine.context, machine.frame.view(), declared, pc.into())?;
            }
            machine.context.budget.spend(declared.size())?;
            machine.frame.assign(declared);
            (next_frame, handlers_hold_until) = (next_frame + 1, 0);
        } else if !is_reached {
            return reject("it follows a jump but has no stack map frame");
        }
        let op = machine.decode(instruction)?;
        let this_uninitialized = machine.frame.this_uninitialized;
        if pc >= handlers_hold_until {
            handlers_hold_until = check_handlers(machine, layout, map, this_uninitialized)?;
        }
        machine.execute(&op)?;
        if op.calls_constructor() {
            // A constructor can throw after it has changed the object.
            check_handlers(machine, layout, map, this_uninitialized)?;
            handlers_hold_until = 0;
        } else if let Op::Store(..) = op {
            handlers_hold_until = 0;
        }
        let frame = machine.frame.view();
        op.for_targets(|target| require_match(machine.context, frame, map.at(target)?, target))?;
        is_reached = op.falls_through();
    }
    if is_reached {
        reject("execution runs past the end of the code")
    } else {
        Ok(())
    }
}

fn check_variable_scopes(machine: &Machine<'_, '_>, layout: &Layout) -> Step {
    for table in machine
        .code
        .attributes
        .named(machine.context.pool, "LocalVariableTable")
    {
        for [start, length, ..] in table.reader().rows::<5>()? {
            if !layout.spans(start.into(), usize::from(start) + usize::from(length)) {
                return malformed("a variable's scope does not line up with the instructions");
            }
        }
    }
    Ok(())
}

/// Gives the next position at which other handlers apply.
fn check_handlers(
    machine: &mut Machine<'_, '_>,
    layout: &Layout,
    map: &StackMap,
    this_uninitialized: bool,
) -> Step<u16> {
    machine.context.budget.spend(layout.handlers().len())?;
    layout.for_handlers_of(machine.context.pc, |target, caught| {
        let thrown = FrameView {
            locals: &machine.frame.locals,
            stack: &[caught],
            this_uninitialized,
        };
        require_match(
            machine.context,
            thrown,
            map.at(target.into())?,
            target.into(),
        )
    })
}

fn require_match(
    context: &mut Context<'_>,
    actual: FrameView<'_>,
    declared: FrameView<'_>,
    at: i64,
) -> Step {
    context.budget.spend(actual.size() + declared.size())?;
    if actual.stack.len() != declared.stack.len() {
        return reject(format_args!(
            "the frame at {at} has a stack of another height"
        ));
    }
    let mut require = |place: &str, index: usize, found: Type, expected: Type| {
        if context.is_assignable(found, expected)? {
            return Ok(());
        }
        let [found, expected] = [found, expected].map(|each| context.show(each));
        reject(format_args!(
            "the frame at {at} expects {expected} in {place} {index} but gets {found}"
        ))
    };
    for (index, expected) in declared.locals.iter().enumerate() {
        require("variable", index, actual.local(index), *expected)?;
    }
    for (index, (found, expected)) in actual.stack.iter().zip(declared.stack).enumerate() {
        require("stack slot", index, *found, *expected)?;
    }
    if actual.this_uninitialized && !declared.this_uninitialized {
        return reject(format_args!(
            "the frame at {at} expects super() or this() to have been called"
        ));
    }
    Ok(())
}
