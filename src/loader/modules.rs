//! Which of the JDK's packages are open to the class path.

use foldhash::HashMap;
use parking_lot::RwLock;

use super::Home;
use crate::classfile::Module;
use crate::text::redacted;
use crate::{Error, ErrorKind, Package, Result, Root};

/// By package name, what its module's descriptor says.
#[derive(Default)]
pub(super) struct Modules(RwLock<HashMap<String, Home>>);

impl Modules {
    /// A JDK's source serves each module's descriptor in the directories of its packages. Java 8
    /// has none, and conceals nothing.
    pub async fn home(&self, root: &Root, package: &Package) -> Result<Home> {
        if let Some(home) = self.0.read().get(package.name()) {
            return Ok(home.clone());
        }
        let directory = package.name().replace('.', "/");
        let mut home = Home::Exported;
        if let Some(descriptor) = root
            .source
            .read(&format!("{directory}/module-info.class"))
            .await?
        {
            let module = Module::parse(descriptor.bytes()).map_err(|error| {
                let cause = format!("the module of {} is malformed: {error}", package.name());
                Error::new(
                    ErrorKind::Damaged,
                    redacted(root.source.location()),
                    cause,
                    "install the JDK again",
                )
            })?;
            if !module.exports.contains(&directory) {
                home = Home::Concealed(module.name.into());
            }
        }
        self.0
            .write()
            .insert(package.name().to_owned(), home.clone());
        Ok(home)
    }
}
