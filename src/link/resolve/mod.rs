//! Resolution (JVMS 5.4.3) of the symbolic references that a class's code uses. Constants that no
//! instruction or handler uses are never resolved by a JVM, and so not here either.

mod target;

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::budget::{Budget, Exhausted};
use super::declaration::{CLASS_INITIALIZER, CONSTRUCTOR};
use super::lookup::MemberOf;
use super::reference::Target;
use super::{Fault, Finding};
use crate::classfile::opcode::*;
use crate::classfile::{
    Access, ClassFile, Code, Constant, ConstantPool, FormatError, Rows, handle_kind,
};
use crate::limits::class::MAX_REFERENCE_USES;
use crate::{Class, ClassLoader, Result};

/// A target, or none for a descriptor or an array of primitives.
type Outcome = Result<Option<Target>, Arc<Fault>>;

/// What a [`Resolution`] holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keep {
    Everything,
    /// No target, and only the uses that fail.
    Faults,
}

/// The outcomes of a class's references, and the instructions that use them.
#[derive(Default)]
pub(super) struct Resolution {
    pub outcomes: Vec<Outcome>,
    /// In order of method.
    uses: Vec<Use>,
}

#[derive(Clone, Copy)]
pub(super) struct Use {
    /// The method's position in the class, and the instruction's in the method.
    pub site: (u16, u16),
    /// The instruction, or for a method handle the one that it stands for.
    pub opcode: u8,
    outcome: u32,
}

impl Resolution {
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.uses.iter().filter_map(|used| {
            let fault = self.outcome(used).as_ref().err()?.clone();
            Some(Finding {
                site: Some(used.site),
                fault,
            })
        })
    }

    pub fn uses_in(&self, method: u16) -> impl Iterator<Item = &Use> {
        let first = self.uses.partition_point(|used| used.site.0 < method);
        self.uses[first..]
            .iter()
            .take_while(move |used| used.site.0 == method)
    }

    pub fn outcome(&self, used: &Use) -> &Outcome {
        &self.outcomes[used.outcome as usize]
    }
}

/// A constant, and all else that the outcome of resolving it depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Request {
    index: u16,
    opcode: u8,
    /// Whether the method that makes it has a licence: see [`licensed_opcode`].
    is_licensed: bool,
}

impl Request {
    /// A constant that is loaded or named, with no more demands than that.
    fn plain(index: u16) -> Self {
        Self {
            index,
            opcode: LDC,
            is_licensed: false,
        }
    }
}

struct Resolver<'a> {
    class: &'a Arc<Class>,
    loader: &'a ClassLoader,
    pool: &'a ConstantPool<'a>,
    /// Each bootstrap method's handle and arguments.
    bootstraps: Vec<(u16, Rows<'a, 1>)>,
    /// By constant pool index, the classes that are loaded and accessible.
    classes: Vec<Option<Arc<Class>>>,
    answered: HashMap<Request, u32>,
    keep: Keep,
    /// How many there have been, kept or not.
    uses: usize,
    budget: Budget,
    resolution: Resolution,
}

pub(super) async fn resolve(
    class: &Arc<Class>,
    loader: &ClassLoader,
    keep: Keep,
) -> Result<Resolution> {
    let file = class.file()?;
    let constants = usize::from(file.pool().count());
    let mut resolver = Resolver {
        class,
        loader,
        pool: file.pool(),
        bootstraps: bootstraps(&file).unwrap_or_default(),
        classes: vec![None; constants],
        answered: HashMap::with_capacity(constants / 4),
        keep,
        uses: 0,
        budget: Budget::of(class),
        resolution: Resolution::default(),
    };
    resolver.resolution.outcomes.reserve(constants / 4);
    let mut requests = Vec::new();
    for (position, method) in (0..u16::MAX).zip(file.methods()) {
        if let Some(code) = Code::of(&method, file.pool()) {
            resolver
                .collect(position, &code, &mut requests)
                .map_err(|limit| limit.error(class.name()))?;
            resolver.uses += requests.len();
            for (pc, request) in requests.drain(..) {
                let outcome = match resolver.answered.get(&request) {
                    Some(known) => *known,
                    None => resolver.answer(request).await?,
                };
                let used = Use {
                    site: (position, pc),
                    opcode: request.opcode,
                    outcome,
                };
                if keep == Keep::Everything || resolver.resolution.outcome(&used).is_err() {
                    resolver.resolution.uses.push(used);
                }
            }
        }
    }
    Ok(resolver.resolution)
}

fn bootstraps<'a>(file: &ClassFile<'a>) -> Result<Vec<(u16, Rows<'a, 1>)>, FormatError> {
    let Some(attribute) = file.attribute("BootstrapMethods") else {
        return Ok(Vec::new());
    };
    let mut reader = attribute.reader();
    (0..reader.u16()?)
        .map(|_| Ok((reader.u16()?, reader.rows()?)))
        .collect()
}

