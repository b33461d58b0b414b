//! How far a class has come, and the steps that take it further (JVMS 5.4).

use std::sync::{Arc, OnceLock};

use super::resolve::{Keep, Resolution, resolve};
use super::verify::{Verdict, verify};
use super::{Finding, constraints};
use crate::{Class, Result};

/// Each outcome is kept, whether success or failure. Racing tasks may both do a step, which has no
/// effect but to load classes; the first outcome stands.
#[derive(Default)]
pub(crate) struct LinkState {
    /// What verification and preparation found in the class itself.
    verdict: OnceLock<Verdict>,
    pub(super) resolution: OnceLock<Resolution>,
    pub(super) initialization: tokio::sync::OnceCell<Result<()>>,
}

impl LinkState {
    /// Whether a program has resolved or initialised the class, which a check does not.
    pub fn is_in_use(&self) -> bool {
        self.resolution.get().is_some() || self.initialization.initialized()
    }
}

pub(crate) async fn resolve_class(class: &Arc<Class>) -> Result<()> {
    class.link().await?;
    let first = class.resolution().await?.findings().next();
    first.map_or(Ok(()), |finding| Err(finding.fault.to_error(class.name())))
}

impl Class {
    /// Verifies and prepares the class and its supertypes, as a JVM does before it runs any of
    /// their code. Unlike [`resolve_class`](crate::ClassLoader::resolve_class), this leaves the
    /// symbolic references alone.
    pub async fn link(self: &Arc<Self>) -> Result<()> {
        let findings = self.link_faults().await?;
        findings
            .first()
            .map_or(Ok(()), |first| Err(first.fault.to_error(self.name())))
    }

    /// Why the class cannot be linked: the first fault of a supertype, and all of its own.
    pub(super) async fn link_faults(self: &Arc<Self>) -> Result<Vec<Finding>> {
        let mut inherited = None;
        for supertype in self.supertypes_to_link() {
            inherited = inherited.or(supertype.verdict().await?.findings.first());
        }
        let inherited = inherited.map(|finding| Finding {
            site: None,
            fault: finding.fault.clone(),
        });
        Ok(inherited
            .into_iter()
            .chain(self.verdict().await?.findings.iter().cloned())
            .collect())
    }

    /// Whether verification and preparation have succeeded.
    pub fn is_linked(self: &Arc<Self>) -> bool {
        let has_passed = |class: &Arc<Self>| {
            class
                .state
                .verdict
                .get()
                .is_some_and(|verdict| verdict.findings.is_empty())
        };
        has_passed(self) && self.supertypes_to_link().into_iter().all(has_passed)
    }

    /// As in a JVM, the JDK's classes are trusted, unless someone asks for one to be linked.
    fn supertypes_to_link(self: &Arc<Self>) -> Vec<&Arc<Self>> {
        self.ancestry()
            .skip(1)
            .filter(|supertype| !supertype.is_in_jdk())
            .collect()
    }

    pub(super) async fn verdict(self: &Arc<Self>) -> Result<&Verdict> {
        if let Some(verdict) = self.state.verdict.get() {
            return Ok(verdict);
        }
        let mut verdict = verify(self, &self.linking_loader()?).await?;
        verdict
            .findings
            .extend(constraints::impose_on_overrides(self).await?);
        Ok(self.state.verdict.get_or_init(|| verdict))
    }

    pub(super) async fn resolution(self: &Arc<Self>) -> Result<&Resolution> {
        if let Some(resolution) = self.state.resolution.get() {
            return Ok(resolution);
        }
        let resolution = resolve(self, &self.linking_loader()?, Keep::Everything).await?;
        Ok(self.state.resolution.get_or_init(|| resolution))
    }

    /// The uses of references that fail, found without keeping the targets of the others.
    pub(super) async fn resolution_faults(self: &Arc<Self>) -> Result<Vec<Finding>> {
        let resolution = match self.state.resolution.get() {
            Some(remembered) => remembered,
            None => &resolve(self, &self.linking_loader()?, Keep::Faults).await?,
        };
        Ok(resolution.findings().collect())
    }
}
