//! Where a loader looks for a class or resource. The Rust loader and the JVM's both obey it.

use std::collections::BTreeMap;

use crate::name::directory_of;
use crate::pattern::covers;

/// How a loader orders its parent and its own sources.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Delegation {
    /// The parent, then its own sources, as in the JDK.
    #[default]
    ParentFirst,
    /// The JDK, its own sources, then the parent, as in Tomcat. Shared packages are parent-first.
    ChildFirst,
    /// The JDK and its own sources, as in OSGi. Of the parent it sees only the shared packages.
    Wired,
}

/// A [`Delegation`] with its exceptions by package. `P` is what stands for another loader.
#[derive(Debug, Clone)]
pub struct Routes<P> {
    delegation: Delegation,
    shared: Vec<String>,
    imports: BTreeMap<String, P>,
}

/// One place to look.
#[derive(Debug, PartialEq, Eq)]
pub enum Step<'a, P> {
    /// The JDK's own loaders, without what lies between them and this one.
    Jdk,
    /// The parent.
    Parent,
    /// The loader's own sources.
    Own,
    /// The loader from which the package is imported.
    Peer(&'a P),
}

impl<P> Routes<P> {
    /// Makes a package parent-first. `a.b.*` stands for `a.b` and every package below it.
    #[must_use]
    pub fn share(mut self, pattern: impl Into<String>) -> Self {
        self.shared.push(pattern.into());
        self
    }

    /// Takes a package from `peer` and nowhere else, so that it is never split between loaders.
    #[must_use]
    pub fn import(mut self, package: impl Into<String>, peer: P) -> Self {
        self.imports.insert(package.into(), peer);
        self
    }

    /// The order for packages that are neither shared nor imported.
    pub fn delegation(&self) -> Delegation {
        self.delegation
    }

    /// Whether a package is shared. `java` and the packages below it always are.
    pub fn shares(&self, package: &str) -> bool {
        covers("java.*", package) || self.shared.iter().any(|it| covers(it, package))
    }

    /// The same routes, with something else standing for each peer.
    pub fn map<Q>(&self, mut convert: impl FnMut(&P) -> Q) -> Routes<Q> {
        let imports = self.imports.iter();
        Routes {
            delegation: self.delegation,
            shared: self.shared.clone(),
            imports: imports
                .map(|(it, peer)| (it.clone(), convert(peer)))
                .collect(),
        }
    }

    /// Where to look for the classes of a package, in order. Only absence leads to the next step.
    pub fn steps<'a>(&'a self, package: &str) -> impl Iterator<Item = Step<'a, P>> + use<'a, P> {
        use Step::{Jdk, Own, Parent, Peer};
        let parent_first = [Some(Parent), Some(Own), None];
        let steps = match (self.imports.get(package), self.delegation) {
            _ if self.shares(package) => parent_first,
            (Some(peer), _) => [Some(Peer(peer)), None, None],
            (None, Delegation::ParentFirst) => parent_first,
            (None, Delegation::ChildFirst) => [Some(Jdk), Some(Own), Some(Parent)],
            (None, Delegation::Wired) => [Some(Jdk), Some(Own), None],
        };
        steps.into_iter().flatten()
    }

    /// Where to look for a resource, whose directory counts as its package.
    pub fn resource_steps<'a>(
        &'a self,
        path: &str,
    ) -> impl Iterator<Item = Step<'a, P>> + use<'a, P> {
        let directory = path.strip_suffix('/').unwrap_or(directory_of(path));
        self.steps(&directory.replace('/', "."))
    }
}

impl<P> From<Delegation> for Routes<P> {
    fn from(delegation: Delegation) -> Self {
        Self {
            delegation,
            shared: Vec::new(),
            imports: BTreeMap::new(),
        }
    }
}

impl<P> Default for Routes<P> {
    fn default() -> Self {
        Delegation::default().into()
    }
}

#[cfg(test)]
mod tests {
    use super::Step::{Jdk, Own, Parent, Peer};
    use super::*;

    #[test]
    fn shared_and_imported_packages_override_the_order() {
        let routes = Routes::from(Delegation::ChildFirst).share("api.*");
        let routes = routes.import("lib", 7).import("java.lang", 8);
        let steps = |package| routes.steps(package).collect::<Vec<_>>();
        assert_eq!(steps("api.inner"), [Parent, Own]);
        assert_eq!(steps("java.lang"), [Parent, Own]);
        assert_eq!(steps("lib"), [Peer(&7)]);
        assert_eq!(steps("lib.inner"), [Jdk, Own, Parent]);
        assert_eq!(steps("apis"), [Jdk, Own, Parent]);
    }

    #[test]
    fn a_resource_goes_the_way_of_its_package() {
        let routes = Routes::from(Delegation::Wired).import("a.b", 7);
        let steps = |path| routes.resource_steps(path).collect::<Vec<_>>();
        assert_eq!(steps("a/b/text.txt"), [Peer(&7)]);
        assert_eq!(steps("a/b/"), [Peer(&7)]);
        assert_eq!(steps("a/text.txt"), [Jdk, Own]);
    }
}
