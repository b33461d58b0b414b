//! What the verifier knows about one class: its names, its constants, and the classes it has loaded.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::types::{Type, WELL_KNOWN};
use super::{InterfaceCall, Step, Stop, reject};
use crate::classfile::{Code, ConstantPool, decode, descriptor, major_version};
use crate::link::Failure;
use crate::link::budget::Budget;
use crate::name::binary_name;
use crate::{Class, ClassLoader};

type Loaded = Result<Arc<Class>, Failure>;

/// The method being verified.
pub struct Method<'a> {
    pub position: u16,
    pub descriptor: u16,
    pub code: Code<'a>,
}

/// A descriptor's types, as a place in [`Context::types`]. A method's result is the last.
#[derive(Clone, Copy, Default)]
pub struct Types {
    pub start: u32,
    pub end: u32,
}

pub struct Context<'a> {
    pub class: &'a Arc<Class>,
    pub pool: &'a ConstantPool<'a>,
    pub this: Type,
    /// Nearest first.
    pub superclasses: Vec<Type>,
    /// Whether the rules of type inference apply, rather than those of type checking.
    pub infers: bool,
    /// The instruction under examination.
    pub pc: u16,
    pub budget: Budget,
    pub types: Vec<Type>,
    /// By position in the method, the numbers of the receiver's class and of the interface called.
    interface_calls: BTreeMap<u16, [usize; 2]>,
    /// By constant pool index, the types of a class constant or descriptor. Empty until first used.
    parsed: Vec<Types>,
    numbers: HashMap<Cow<'a, [u8]>, Type>,
    /// By number, each class name and the outcome of loading it.
    names: Vec<(Cow<'a, [u8]>, Option<Loaded>)>,
    loader: &'a ClassLoader,
    arriving: Option<(usize, BoxFuture<'a, Loaded>)>,
}

impl<'a> Context<'a> {
    pub fn new(class: &'a Arc<Class>, loader: &'a ClassLoader, pool: &'a ConstantPool<'a>) -> Self {
        let constants = usize::from(pool.count());
        let expected_names = WELL_KNOWN.len() + constants / 6;
        let mut context = Self {
            class,
            pool,
            this: Type::TOP,
            superclasses: Vec::new(),
            infers: false,
            pc: 0,
            budget: Budget::of(class),
            types: Vec::with_capacity(constants / 2),
            interface_calls: BTreeMap::new(),
            parsed: vec![Types::default(); constants],
            numbers: HashMap::with_capacity(expected_names),
            names: Vec::with_capacity(expected_names),
            loader,
            arriving: None,
        };
        for name in WELL_KNOWN {
            context.named(name);
        }
        context.this = context.named(class.internal_name());
        let supers = class.lineage().skip(1);
        context.superclasses = supers
            .map(|class| context.named(class.internal_name()))
            .collect();
        context
    }

    /// Whether the class file is of this Java release or a later one.
    pub fn since(&self, release: u16) -> bool {
        self.class.declaration.major_version >= major_version(release)
    }

    /// The class or interface of this name.
    pub fn named(&mut self, name: &'a [u8]) -> Type {
        match self.numbers.get(name) {
            Some(known) => *known,
            None => self.number(Cow::Borrowed(name), None),
        }
    }

    /// The type that the class constant at `index` names.
    #[inline]
    pub fn class_at(&mut self, index: u16) -> Step<Type> {
        let Some(name) = self.pool.class_name(index) else {
            return reject(format_args!("constant {index} is not a class"));
        };
        let types = self.cached(index, |context| {
            let named = if name.starts_with(b"[") {
                context.parse(name)
            } else {
                context.named(name)
            };
            context.types.push(named);
        });
        Ok(self.last(types))
    }

    /// The types in the descriptor at `index`, which the format checks have passed.
    #[inline]
    pub fn descriptor_at(&mut self, index: u16) -> Types {
        self.cached(index, |context| {
            for each in descriptor::types(context.pool.utf8(index).unwrap_or_default()) {
                let parsed = context.parse(each).widened();
                context.types.push(parsed);
            }
        })
    }

    /// A field's type, or a method's result.
    #[inline]
    pub fn last(&self, types: Types) -> Type {
        self.types[types.end as usize - 1]
    }

    /// A method's parameters.
    #[inline]
    pub fn parameters(&self, types: Types) -> &[Type] {
        &self.types[types.start as usize..types.end as usize - 1]
    }

    #[inline]
    fn cached(&mut self, index: u16, parse: impl FnOnce(&mut Self)) -> Types {
        let index = usize::from(index);
        if self.parsed[index].end == 0 {
            let start = self.types.len() as u32;
            parse(self);
            self.parsed[index] = Types {
                start,
                end: self.types.len() as u32,
            };
        }
        self.parsed[index]
    }

    fn parse(&mut self, field_descriptor: &'a [u8]) -> Type {
        let element = descriptor::element(field_descriptor);
        let parsed = match element {
            [b'L', name @ .., b';'] => self.named(name),
            b"Z" => Type::BOOLEAN,
            b"B" => Type::BYTE,
            b"C" => Type::CHAR,
            b"S" => Type::SHORT,
            b"I" => Type::INT,
            b"J" => Type::LONG,
            b"F" => Type::FLOAT,
            b"D" => Type::DOUBLE,
            _ => Type::VOID,
        };
        parsed.array(field_descriptor.len() - element.len())
    }

    /// Loads the class whose name has this number. A source that has it at hand costs no detour.
    pub fn load(&mut self, number: usize) -> Step<&Arc<Class>> {
        let (name, outcome) = &mut self.names[number];
        if outcome.is_none() {
            *outcome = self.loader.initiated(name).map(Ok);
        }
        if outcome.is_none() {
            let (loader, name) = (self.loader, name.clone());
            let mut load = async move { loader.initiate(&name).await }.boxed();
            *outcome = (&mut load).now_or_never();
            self.arriving = outcome.is_none().then_some((number, load));
        }
        match outcome {
            Some(Ok(class)) => Ok(class),
            Some(Err(failure)) => Err(Box::new(Stop::Failed(failure.clone()))),
            None => Err(Box::new(Stop::Suspended)),
        }
    }

    /// Waits for the class for which verification was suspended.
    pub async fn await_class(&mut self) {
        if let Some((number, load)) = self.arriving.take() {
            self.names[number].1 = Some(load.await);
        }
    }

    /// A loaded class as a type, whether or not this class's constants name it.
    pub fn adopt(&mut self, class: &Arc<Class>) -> Type {
        let name = class.internal_name();
        if let Some(known) = self.numbers.get(name) {
            return *known;
        }
        self.number(Cow::Owned(name.to_vec()), Some(Ok(class.clone())))
    }

    fn number(&mut self, name: Cow<'a, [u8]>, outcome: Option<Loaded>) -> Type {
        let numbered = Type::class(self.names.len() as u32);
        self.numbers.insert(name.clone(), numbered);
        self.names.push((name, outcome));
        numbered
    }

    /// Notes that this instruction calls an interface on a class, both given by number.
    pub fn note_interface_call(&mut self, numbers: [usize; 2]) -> Step {
        self.budget
            .keep(numbers.map(|number| &self.names[number].0))?;
        self.interface_calls.insert(self.pc, numbers);
        Ok(())
    }

    /// The interface calls of the method that has just been verified.
    pub fn take_interface_calls(&mut self, method: u16) -> impl Iterator<Item = InterfaceCall> {
        std::mem::take(&mut self.interface_calls)
            .into_iter()
            .map(move |(pc, numbers)| {
                let [receiver, interface] = numbers.map(|number| Box::from(&*self.names[number].0));
                InterfaceCall {
                    site: (method, pc),
                    receiver,
                    interface,
                }
            })
    }

    /// A type as messages show it.
    pub fn show(&self, shown: Type) -> String {
        let element = match shown.element().class_number() {
            Some(number) => binary_name(&decode(&self.names[number].0)),
            None => shown.element().keyword().to_owned(),
        };
        element + &"[]".repeat(shown.dimensions())
    }
}