/// The instruction whose usual rule is relaxed in this method. An initialiser may write final
/// fields. A bridge in an abstract class may call an abstract method through `super`: javac writes
/// such bridges, and overrides them in every subclass that implements the method.
fn licensed_opcode(method: MemberOf<'_>) -> Option<u8> {
    let is_abstract = method.class.access().has(Access::ABSTRACT);
    match method.signature().name {
        CLASS_INITIALIZER => Some(PUTSTATIC),
        CONSTRUCTOR => Some(PUTFIELD),
        _ => (is_abstract && method.access().has(Access::BRIDGE)).then_some(INVOKESPECIAL),
    }
}

impl Resolver<'_> {
    /// Lists the classes, members and descriptors that a method needs, each with its position.
    fn collect(
        &mut self,
        method: u16,
        code: &Code<'_>,
        requests: &mut Vec<(u16, Request)>,
    ) -> Result<(), Exhausted> {
        let licensed = licensed_opcode(self.class.method(method));
        for instruction in code.instructions().flatten() {
            let (pc, opcode, index) = (instruction.pc, instruction.opcode, instruction.constant());
            match opcode {
                GETSTATIC..=INVOKEINTERFACE | NEW => {
                    let is_licensed = licensed == Some(opcode);
                    requests.push((
                        pc,
                        Request {
                            index,
                            opcode,
                            is_licensed,
                        },
                    ));
                }
                ANEWARRAY | CHECKCAST | INSTANCEOF | MULTIANEWARRAY => {
                    requests.push((pc, Request::plain(index)))
                }
                LDC..=LDC2_W | INVOKEDYNAMIC => {
                    self.expand(index, &mut |request| requests.push((pc, request)))?
                }
                _ => continue,
            }
            if self.uses + requests.len() > MAX_REFERENCE_USES {
                return Err(Exhausted("references"));
            }
        }
        let handlers = code.handlers().filter(|handler| handler.catches != 0);
        requests.extend(handlers.map(|handler| (handler.target, Request::plain(handler.catches))));
        Ok(())
    }

    /// Takes a loadable constant or call site apart into what it needs (JVMS 5.4.3.5, 5.4.3.6).
    fn expand(&mut self, first: u16, need: &mut impl FnMut(Request)) -> Result<(), Exhausted> {
        // Computed constants can be each other's arguments, even in a cycle.
        let (mut nested, mut seen) = (Vec::new(), HashSet::default());
        let mut next = Some(first);
        while let Some(index) = next {
            if let Some(
                Constant::Dynamic(bootstrap, name_and_type)
                | Constant::InvokeDynamic(bootstrap, name_and_type),
            ) = self.pool.get(index)
                && let Some((_, descriptor)) = self.pool.name_and_type(name_and_type)
                && let Some((handle, arguments)) = self.bootstraps.get(usize::from(bootstrap))
            {
                need(Request::plain(descriptor));
                for [part] in std::iter::once([*handle]).chain(arguments.clone()) {
                    self.budget.spend(100)?;
                    match self.pool.get(part) {
                        Some(Constant::Dynamic(..)) => {
                            nested.extend(seen.insert(part).then_some(part))
                        }
                        _ => self.expand_simple(part, need),
                    }
                }
            } else {
                self.expand_simple(index, need);
            }
            next = nested.pop();
        }
        Ok(())
    }

    fn expand_simple(&self, index: u16, need: &mut impl FnMut(Request)) {
        match self.pool.get(index) {
            Some(Constant::Class(_)) => need(Request::plain(index)),
            Some(Constant::MethodType(descriptor)) => need(Request::plain(descriptor)),
            Some(Constant::MethodHandle(kind, index)) => {
                let Some(member) = self.pool.member(index) else {
                    return;
                };
                if kind == handle_kind::NEW_INVOKE_SPECIAL {
                    need(Request {
                        opcode: NEW,
                        ..Request::plain(member.class)
                    });
                }
                need(Request {
                    opcode: handle_kind::opcode(kind),
                    ..Request::plain(index)
                });
                need(Request::plain(member.descriptor_index));
            }
            _ => {}
        }
    }

    /// Resolves a new request, and gives the number of its outcome.
    async fn answer(&mut self, request: Request) -> Result<u32> {
        let outcome = match self.target(request).await {
            Ok(target) => Ok(target),
            Err(failure) => Err(failure.into_fault()?),
        };
        if let Err(fault) = &outcome {
            let spent = self.budget.keep([&fault.cause]);
            spent.map_err(|limit| limit.error(self.class.name()))?;
        }
        let number = self.resolution.outcomes.len() as u32;
        self.resolution.outcomes.push(outcome);
        self.answered.insert(request, number);
        Ok(number)
    }
}
