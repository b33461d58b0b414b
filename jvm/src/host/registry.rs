//! A host's serving generations, and the one way in which they change.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use classvault::text::redacted;
use classvault::{Delegation, Error, ErrorKind, Routes, Url};
use classvault_providers::open::Opener;
use parking_lot::{Mutex, ReentrantMutex, RwLock};
use pollster::block_on;

use super::bundle::{Bundle, Offer};
use super::error::{Refusal, Result};
use super::generation::API_PACKAGE;
use super::linking::{Linker, StandIns};
use super::surroundings::Surroundings;
use super::wiring::{self, HostPackages, Node};
use super::{Event, Generation, succession};

/// In the order in which their plugins were first loaded.
type Generations = Vec<Arc<Generation>>;

/// A release to put into service.
#[derive(Clone)]
pub(super) struct Change {
    pub bundle: Arc<Bundle>,
    /// The plugin that it must be an update of. With none, it must be a new one.
    pub replaces: Option<String>,
}

pub(super) struct Registry {
    pub opener: Opener,
    pub routes: Routes<usize>,
    pub poll_interval: Duration,
    pub surroundings: Arc<Surroundings>,
    pub linker: Linker,
    /// None once it is closed. The lock is never held while Java runs.
    pub serving: RwLock<Option<Generations>>,
    /// The services that the host has asked for, and so will ask an update for.
    pub requested: RwLock<BTreeSet<String>>,
    /// Held through a change. It is reentrant so that a change from within one is an error.
    pub changing: ReentrantMutex<RefCell<()>>,
    /// Each watcher ends when its sender is dropped.
    pub watchers: Mutex<Vec<mpsc::Sender<()>>>,
}

impl Registry {
    pub fn serving(&self) -> Result<Generations> {
        self.serving.read().clone().ok_or_else(closed)
    }

    pub fn generation(&self, plugin: &str) -> Result<Arc<Generation>> {
        let serving = self.serving.read();
        let found = named(serving.as_ref().ok_or_else(closed)?, plugin).cloned();
        found.ok_or_else(|| usage(plugin, "is not loaded", "load it again").into())
    }

    pub fn note_request(&self, service: &str) {
        if !self.requested.read().contains(service) {
            self.requested.write().insert(service.to_owned());
        }
    }

    /// Fetches and verifies releases, and puts all or none into service. Gives their names.
    pub fn fetch_and_apply(
        &self,
        wanted: impl IntoIterator<Item = (Url, Option<String>)>,
    ) -> Result<Vec<String>> {
        let fetch = |(location, replaces): (Url, Option<String>)| {
            let offer = block_on(Offer::fetch(&self.opener, &location, replaces.is_some()));
            match offer.and_then(|offer| self.accept(offer)) {
                Ok(bundle) => Ok(Change { bundle, replaces }),
                Err(error) => Err(Refusal::of(replaces.unwrap_or(redacted(&location)), error)),
            }
        };
        let changes = wanted.into_iter().map(fetch).collect::<Result<Vec<_>, _>>();
        match changes.and_then(|changes| self.apply(&changes).map(|()| changes)) {
            Ok(changes) => Ok(changes.iter().map(|it| it.bundle.name.clone()).collect()),
            Err(Refusal { subject, error }) => {
                self.surroundings.tell(Event::Refused(&subject, &error));
                Err(error)
            }
        }
    }

    pub fn accept(&self, offer: Offer) -> classvault::Result<Arc<Bundle>> {
        block_on(offer.accept(&self.opener, self.surroundings.release)).map(Arc::new)
    }

    /// Starts new generations for the changes and their dependents, and then switches to all at
    /// once. A refusal's subject is one of the changes.
    pub fn apply(&self, changes: &[Change]) -> Result<(), Refusal> {
        let Some(first) = changes.first() else {
            return Ok(());
        };
        let of_first = |error| Refusal::of(first.subject(), error);
        let lock = self.changing.lock();
        let change = lock.try_borrow_mut().map_err(|_| of_first(nested()))?;
        let before = self.serving().map_err(of_first)?;
        let (after, started) = self.prepare(&before, changes)?;
        self.switch(after).map_err(of_first)?;
        drop(change);
        drop(lock);
        for generation in started {
            self.surroundings.tell(match generation.number {
                1 => Event::Loaded(generation.name()),
                _ => Event::Swapped(generation.name()),
            });
        }
        Ok(())
    }

    pub fn unload(&self, plugin: &str) -> Result<()> {
        let lock = self.changing.lock();
        let change = lock.try_borrow_mut().map_err(|_| nested())?;
        let (leaving, mut after) = (self.generation(plugin)?, self.serving()?);
        if let Some(dependent) = after.iter().find(|it| wiring::uses(&it.wires, plugin)) {
            let cause = format!("supplies packages to {}", dependent.name());
            return Err(usage(plugin, &cause, "unload that first").into());
        }
        after.retain(|generation| generation.id != leaving.id);
        self.switch(after)?;
        drop(change);
        drop(lock);
        drop(leaving);
        self.surroundings.tell(Event::Unloaded(plugin));
        Ok(())
    }

