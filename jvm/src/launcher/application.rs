use std::sync::Arc;

use classvault::text::shown;
use classvault::{ClassPath, Error, ErrorKind, Gate, Manifest, Result};
use classvault_providers::open::Opened;
use pollster::block_on;

/// What a [`Launcher`](super::Launcher) runs.
pub struct Application {
    /// The class path, in order.
    pub parts: Vec<Opened>,
    /// The class to start, in place of the one that the first part names.
    pub main_class: Option<String>,
}

/// All of an application that can be worked out while the JVM boots.
pub(super) struct Prepared {
    pub(super) gate: Gate,
    pub(super) main_class: String,
    /// The manifest that `java -jar` would take launch attributes from.
    pub(super) manifest: Option<Arc<Manifest>>,
}

impl Application {
    /// Also gives work that speeds up the start if another thread does it meanwhile.
    pub(super) fn prepare(self, release: u16) -> Result<(Prepared, impl FnOnce() + Send)> {
        let first = self.parts.first();
        let Some(main_class) = self.main_class.or_else(|| first?.main_class.clone()) else {
            let origin = first
                .and_then(|part| part.location.as_ref())
                .map_or("class path".into(), shown);
            return Err(Error::new(
                ErrorKind::Usage,
                origin,
                "names no main class",
                "give one with --main",
            ));
        };
        let first_root = first
            .filter(|part| part.location.is_some())
            .and_then(|part| part.roots.first());
        let manifest = first_root.map_or(Ok(None), |root| block_on(root.source.manifest()))?;
        self.parts
            .iter()
            .try_for_each(|part| block_on(part.check_ahead()))?;
        let roots = self
            .parts
            .iter()
            .flat_map(|part| part.roots.clone())
            .collect();
        let prepared = Prepared {
            gate: Gate::new(ClassPath::new(roots, release)),
            main_class: main_class.replace('/', "."),
            manifest,
        };
        Ok((prepared, move || {
            self.parts
                .iter()
                .for_each(|part| block_on(part.read_ahead()))
        }))
    }
}
