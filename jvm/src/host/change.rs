//! Turns releases into wired and linked generations, and tells whether those still fit the host.

use std::collections::BTreeSet;
use std::sync::Arc;

use classvault::Delegation;
use classvault::security::Trust;
use classvault::text::redacted;

use super::error::{Refusal, Result, not_loaded, usage};
use super::generation::API_PACKAGE;
use super::linking::StandIns;
use super::registry::Registry;
use super::verification::VerifiedPlugin;
use super::wiring::{self, HostPackages, Node};
use super::{Cause, Generation, PluginError, State, Subject, tracking, update_rules};

pub(super) type Generations = Vec<Arc<Generation>>;

/// A release to put into service.
#[derive(Clone)]
pub(super) struct Change {
    pub plugin: Arc<VerifiedPlugin>,
    pub intent: Intent,
    pub cause: Cause,
}

#[derive(Clone)]
pub(super) enum Intent {
    /// It must be a new plugin.
    Load,
    /// It must be an update of this plugin.
    Update(String),
    /// It is an update if a plugin of its name is serving by then.
    LoadOrUpdate,
}

impl Intent {
    pub fn replaces(&self) -> Option<&str> {
        match self {
            Self::Update(name) => Some(name),
            Self::Load | Self::LoadOrUpdate => None,
        }
    }
}

impl Change {
    pub fn subject(&self) -> &str {
        self.intent.replaces().unwrap_or(&self.plugin.name)
    }

    pub fn as_refused(&self) -> Subject {
        Subject::refused(self.subject(), &self.plugin, self.cause)
    }

    fn is_overtaken(&self, serving: &Generations) -> bool {
        let old = named(serving, self.subject());
        !matches!(self.intent, Intent::Load)
            && old.is_some_and(|old| update_rules::is_overtaken(&self.plugin, &old.plugin))
    }
}

/// The generations that some changes need, none of whose code has run. It holds no serving
/// generation but their suppliers, so that a start that hangs keeps no other from stopping.
pub(super) struct Prepared {
    /// Suppliers first.
    pub made: Vec<Made>,
}

pub(super) struct Made {
    pub generation: Arc<Generation>,
    /// The id of the generation that it follows.
    replaces: Option<i64>,
    /// The incoming plugin because of which it is made.
    due_to: String,
    pub cause: Cause,
    /// Orders new plugins as they were asked for.
    position: usize,
}

impl Made {
    pub fn refusal(&self, error: PluginError) -> Refusal {
        Refusal::of(&self.due_to, error).failed_in(self.generation.name())
    }
}

impl Prepared {
    pub fn new(
        registry: &Registry,
        before: Generations,
        changes: &[Change],
        requested: &BTreeSet<String>,
    ) -> Result<Self, Refusal> {
        let mut changes = changes.to_vec();
        changes.retain(|change| !change.is_overtaken(&before));
        let plugins = plugins_after(&before, &changes, &registry.opener.trust)?;
        let nodes = plugins.iter().map(|plugin| Node {
            name: &plugin.name,
            packages: &plugin.packages,
            wires: named(&before, &plugin.name).map(|serving| &serving.wires),
            is_incoming: changes.iter().any(|it| it.plugin.name == plugin.name),
        });
        let plan = wiring::plan(&nodes.collect::<Vec<_>>(), registry)?;

        let (mut after, mut made) = (before.clone(), Vec::new());
        for planned in plan {
            let plugin = plugins[planned.node].clone();
            let old = named(&before, &plugin.name);
            after.retain(|generation| generation.name() != plugin.name);
            let change = changes.iter().find(|it| it.plugin.name == plugin.name);
            let cause = change.map_or(Cause::Dependency, |it| it.cause);
            let new = Generation::new(
                &registry.context,
                registry.routes_of(&plugin),
                (plugin.clone(), old.map_or(1, |it| it.number + 1), cause),
                planned.wires,
                &after,
            );
            let generation =
                new.map_err(|error| Refusal::of(&planned.due_to, error).failed_in(&plugin.name));
            let generation = Arc::new(generation?);
            after.push(generation.clone());
            made.push(Made {
                generation,
                replaces: old.map(|it| it.id),
                due_to: planned.due_to,
                cause,
                position: planned.node,
            });
        }
        if registry.context.options.link_first_loads || made.iter().any(|it| it.replaces.is_some())
        {
            let (linker, mut stand_ins) = (&registry.linker, StandIns::default());
            for it in &made {
                let serving = named(&before, it.generation.name()).map(|old| &**old);
                let linked = linker.check(&it.generation, serving, requested, &mut stand_ins);
                linked.map_err(|error| it.refusal(error))?;
            }
        }
        Ok(Self { made })
    }

