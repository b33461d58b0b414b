//! A host's serving generations, and the one way in which they change.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::thread::{self, ThreadId};
use std::time::Duration;

use classvault::{Error, ErrorKind, Routes};
use classvault_providers::open::Opener;
use parking_lot::{Mutex, RwLock};

use super::change::{Change, Generations, Intent, Prepared, named};
use super::context::HostContext;
use super::error::{Refusal, Result, closed, not_loaded, usage};
use super::linking::Linker;
use super::verification::{FetchedPlugin, Origin, VerifiedPlugin};
use super::{Cause, Event, Generation, State, Subject, wiring};

pub(super) struct Registry {
    pub opener: Opener,
    pub routes: Routes<usize>,
    /// For a plugin from its author's class path, whose classes the host is likely to have too.
    pub development_routes: Routes<usize>,
    pub poll_interval: Duration,
    pub context: Arc<HostContext>,
    pub linker: Linker,
    pub state: RwLock<Plugins>,
    /// The services that the host has asked for, and so will ask an update for.
    pub requested: RwLock<BTreeSet<String>>,
    /// The threads that are making a change. One from within could undo the outer one for ever.
    pub changing: Mutex<HashSet<ThreadId>>,
}

#[derive(Default)]
pub(super) struct Plugins {
    is_closed: bool,
    /// In the order in which their plugins were first loaded.
    serving: Generations,
    on_close: Vec<Box<dyn FnOnce() + Send + Sync>>,
}

impl Plugins {
    fn check_open(&self) -> Result<()> {
        if self.is_closed {
            Err(closed())
        } else {
            Ok(())
        }
    }
}

impl Registry {
    pub fn check_open(&self) -> Result<()> {
        self.state.read().check_open()
    }

    pub fn serving(&self) -> Result<Generations> {
        let state = self.state.read();
        state.check_open().map(|()| state.serving.clone())
    }

    pub fn generation(&self, plugin: &str) -> Result<Arc<Generation>> {
        let state = self.state.read();
        state.check_open()?;
        let found = named(&state.serving, plugin).cloned();
        found.ok_or_else(|| not_loaded(plugin).into())
    }

    pub fn routes_of(&self, plugin: &VerifiedPlugin) -> &Routes<usize> {
        match plugin.origin {
            Origin::Development(..) => &self.development_routes,
            _ => &self.routes,
        }
    }

    pub fn note_request(&self, service: &str) {
        if !self.requested.read().contains(service) {
            self.requested.write().insert(service.to_owned());
        }
    }

    pub fn on_close(&self, action: impl FnOnce() + Send + Sync + 'static) -> Result<()> {
        let mut state = self.state.write();
        state.check_open()?;
        state.on_close.push(Box::new(action));
        Ok(())
    }

    /// Fetches and verifies releases, and puts all or none into service. Gives their names.
    pub fn fetch_and_apply(
        &self,
        wanted: impl IntoIterator<Item = (Origin, Intent)>,
    ) -> Result<Vec<String>> {
        let (cause, mut changes) = (Cause::Request, Vec::new());
        let refuse = |subject: Subject, error| {
            self.context.emit(Event::Refused(&subject, &error));
            error
        };
        for (origin, intent) in wanted {
            let replaced = intent.replaces();
            let plugin = FetchedPlugin::fetch(&self.opener, &origin, replaced.is_some(), |it| {
                self.verify(it)
            });
            let unverified = || Subject::unverified(replaced, origin.location(), cause);
            let plugin = plugin.map_err(|error| refuse(unverified(), error.into()))?;
            changes.push(Change {
                plugin,
                intent,
                cause,
            });
        }
        self.apply(&changes)
            .map_err(|Refusal { subject, error, .. }| {
                let blamed = changes.iter().find(|it| it.subject() == subject);
                refuse(blamed.unwrap_or(&changes[0]).as_refused(), error)
            })?;
        Ok(changes.iter().map(|it| it.plugin.name.clone()).collect())
    }

