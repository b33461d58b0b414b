//! An application or plugin that is verified, and has met no JVM yet.

use std::sync::Arc;

use classvault::{ClassPath, Gate, Manifest, Result, Root};

use super::Opened;
use crate::vault::StartupArchive;

/// What [`Opener::deploy`](super::Opener::deploy) makes of locations.
#[derive(Clone, Default)]
pub struct Deployment {
    /// What each location holds, in class path order.
    pub parts: Vec<Opened>,
}

impl Deployment {
    /// The class path.
    pub fn roots(&self) -> Vec<Root> {
        self.parts.iter().flat_map(|it| it.roots.clone()).collect()
    }

    /// The class that the first part names.
    pub fn main_class(&self) -> Option<&str> {
        self.parts.first()?.main_class.as_deref()
    }

    /// The manifest that `java -jar` would take launch attributes from. A plain class path has none.
    pub async fn launch_manifest(&self) -> Result<Option<Arc<Manifest>>> {
        let first = self.parts.first().filter(|part| part.location.is_some());
        match first.and_then(|part| part.roots.first()) {
            Some(root) => root.source.manifest().await,
            None => Ok(None),
        }
    }

    /// The gate for a JVM of this Java version. Damage in a small local vault shows now.
    pub async fn gate(&self, java_version: u16) -> Result<Gate> {
        self.check_ahead(None).await?;
        Ok(Gate::new(ClassPath::new(self.roots(), java_version)))
    }

    /// Refuses a small local vault with any damage now, rather than halfway through a run. It
    /// leaves an archive that the caller decodes to that, which checks it.
    pub async fn check_ahead(&self, decoded: Option<&StartupArchive<'_>>) -> Result<()> {
        for part in &self.parts {
            part.check_ahead(decoded).await?;
        }
        Ok(())
    }

    /// Does what an application is likely to need first. Run it on a spare thread.
    pub async fn read_ahead(&self) {
        for part in &self.parts {
            part.read_ahead().await;
        }
    }
}

impl From<Opened> for Deployment {
    fn from(part: Opened) -> Self {
        Self { parts: vec![part] }
    }
}
