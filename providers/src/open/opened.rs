use std::fmt;
use std::sync::Arc;

use classvault::{ClassSource, MANIFEST_PATH, Manifest, Result, Root, Url};

use super::spring_boot;
use crate::vault::{StartupArchive, Vault};

/// A local vault up to this size is hashed whole in about the time that a JVM takes to boot.
const CHECK_AHEAD_BYTES: u64 = 32 << 20;

/// What a location or class path holds.
#[derive(Clone)]
pub struct Opened {
    /// The location as it was given; none for a class path.
    pub location: Option<Url>,
    /// The roots, in search order.
    pub roots: Vec<Root>,
    /// The main class that it names.
    pub main_class: Option<String>,
    /// The vault, if it is one.
    pub vault: Option<Vault>,
}

impl Opened {
    /// A source that the caller vouches for. It passes no trust rule.
    pub async fn of_source(source: Arc<dyn ClassSource>) -> Result<Self> {
        Self::of_roots(&source.location().clone(), vec![Root::new(source)]).await
    }

    /// A Spring Boot archive gives way to what it holds.
    pub(super) async fn of_roots(location: &Url, mut roots: Vec<Root>) -> Result<Self> {
        let mut main_class = None;
        if let Some(first) = roots.first()
            && let Some(manifest) = launch_manifest(first).await?
        {
            let start_class = spring_boot::start_class(&manifest);
            let class = start_class.or_else(|| manifest.main().get("Main-Class"));
            main_class = class.map(|name| name.trim().to_owned());
            if start_class.is_some() {
                let flattened = spring_boot::flatten(first, manifest).await?;
                roots.splice(..1, flattened);
            }
        }
        Ok(Self {
            location: Some(location.clone()),
            roots,
            main_class,
            vault: None,
        })
    }

    /// Refuses a small local vault with any damage now, rather than halfway through a run. In all
    /// other cases, damage is found when the damaged part is read.
    pub(super) async fn check_ahead(&self, decoded: Option<&StartupArchive<'_>>) -> Result<()> {
        match &self.vault {
            Some(vault)
                if self.is_local()
                    && vault.release().signed_header().vault_size() <= CHECK_AHEAD_BYTES =>
            {
                vault.check_blocks(decoded).await
            }
            _ => Ok(()),
        }
    }

    /// Does what an application is likely to need first. Run it on a spare thread.
    pub(super) async fn read_ahead(&self) {
        if let Some(vault) = &self.vault {
            return vault.decode_ahead().await;
        }
        for root in &self.roots {
            // This checks a JAR's signatures. Whoever reads from it meets any error again.
            let _ = root.source.manifest().await;
        }
    }

    fn is_local(&self) -> bool {
        self.location
            .as_ref()
            .is_some_and(|url| url.scheme() == "file")
    }
}

impl fmt::Display for Opened {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(header) = self.vault.as_ref().map(|it| it.release().header()) {
            write!(
                f,
                "the vault {}, serial {}, with ",
                header.name, header.serial
            )?;
        }
        write!(f, "a class path of {}", self.roots.len())
    }
}

impl From<Vault> for Opened {
    fn from(vault: Vault) -> Self {
        Self {
            location: Some(vault.release().signed_header().location().clone()),
            roots: vault.roots().to_vec(),
            main_class: vault.main_class().map(String::from),
            vault: Some(vault),
        }
    }
}

async fn launch_manifest(root: &Root) -> Result<Option<Arc<Manifest>>> {
    if let Some(manifest) = root.source.manifest().await? {
        return Ok(Some(manifest));
    }
    // A directory's manifest describes no package, but an unpacked JAR still has its main class there.
    let file = root.source.read(MANIFEST_PATH).await?;
    Ok(file.and_then(|file| Manifest::parse(file.into_bytes()).ok().map(Arc::new)))
}
