//! Which methods a program can reach from its entry points, by rapid type analysis: a virtual call
//! reaches the matching methods of the classes that reachable code instantiates.
//!
//! Code outside the checked roots is not followed. It is taken to call every method that it declares.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::{Check, dispatch};
use crate::classfile::Access;
use crate::classfile::opcode::*;
use crate::link::declaration::CLASS_INITIALIZER;
use crate::link::lookup::MemberOf;
use crate::link::{Finding, Reference};
use crate::{Class, Result};

/// A class's identity, while the loader keeps it.
type Id = usize;

fn id(class: &Arc<Class>) -> Id {
    Arc::as_ptr(class).addr()
}

pub struct Reach<'a> {
    check: &'a Check<'a>,
    /// The checked classes that get initialised or run, with what was found in their reached methods.
    used: HashMap<Id, (Arc<Class>, Vec<Finding>)>,
    instantiated: HashSet<Id>,
    /// The supertypes of instantiated classes, themselves included.
    inherited: HashSet<Id>,
    /// The hashes of the signatures that virtual calls name.
    called: HashSet<u64>,
    /// By the hash of their signature, the methods of instantiated classes that nobody calls yet.
    waiting: HashMap<u64, Vec<(Arc<Class>, u16)>>,
    reached: HashSet<(Id, u16)>,
    pending: Vec<(Arc<Class>, u16)>,
}

impl<'a> Reach<'a> {
    pub fn new(check: &'a Check<'a>) -> Self {
        Self {
            check,
            used: HashMap::default(),
            instantiated: HashSet::default(),
            inherited: HashSet::default(),
            called: HashSet::default(),
            waiting: HashMap::default(),
            reached: HashSet::default(),
            pending: Vec::new(),
        }
    }

    /// Takes a class to be instantiated from outside, and any of its public methods to be called.
    pub fn enter(&mut self, class: &Arc<Class>) {
        self.instantiate(class);
        for method in class.lineage().flat_map(|each| each.methods()) {
            // Since Java 25, a main method need not be public.
            if method.access().has(Access::PUBLIC)
                || matches!(method.signature().name, b"main" | b"<init>")
            {
                self.reach(method);
            }
        }
    }

    /// Follows everything that was entered, and gives each used class with its findings.
    pub async fn run(mut self) -> Result<Vec<(Arc<Class>, Vec<Finding>)>> {
        while let Some((class, method)) = self.pending.pop() {
            let resolution = class.resolution().await?;
            for used in resolution.uses_in(method) {
                match resolution.outcome(used) {
                    Ok(target) => self.follow(
                        used.opcode,
                        target.as_ref().and_then(|target| target.upgrade()),
                    ),
                    Err(fault) => {
                        let finding = Finding {
                            site: Some(used.site),
                            fault: fault.clone(),
                        };
                        self.used
                            .entry(id(&class))
                            .and_modify(|(_, findings)| findings.push(finding));
                    }
                }
            }
        }
        let mut classes: Vec<_> = self.used.into_values().collect();
        for (class, findings) in &mut classes {
            findings.extend(class.link_faults().await?);
            let is_reached = |(method, _)| self.reached.contains(&(id(class), method));
            let misdirected = dispatch::misdirected_calls(class, self.check.loader).await?;
            findings.extend(
                misdirected
                    .into_iter()
                    .filter(|finding| finding.site.is_some_and(is_reached)),
            );
            if self.instantiated.contains(&id(class)) {
                let unselectable =
                    dispatch::unselectable_methods(class, self.check.loader.release());
                let called = unselectable
                    .into_iter()
                    .filter(|(signature, _)| self.called.contains(&signature.hash));
                findings.extend(called.map(|(_, finding)| finding));
            }
        }
        Ok(classes)
    }

    fn follow(&mut self, opcode: u8, reference: Option<Reference>) {
        match reference {
            Some(Reference::Class(class)) if opcode == NEW => self.instantiate(&class),
            Some(Reference::Field(field)) => self.initialize(field.class()),
            Some(Reference::Method(method)) => {
                self.reach(method.borrowed());
                if matches!(opcode, INVOKEVIRTUAL | INVOKEINTERFACE) {
                    self.call(method.borrowed());
                }
            }
            _ => {}
        }
    }

    fn initialize(&mut self, class: &Arc<Class>) {
        if !self.check.covers(class) || self.used.contains_key(&id(class)) {
            return;
        }
        for each in class
            .initialization_order()
            .iter()
            .filter(|each| self.check.covers(each))
        {
            self.used
                .entry(id(each))
                .or_insert_with(|| (each.clone(), Vec::new()));
            for initializer in each
                .methods()
                .filter(|method| method.signature().name == CLASS_INITIALIZER)
            {
                self.reach(initializer);
            }
        }
    }

    fn instantiate(&mut self, class: &Arc<Class>) {
        if !self.check.covers(class) || !self.instantiated.insert(id(class)) {
            return;
        }
        self.initialize(class);
        for supertype in class.ancestry() {
            if !self.inherited.insert(id(supertype)) {
                continue;
            }
            for method in supertype.methods().filter(|method| method.is_virtual()) {
                let hash = method.signature().hash;
                if !self.check.covers(supertype) {
                    self.call(method);
                } else if self.called.contains(&hash) {
                    self.reach(method);
                } else {
                    self.waiting
                        .entry(hash)
                        .or_default()
                        .push((supertype.clone(), method.position));
                }
            }
        }
    }

    fn call(&mut self, method: MemberOf<'_>) {
        let hash = method.signature().hash;
        self.called.insert(hash);
        for (class, position) in self.waiting.remove(&hash).unwrap_or_default() {
            self.reach(class.method(position));
        }
    }

    fn reach(&mut self, method: MemberOf<'_>) {
        let has_code = !method.access().has(Access::ABSTRACT);
        if has_code
            && self.check.covers(method.class)
            && self.reached.insert((id(method.class), method.position))
        {
            self.initialize(method.class);
            self.pending.push((method.class.clone(), method.position));
        }
    }
}
