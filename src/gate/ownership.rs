//! A package that a trusted source holds belongs to its signer from the start, whichever class is
//! asked for first.

use super::{Gate, prohibited};
use crate::name::{directory_of, package_of, unversioned};
use crate::security::Signers;
use crate::text::redacted;
use crate::{Result, Root, Setting};

impl Gate {
    /// Refuses an unsigned class of this name, if its package belongs to a signer.
    pub async fn check_unsigned(&self, class: &str) -> Result<()> {
        let Some((_, signers)) = self.owner(package_of(class), |_| true).await? else {
            return Ok(());
        };
        let cause = format!("is unsigned, but the other classes of its package are {signers}");
        Err(prohibited(
            class,
            cause,
            "supply the whole package from one source",
        ))
    }

    /// Refuses a class without signers that a program defines in a package whose classes report some.
    pub async fn check_generated(&self, package: &str) -> Result<()> {
        let reports = |root: &Root| root.grant.reports_signers();
        let Some((root, signers)) = self.owner(package, reports).await? else {
            return Ok(());
        };
        let location = redacted(root.source.location());
        let cause =
            format!("cannot get an unsigned class, since its classes in {location} are {signers}");
        let remedy =
            "if the program generates that class, pack it so that its classes report no signers";
        let error = prohibited(&format!("package {package:?}"), cause, remedy);
        Err(error.with_setting(Setting::NoCodeSigners))
    }

    /// The first root that had to be trusted and has a signed class in the package.
    async fn owner(
        &self,
        package: &str,
        counts: impl Fn(&Root) -> bool,
    ) -> Result<Option<(&Root, Signers)>> {
        let directory = package.replace('.', "/");
        let is_in_package = |path: &&str| {
            let class = unversioned(path).strip_suffix(".class");
            class.is_some_and(|it| directory_of(it) == directory && it != "module-info")
        };
        for position in self.class_path.candidates(&format!("{directory}/")) {
            let root = &self.class_path.roots()[position];
            let paths = (!root.plain_file && counts(root)).then(|| root.source.paths());
            let Some(path) = paths
                .flatten()
                .and_then(|mut paths| paths.find(is_in_package))
            else {
                continue;
            };
            match root.source.read(path).await? {
                Some(class) if !class.signers().is_empty() => {
                    return Ok(Some((root, class.signers().clone())));
                }
                _ => {}
            }
        }
        Ok(None)
    }
}
