//! Bytecode verification (JVMS 4.9, 4.10).
//!
//! [`decode`] checks each instruction's operands and [`execute`] applies it to a frame of types.
//! Two drivers decide which frames meet: [`type_check`] reads them from stack maps, and
//! [`inference`] computes them for class files older than Java 6. Both load other classes exactly
//! where HotSpot does, so a missing class is an error here only if it is one there.

mod assign;
mod context;
mod decode;
mod execute;
mod frame;
mod inference;
mod layout;
mod members;
mod stack_map;
mod subroutine;
mod type_check;
mod types;

use std::fmt::Display;
use std::sync::Arc;

use self::context::{Context, Method};
use self::execute::Machine;
use super::budget::Exhausted;
use super::{Failure, Fault, Finding, LinkageError};
use crate::classfile::{ClassFile, Code, FormatError, major_version};
use crate::{Class, ClassLoader, Result};

/// Why the verifier left a method.
enum Stop {
    /// The method is invalid.
    Rejected(LinkageError, String),
    /// Its stack map cannot be read, for which HotSpot allows no second try.
    Unreadable(FormatError),
    /// A class that the verifier needed did not load, or a limit was passed.
    Failed(Failure),
    /// A class is on its way from a slow source. The method is begun again once it has arrived.
    Suspended,
    Exhausted(Exhausted),
}

type Step<T = ()> = Result<T, Box<Stop>>;

#[cold]
fn reject<T>(reason: impl Display) -> Step<T> {
    Err(Box::new(Stop::Rejected(
        LinkageError::Verify,
        reason.to_string(),
    )))
}

#[cold]
fn malformed<T>(reason: impl Display) -> Step<T> {
    Err(Box::new(Stop::Rejected(
        LinkageError::ClassFormat,
        reason.to_string(),
    )))
}

impl From<FormatError> for Box<Stop> {
    fn from(error: FormatError) -> Self {
        Self::new(Stop::Unreadable(error))
    }
}

impl From<Exhausted> for Box<Stop> {
    fn from(exhausted: Exhausted) -> Self {
        Self::new(Stop::Exhausted(exhausted))
    }
}

/// What verification found in a class.
#[derive(Default)]
pub(super) struct Verdict {
    /// The first fault of each method that has one.
    pub findings: Vec<Finding>,
    pub interface_calls: Vec<InterfaceCall>,
    /// Whether the first fault is one that the other verifier might not share.
    may_retry: bool,
}

/// An `invokeinterface` whose receiver has another type, which the verifier takes on trust.
pub(super) struct InterfaceCall {
    pub site: (u16, u16),
    pub receiver: Box<[u8]>,
    pub interface: Box<[u8]>,
}

pub(super) async fn verify(class: &Arc<Class>, loader: &ClassLoader) -> Result<Verdict> {
    let file = class.file()?;
    let mut context = Context::new(class, loader, file.pool());
    context.infers = file.major_version() < major_version(6);
    let verdict = methods(&mut context, &file).await?;
    // Java 6 introduced stack maps, and lets a class whose maps are wrong or absent do without.
    if verdict.may_retry && file.major_version() == major_version(6) {
        context.infers = true;
        return methods(&mut context, &file).await;
    }
    Ok(verdict)
}

async fn methods<'a>(context: &mut Context<'a>, file: &ClassFile<'a>) -> Result<Verdict> {
    let (mut verdict, mut buffers) = (Verdict::default(), Buffers::default());
    for (position, member) in (0..u16::MAX).zip(file.methods()) {
        let Some(code) = Code::of(&member, file.pool()) else {
            continue;
        };
        let method = Method {
            position,
            descriptor: member.descriptor,
            code,
        };
        while let Err(stop) = buffers.verify(context, &method) {
            let (class, pc) = (context.class, context.pc);
            let invalid = |error, reason: &dyn Display| {
                let method = class.method(position);
                Fault::of(
                    error,
                    class,
                    format_args!("{method} is invalid at offset {pc}: {reason}"),
                )
            };
            let fault = match *stop {
                Stop::Suspended => {
                    context.await_class().await;
                    continue;
                }
                Stop::Rejected(error, reason) => {
                    verdict.may_retry |= verdict.findings.is_empty();
                    invalid(error, &reason)
                }
                Stop::Unreadable(error) => invalid(LinkageError::ClassFormat, &error),
                Stop::Failed(failure) => failure.into_fault()?,
                Stop::Exhausted(exhausted) => return Err(exhausted.error(class.name())),
            };
            let spent = context.budget.keep([&fault.cause]);
            spent.map_err(|limit| limit.error(class.name()))?;
            verdict.findings.push(Finding {
                site: Some((position, pc)),
                fault,
            });
            break;
        }
        verdict
            .interface_calls
            .extend(context.take_interface_calls(position));
    }
    Ok(verdict)
}

/// Memory that one method after another reuses.
#[derive(Default)]
struct Buffers {
    frame: frame::Frame,
    layout: layout::Layout,
    stack_map: stack_map::StackMap,
}

impl Buffers {
    fn verify<'a>(&mut self, context: &mut Context<'a>, method: &Method<'a>) -> Step {
        self.layout.scan(context, &method.code)?;
        let infers = context.infers;
        let mut machine = Machine::enter(context, method, &mut self.frame);
        if infers {
            inference::run(&mut machine, &mut self.layout)
        } else {
            type_check::run(&mut machine, &mut self.layout, &mut self.stack_map)
        }
    }
}
