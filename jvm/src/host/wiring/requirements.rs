//! Needing a whole plugin, by PF4J's `Plugin-Dependencies` or by a module's `requires`.

use super::{HostPackages, Node, Supplier, Wires, unfit};
use crate::host::error::Result;
use crate::host::pf4j::Constraint;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(in crate::host) enum Name {
    Plugin(String),
    Module(String),
}

#[derive(Debug, Clone)]
pub(in crate::host) struct Requirement {
    pub name: Name,
    pub versions: Constraint,
    pub is_optional: bool,
}

/// Leads to the packages of the plugins that it requires, and of those that they do, unless it has
/// the package itself. What a module conceals is kept from it by the JVM.
pub(super) fn wires(
    importer: &Node<'_>,
    nodes: &[Node<'_>],
    host: &dyn HostPackages,
) -> Result<Wires> {
    let (mut wires, mut reached, mut next) = (Wires::new(), vec![importer], 0);
    while let Some(&node) = reached.get(next) {
        next += 1;
        for requirement in &node.packages.requirements {
            if let Some(supplier) = supplier_of(requirement, node, nodes)?
                && reached.iter().all(|known| known.name != supplier.name)
            {
                reached.push(supplier);
            }
        }
    }
    // The nearest comes last, and so wins.
    for supplier in reached[1..].iter().rev() {
        let is_wired = |it: &&String| {
            !it.is_empty() && !importer.packages.own.contains(*it) && !host.shares(it)
        };
        let packages = supplier.packages.own.iter().filter(is_wired).cloned();
        let keys = packages.chain([format!("/{}", supplier.name)]);
        wires.extend(keys.map(|key| (key, Supplier::Plugin(supplier.name.to_owned()))));
    }
    Ok(wires)
}

fn supplier_of<'a, 'b>(
    requirement: &Requirement,
    importer: &Node<'_>,
    nodes: &'a [Node<'b>],
) -> Result<Option<&'a Node<'b>>> {
    let (Name::Plugin(name) | Name::Module(name)) = &requirement.name;
    let named = Vec::from_iter(
        nodes
            .iter()
            .filter(|it| it.packages.names.contains(&requirement.name)),
    );
    let versions = &requirement.versions;
    let (cause, remedy) = match named[..] {
        [only] if versions.admits(only.packages.version.as_deref()) => return Ok(Some(only)),
        [] if requirement.is_optional => return Ok(None),
        [] => (
            format!("depends on the plugin {name}, which is not loaded"),
            "load that first, or both together",
        ),
        [only] => {
            let version = only.packages.version.as_deref().unwrap_or("none");
            (
                format!("depends on {name} {versions}, but its version is {version}"),
                "load or update plugins that fit each other together",
            )
        }
        [one, other, ..] => (
            format!(
                "depends on {name}, which both {} and {} are",
                one.name, other.name
            ),
            "unload one of them",
        ),
    };
    Err(unfit(importer.name, cause, remedy).into())
}