    pub fn verify(&self, fetched: FetchedPlugin) -> classvault::Result<Arc<VerifiedPlugin>> {
        fetched.verify(&self.opener, &self.context).map(Arc::new)
    }

    /// Starts new generations for the changes and their dependents, and then switches to all at
    /// once. Gives those that they replace, which stop when dropped. A refusal's subject is one of
    /// the changes.
    pub fn apply(&self, changes: &[Change]) -> Result<Generations, Refusal> {
        let Some(first) = changes.first() else {
            return Ok(Vec::new());
        };
        let of_first = |error| Refusal::of(first.subject(), error);
        let changing = Changing::begin(self).map_err(of_first)?;
        let (prepared, leaving) = loop {
            let requested = self.requested.read().clone();
            let before = self.serving().map_err(of_first)?;
            let prepared = Prepared::new(self, before, changes, &requested)?;
            for made in &prepared.made {
                self.check_open().map_err(of_first)?;
                let started = made.generation.start(&requested);
                started.map_err(|error| made.refusal(error))?;
            }
            if let Some(leaving) = self.switch(&prepared).map_err(of_first)? {
                break (prepared, leaving);
            }
        };
        drop(changing);
        for made in &prepared.made {
            let subject = Subject::of(made.generation.info(State::Serving), made.cause);
            self.context.emit(match made.generation.number {
                1 => Event::Loaded(&subject),
                _ => Event::Swapped(&subject),
            });
        }
        Ok(leaving)
    }

    /// Gives the generations that leave, or nothing if another change has overtaken this one.
    fn switch(&self, prepared: &Prepared) -> Result<Option<Generations>> {
        let mut state = self.state.write();
        state.check_open()?;
        Ok(prepared.enter(&mut state.serving))
    }

    pub fn unload(&self, plugin: &str) -> Result<()> {
        let changing = Changing::begin(self)?;
        let mut state = self.state.write();
        state.check_open()?;
        let serving = &mut state.serving;
        if let Some(dependent) = serving.iter().find(|it| wiring::uses(&it.wires, plugin)) {
            let cause = format!("supplies packages to {}", dependent.name());
            return Err(usage(plugin, &cause, "unload that first").into());
        }
        let position = serving.iter().position(|it| it.name() == plugin);
        let leaving = serving.remove(position.ok_or_else(|| not_loaded(plugin))?);
        drop(state);
        drop(changing);
        self.take_out(leaving, Cause::Request);
        Ok(())
    }

    fn take_out(&self, generation: Arc<Generation>, cause: Cause) {
        generation.drain(cause);
        let (mut info, held) = (
            generation.info(State::Draining),
            Arc::downgrade(&generation),
        );
        drop(generation);
        if held.strong_count() == 0 {
            info.state = State::Stopped;
        }
        self.context
            .emit(Event::Unloaded(&Subject::of(info, cause)));
    }

    pub fn close(&self) {
        let closed = Plugins {
            is_closed: true,
            ..Plugins::default()
        };
        let mut last = std::mem::replace(&mut *self.state.write(), closed);
        last.on_close.into_iter().for_each(|action| action());
        while let Some(generation) = last.serving.pop() {
            self.take_out(generation, Cause::Close);
        }
        self.opener.remote.finish();
    }
}

/// This thread's entry in [`Registry::changing`].
struct Changing<'a>(&'a Registry);

impl<'a> Changing<'a> {
    fn begin(registry: &'a Registry) -> Result<Self> {
        let is_within = registry.context.is_thread_starting()?;
        if !is_within && registry.changing.lock().insert(thread::current().id()) {
            return Ok(Self(registry));
        }
        let cause = "cannot change its plugins while one is starting on the same thread";
        Err(Error::new(ErrorKind::Usage, "plugin host", cause, "do that afterwards").into())
    }
}

impl Drop for Changing<'_> {
    fn drop(&mut self) {
        self.0.changing.lock().remove(&thread::current().id());
    }
}
