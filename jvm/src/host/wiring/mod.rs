//! Who supplies each import, which plugins a change reaches, and the order to start them in.

mod requirements;

use std::collections::BTreeMap;

use classvault::link::LinkageError;
use classvault::{Error, ErrorKind};
use foldhash::HashSet;

use super::error::{Refusal, Result};
use super::osgi::{Export, Import};
pub(super) use requirements::{Name, Requirement};

/// What a plugin has and needs.
#[derive(Default)]
pub(super) struct Packages {
    pub exports: Vec<Export>,
    pub imports: Vec<Import>,
    pub own: HashSet<String>,
    /// By which others can require the whole of it, and its version for that.
    pub names: Vec<Name>,
    pub version: Option<String>,
    pub requirements: Vec<Requirement>,
}

impl Packages {
    /// Whether `other` has anything that this imports or requires, in whatever version.
    pub fn imports_from(&self, other: &Self) -> bool {
        let is_exported = |package: &str| other.exports.iter().any(|it| it.package == package);
        self.imports.iter().any(|it| is_exported(&it.package))
            || self
                .requirements
                .iter()
                .any(|it| other.names.contains(&it.name))
    }
}

/// Where each imported package comes from, unless it is the plugin's own or optional and absent.
/// A required plugin also has a wire under a key that is no package, since it may have none.
pub(super) type Wires = BTreeMap<String, Supplier>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Supplier {
    Host,
    Plugin(String),
}

/// A plugin as it would be after a change.
pub(super) struct Node<'a> {
    pub name: &'a str,
    pub packages: &'a Packages,
    /// Those of its serving generation.
    pub wires: Option<&'a Wires>,
    /// Whether the change brings a release of it.
    pub is_incoming: bool,
}

/// A generation to make.
#[derive(Debug)]
pub(super) struct Planned {
    /// The position of its [`Node`].
    pub node: usize,
    pub wires: Wires,
    /// The incoming plugin because of which it is made.
    pub due_to: String,
}

/// What the hosting program has to offer.
pub(super) trait HostPackages {
    /// Whether it comes from the host whatever plugins export.
    fn shares(&self, package: &str) -> bool;
    /// Whether plugins can see it in the host or the JDK.
    fn has(&self, package: &str) -> Result<bool>;
}