    pub fn close(&self) {
        let lock = self.changing.lock();
        let mut leaving = self.serving.write().take().unwrap_or_default();
        drop(lock);
        self.watchers.lock().clear();
        while let Some(generation) = leaving.pop() {
            let name = generation.name().to_owned();
            drop(generation);
            self.surroundings.tell(Event::Unloaded(&name));
        }
        self.opener.remote.finish();
    }

    /// The caller holds the generations that leave, so that none stops under the lock.
    fn switch(&self, after: Generations) -> Result<()> {
        let mut serving = self.serving.write();
        *serving.as_mut().ok_or_else(closed)? = after;
        Ok(())
    }

    /// Gives what will serve after the changes, and which of that it has started.
    fn prepare(
        &self,
        before: &Generations,
        changes: &[Change],
    ) -> Result<(Generations, Generations), Refusal> {
        let bundles = self.bundles_after(before, changes)?;
        let nodes = bundles.iter().map(|bundle| Node {
            name: &bundle.name,
            packages: &bundle.packages,
            wires: named(before, &bundle.name).map(|serving| &serving.wires),
            is_incoming: changes.iter().any(|it| it.bundle.name == bundle.name),
        });
        let plan = wiring::plan(&nodes.collect::<Vec<_>>(), self)?;

        let (mut after, mut made) = (before.clone(), Vec::new());
        for planned in plan {
            let bundle = bundles[planned.node].clone();
            let number = named(before, &bundle.name).map_or(1, |it| it.number + 1);
            after.retain(|generation| generation.name() != bundle.name);
            let (surroundings, routes) = (&self.surroundings, &self.routes);
            let new = Generation::new(
                surroundings,
                routes,
                (bundle, number),
                planned.wires,
                &after,
            );
            let new = Arc::new(new.map_err(|error| Refusal::of(&planned.due_to, error))?);
            after.push(new.clone());
            made.push((new, planned.due_to));
        }
        after.sort_by_cached_key(|it| bundles.iter().position(|bundle| bundle.name == it.name()));

        let requested = self.requested.read().clone();
        if changes.iter().any(|change| change.replaces.is_some()) {
            let mut stand_ins = StandIns::default();
            for (new, due_to) in &made {
                let serving = named(before, new.name()).map(|it| &**it);
                let linked = self.linker.check(new, serving, &requested, &mut stand_ins);
                linked.map_err(|error| Refusal::of(due_to, error))?;
            }
        }
        for (new, due_to) in &made {
            let started = new.start(&requested);
            started.map_err(|error| Refusal::of(due_to, error))?;
        }
        Ok((after, made.into_iter().map(|(new, _)| new).collect()))
    }

    fn bundles_after(
        &self,
        before: &Generations,
        changes: &[Change],
    ) -> Result<Vec<Arc<Bundle>>, Refusal> {
        let mut bundles: Vec<_> = before.iter().map(|it| it.bundle.clone()).collect();
        for change in changes {
            let (subject, new) = (change.subject(), change.bundle.clone());
            let refuse = |error| Refusal::of(subject, error);
            let old = bundles.iter_mut().find(|old| old.name == subject);
            match (old, &change.replaces) {
                (Some(old), Some(_)) => {
                    succession::check(old, &new, &self.opener.trust).map_err(refuse)?;
                    *old = new;
                }
                (None, None) => bundles.push(new),
                (Some(old), None) => {
                    let cause = format!("is already loaded from {}", redacted(&old.location));
                    return Err(refuse(usage(subject, &cause, "reload it instead")));
                }
                (None, Some(_)) => {
                    return Err(refuse(usage(subject, "is not loaded", "load it again")));
                }
            }
        }
        Ok(bundles)
    }
}

impl HostPackages for Registry {
    fn shares(&self, package: &str) -> bool {
        package == API_PACKAGE || self.routes.shares(package)
    }

    fn has(&self, package: &str) -> Result<bool> {
        let sees_parent = self.routes.delegation() != Delegation::Wired;
        let directory = format!("{}/", package.replace('.', "/"));
        Ok(sees_parent && self.surroundings.has(&directory)? || self.linker.is_in_jdk(package)?)
    }
}

impl Change {
    pub fn subject(&self) -> &str {
        self.replaces.as_ref().unwrap_or(&self.bundle.name)
    }
}

fn named<'a>(generations: &'a Generations, plugin: &str) -> Option<&'a Arc<Generation>> {
    generations.iter().find(|it| it.name() == plugin)
}

pub(super) fn usage(plugin: &str, cause: &str, remedy: &str) -> Error {
    Error::new(
        ErrorKind::Usage,
        format_args!("plugin {plugin}"),
        cause,
        remedy,
    )
}

pub(crate) fn closed() -> super::PluginError {
    Error::new(
        ErrorKind::Usage,
        "plugin host",
        "is closed",
        "build another",
    )
    .into()
}

fn nested() -> super::PluginError {
    let cause = "cannot change its plugins while one is starting";
    Error::new(ErrorKind::Usage, "plugin host", cause, "do that afterwards").into()
}
