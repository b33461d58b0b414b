//! The module path, and the main module.

use std::env;
use std::path::PathBuf;

use classvault::classfile::Module;
use classvault::{Error, ErrorKind, Result, Setting};

use super::{PackConfig, usage};
use crate::location::file_url;
use crate::open::Opener;
use crate::vault::{Role, VaultMember};

const DESCRIPTOR: &str = "module-info.class";

/// Opens the modules, which `java --module-path` finds in the same places.
pub(super) async fn open(config: &PackConfig, opener: &Opener) -> Result<Vec<VaultMember>> {
    let mut members = Vec::new();
    for element in config.module_path.iter().flat_map(env::split_paths) {
        let mut paths = vec![element.clone()];
        if element.is_dir() && !element.join(DESCRIPTOR).exists() {
            let listing = element
                .read_dir()
                .map_err(|error| Error::io(&element, error))?;
            let is_module = |it: &PathBuf| {
                it.extension().is_some_and(|it| it == "jar") || it.join(DESCRIPTOR).exists()
            };
            paths = listing
                .flatten()
                .map(|it| it.path())
                .filter(is_module)
                .collect();
            paths.sort();
        }
        for path in paths {
            let opened = opener.open_class_path_at(vec![file_url(&path)?]).await?;
            // A module's `Class-Path` has no effect.
            let Some(root) = opened.roots.into_iter().next() else {
                return Err(usage(&path, "is no module", "check the path"));
            };
            let mut member = VaultMember::from(root);
            member.placement.role = Role::ModulePath;
            members.push(member);
        }
    }
    Ok(members)
}

/// Refuses a main module that is certainly not there. Only a JVM can name an automatic one.
pub(super) async fn check_main(name: &str, members: &[VaultMember]) -> Result<()> {
    for member in members
        .iter()
        .filter(|it| it.placement.role == Role::ModulePath)
    {
        let descriptor = member.root.source.read(DESCRIPTOR).await?;
        if descriptor
            .and_then(|it| Module::parse(it.bytes()).ok())
            .is_none_or(|it| it.name == name)
        {
            return Ok(());
        }
    }
    let cause = "the main module is not on the module path";
    Err(Error::new(ErrorKind::Usage, name, cause, "check its name").with_setting(Setting::Module))
}