/// The incoming plugins and all that import from them, each after its suppliers.
pub(super) fn plan(nodes: &[Node<'_>], host: &dyn HostPackages) -> Result<Vec<Planned>, Refusal> {
    let incoming = (0..nodes.len()).filter(|&node| nodes[node].is_incoming);
    let mut reached: Vec<_> = incoming.map(|node| (node, nodes[node].name)).collect();
    let mut waiting = Vec::new();
    while let Some(&(node, due_to)) = reached.get(waiting.len()) {
        for (position, other) in nodes.iter().enumerate() {
            let is_dependent = other.wires.is_some_and(|it| uses(it, nodes[node].name));
            if is_dependent && !reached.iter().any(|(known, _)| *known == position) {
                reached.push((position, due_to));
            }
        }
        let wires = wire(&nodes[node], nodes, host);
        waiting.push(Planned {
            node,
            wires: wires.map_err(|error| Refusal::of(due_to, error).failed_in(nodes[node].name))?,
            due_to: due_to.to_owned(),
        });
    }
    in_order(waiting, nodes)
}

/// Whether any of the wires leads to this plugin.
pub(super) fn uses(wires: &Wires, plugin: &str) -> bool {
    let mut suppliers = wires.values();
    suppliers.any(|supplier| matches!(supplier, Supplier::Plugin(name) if name == plugin))
}

fn in_order(mut waiting: Vec<Planned>, nodes: &[Node<'_>]) -> Result<Vec<Planned>, Refusal> {
    let mut ordered = Vec::new();
    while !waiting.is_empty() {
        let awaited = |at: usize| {
            let wires = &waiting[at].wires;
            waiting
                .iter()
                .position(|it| uses(wires, nodes[it.node].name))
        };
        if let Some(ready) = (0..waiting.len()).find(|&at| awaited(at).is_none()) {
            ordered.push(waiting.remove(ready));
            continue;
        }
        // Each waits for another, so a walk this long has reached a circle.
        let walk = |from| std::iter::successors(Some(from), |&at| awaited(at));
        let start = walk(0).nth(waiting.len()).unwrap_or_default();
        let name = |at: usize| nodes[waiting[at].node].name;
        let others = walk(start).skip(1).take_while(|&at| at != start);
        let through = others.map(name).collect::<Vec<_>>().join(" and ");
        let cause = format!("imports from itself, through {through}");
        let remedy = "move what they have in common to a plugin of its own";
        let error = unfit(name(start), cause, remedy);
        return Err(Refusal::of(&waiting[start].due_to, error));
    }
    Ok(ordered)
}

fn wire(importer: &Node<'_>, nodes: &[Node<'_>], host: &dyn HostPackages) -> Result<Wires> {
    let mut wires = requirements::wires(importer, nodes, host)?;
    for import in &importer.packages.imports {
        let supplier = supplier_of(import, importer, nodes, host)?;
        wires.extend(supplier.map(|supplier| (import.package.clone(), supplier)));
    }
    Ok(wires)
}

fn supplier_of(
    import: &Import,
    importer: &Node<'_>,
    nodes: &[Node<'_>],
    host: &dyn HostPackages,
) -> Result<Option<Supplier>> {
    let package = &import.package;
    if host.shares(package) {
        return Ok(Some(Supplier::Host));
    }
    let all = nodes.iter().flat_map(|node| {
        let exports = node.packages.exports.iter();
        exports.map(|export| (node.name, export))
    });
    let offers: Vec<_> = all.filter(|(_, it)| it.package == *package).collect();
    let mut fitting = offers.clone();
    fitting.retain(|(name, export)| {
        import.range.contains(&export.version) && import.from.as_ref().is_none_or(|it| it == name)
    });
    fitting.dedup_by_key(|(name, _)| *name);
    let fits = |plugin: &str| fitting.iter().any(|(name, _)| *name == plugin);
    // Build tools make a library import what it exports. It was tested with its own copy.
    if fits(importer.name) {
        return Ok(None);
    }
    // An exporter that came later must not make a running plugin's import ambiguous.
    if let Some(Supplier::Plugin(name)) = importer.wires.and_then(|wires| wires.get(package))
        && fits(name)
    {
        return Ok(Some(Supplier::Plugin(name.clone())));
    }
    let listed = |offers: &[(&str, &Export)]| {
        let each = offers
            .iter()
            .map(|(name, it)| format!("{name} exports {}", it.version));
        each.collect::<Vec<_>>().join(" and ")
    };
    let is_open = import.from.is_none();
    let (fault, remedy) = match fitting[..] {
        [(name, _)] => return Ok(Some(Supplier::Plugin(name.to_owned()))),
        [_, _, ..] => (
            format!("which is ambiguous: {}", listed(&fitting)),
            "narrow the range, or name one with bundle-symbolic-name",
        ),
        [] if import.is_optional => return Ok(None),
        [] if !offers.is_empty() => (
            format!("but only {}", listed(&offers)),
            "load or update plugins that fit each other together",
        ),
        [] if is_open && importer.packages.own.contains(package) => return Ok(None),
        [] if is_open && host.has(package)? => return Ok(Some(Supplier::Host)),
        [] => (
            "which no plugin exports and the host does not share".to_owned(),
            "load its exporter first, or share it",
        ),
    };
    Err(unfit(importer.name, format!("imports {import}, {fault}"), remedy).into())
}

fn unfit(plugin: &str, cause: String, remedy: &str) -> Error {
    let kind = ErrorKind::Linkage(LinkageError::General);
    Error::new(kind, format_args!("plugin {plugin}"), cause, remedy)
}

#[cfg(test)]
mod tests;