    /// Puts its generations among those that serve, and gives the ones that they replace. It does
    /// nothing if a predecessor or supplier has gone meanwhile, or a dependent has come.
    pub fn enter(&self, serving: &mut Generations) -> Option<Generations> {
        let is_made = |name: &str| self.made.iter().any(|it| it.generation.name() == name);
        let id_of = |name: &str| named(serving, name).map(|it| it.id);
        let is_current =
            |it: &Arc<Generation>| is_made(it.name()) || id_of(it.name()) == Some(it.id);
        let fits = |made: &Made| {
            let name = made.generation.name();
            let mut dependents = serving.iter().filter(|it| wiring::uses(&it.wires, name));
            id_of(name) == made.replaces
                && made.generation.suppliers.iter().all(is_current)
                && dependents.all(|it| is_made(it.name()))
        };
        if !self.made.iter().all(fits) {
            return None;
        }
        let (mut in_order, mut leaving) = (Vec::from_iter(&self.made), Vec::new());
        in_order.sort_by_key(|made| made.position);
        for made in in_order {
            let new = made.generation.clone();
            tracking::advance(new.id, State::Serving);
            match serving.iter_mut().find(|old| old.name() == new.name()) {
                Some(old) => {
                    old.drain(made.cause);
                    leaving.push(std::mem::replace(old, new));
                }
                None => serving.push(new),
            }
        }
        Some(leaving)
    }
}

fn plugins_after(
    before: &Generations,
    changes: &[Change],
    trust: &Trust,
) -> Result<Vec<Arc<VerifiedPlugin>>, Refusal> {
    let mut plugins: Vec<_> = before.iter().map(|it| it.plugin.clone()).collect();
    for change in changes {
        let (subject, new) = (change.subject(), change.plugin.clone());
        let refuse = |error| Refusal::of(subject, error);
        let old = plugins.iter_mut().find(|old| old.name == subject);
        match (old, &change.intent) {
            (Some(old), Intent::Load) => {
                let cause = format!("is already loaded from {}", redacted(old.location()));
                return Err(refuse(usage(subject, &cause, "reload it instead")));
            }
            (Some(old), _) => {
                update_rules::check(old, &new, trust).map_err(refuse)?;
                *old = new;
            }
            (None, Intent::Update(_)) => return Err(refuse(not_loaded(subject))),
            (None, _) => plugins.push(new),
        }
    }
    Ok(plugins)
}

impl HostPackages for Registry {
    fn shares(&self, package: &str) -> bool {
        package == API_PACKAGE || self.routes.shares(package)
    }

    fn has(&self, package: &str) -> Result<bool> {
        let sees_parent = self.routes.delegation() != Delegation::Wired;
        let directory = format!("{}/", package.replace('.', "/"));
        Ok(sees_parent && self.context.has(&directory)? || self.linker.is_in_jdk(package)?)
    }
}

pub(super) fn named<'a>(generations: &'a Generations, plugin: &str) -> Option<&'a Arc<Generation>> {
    generations.iter().find(|it| it.name() == plugin)
}
