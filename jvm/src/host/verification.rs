//! One release of a plugin, copied and verified whole.

use std::future::ready;
use std::sync::Arc;
use std::time::Instant;

use classvault::name::directory_of;
use classvault::security::Signer;
use classvault::text::redacted;
use classvault::{ClassSource, Error, ErrorKind, MANIFEST_PATH, Manifest, Result, Root, Url};
use classvault_providers::open::{Artifact, Opened, Opener};
use classvault_providers::pack::without_version;
use classvault_providers::remote::Purpose;
use classvault_providers::transport::MemoryFile;
use pollster::block_on;
use sha2::{Digest as _, Sha256};

use super::precheck::precheck;
use super::snapshot::{self, Blocks};
use super::wiring::Packages;
use super::{osgi, services};

/// The attributes that name a JAR, and those that give a version, each in order of preference.
const NAMES: [&str; 3] = ["Plugin-Id", "Bundle-SymbolicName", "Automatic-Module-Name"];
const VERSIONS: [&str; 3] = ["Plugin-Version", "Bundle-Version", "Implementation-Version"];

/// Tells one release from another.
pub(super) type Digest = [u8; 32];

/// Where a release comes from.
#[derive(Clone)]
pub(super) enum Origin {
    Location(Url),
    /// The hosting program vouches for it, so it passes no trust rule.
    Source(Arc<dyn ClassSource>),
}

impl Origin {
    pub fn location(&self) -> &Url {
        match self {
            Self::Location(location) => location,
            Self::Source(source) => source.location(),
        }
    }
}

pub(super) struct VerifiedPlugin {
    pub origin: Origin,
    pub fetched_at: Instant,
    pub name: String,
    pub version: Option<String>,
    /// Only a vault has one.
    pub serial: Option<u64>,
    /// Those who signed all of the first root.
    pub signers: Vec<Signer>,
    /// A directory or a source has none.
    pub digest: Option<Digest>,
    /// The plugin's own JAR, and then its libraries.
    pub roots: Vec<Root>,
    pub packages: Packages,
    /// The services that the first root lists providers of.
    pub services: Vec<String>,
    /// The most memory that it comes to hold.
    pub size: u64,
}

impl VerifiedPlugin {
    pub fn location(&self) -> &Url {
        self.origin.location()
    }
}

/// What an origin holds now, fetched just far enough to tell whether it is new.
pub(super) struct FetchedPlugin {
    origin: Origin,
    fetched_at: Instant,
    artifact: Artifact,
    pub digest: Option<Digest>,
}

impl FetchedPlugin {
    /// Gives it to `verify`, and records a remote release if that succeeds. When the server is
    /// down, the cached release will do for a first load, but is no update.
    pub fn fetch<T>(
        opener: &Opener,
        origin: &Origin,
        is_update: bool,
        verify: impl Fn(Self) -> Result<T>,
    ) -> Result<T> {
        let fetched_at = Instant::now();
        let open = |artifact| ready(Self::of(origin, fetched_at, artifact).and_then(&verify));
        let purpose = if is_update {
            Purpose::Update
        } else {
            Purpose::Start
        };
        block_on(async {
            match origin {
                Origin::Location(location) => Ok(opener.fetch(location, purpose, open).await?.0),
                Origin::Source(source) => open(Artifact::Sources(vec![source.clone()])).await,
            }
        })
    }

    fn of(origin: &Origin, fetched_at: Instant, mut artifact: Artifact) -> Result<Self> {
        let digest = match &mut artifact {
            Artifact::Vault(release, _) => Some(release.signed_header().digest()),
            Artifact::Jar(file) => {
                snapshot::check_size(origin.location(), file.size())?;
                let bytes = block_on(file.read_at(0..file.size()))?;
                let digest = Sha256::digest(&bytes).into();
                *file = Arc::new(MemoryFile::new(file.location().clone(), bytes));
                Some(digest)
            }
            Artifact::Directory | Artifact::Sources(_) => None,
        };
        Ok(Self {
            origin: origin.clone(),
            fetched_at,
            artifact,
            digest,
        })
    }

    /// Copies and verifies all of it, for a JVM of this Java version.
    pub async fn verify(mut self, opener: &Opener, java_version: u16) -> Result<VerifiedPlugin> {
        let location = self.origin.location().clone();
        if let Artifact::Vault(release, store) = &mut self.artifact {
            *store = Arc::new(Blocks::copy(release, &**store).await?);
        }
        let Opened { roots, vault, .. } = opener
            .admit(&location, self.artifact, opener.rules())
            .await?;
        let (roots, size) = match &vault {
            Some(vault) => {
                let stored = vault.release().signed_header().vault_size();
                (roots, stored.saturating_add(vault.content_size()))
            }
            None => snapshot::copy_roots(&location, roots).await?,
        };
        let Some(first) = roots.first() else {
            let remedy = "pack the plugin's JAR into it";
            return Err(Error::new(
                ErrorKind::Damaged,
                redacted(&location),
                "is empty",
                remedy,
            ));
        };
        let manifest = manifest_of(first).await?;
        let attribute = |key: &str| Some(manifest.as_ref()?.main().get(key)?.trim());
        let release_of_vault = vault.as_ref().map(|vault| vault.release());
        let (name, signers) = match release_of_vault {
            Some(it) => (&*it.header().name, vec![it.signer().clone()]),
            None => {
                let given = NAMES.into_iter().find_map(attribute);
                let given = given.and_then(|clause| Some(clause.split(';').next()?.trim()));
                let name = given.unwrap_or(without_version(&first.name));
                (name, signers_of_all(first).await?)
            }
        };
        let header = |key| attribute(key).unwrap_or_default();
        let unreadable = |key, part: &str| {
            let cause = format!("its {key} has {part:?}, which is no package, version or range");
            let remedy = "write it as in a.b;version=\"[1.2,2)\"";
            Error::new(ErrorKind::Damaged, redacted(&location), cause, remedy)
        };
        let (exports, imports) = ("Export-Package", "Import-Package");
        Ok(VerifiedPlugin {
            name: name.to_owned(),
            version: VERSIONS.into_iter().find_map(attribute).map(String::from),
            serial: release_of_vault.map(|it| it.header().serial),
            signers,
            digest: self.digest,
            packages: Packages {
                exports: osgi::exports(header(exports)).map_err(|it| unreadable(exports, it))?,
                imports: osgi::imports(header(imports)).map_err(|it| unreadable(imports, it))?,
                own: precheck(&roots, vault.is_some(), java_version).await?,
            },
            services: services::listed_in(first),
            size,
            roots,
            origin: self.origin,
            fetched_at: self.fetched_at,
        })
    }
}

/// A directory's manifest describes no package, but an unpacked plugin still has its headers there.
async fn manifest_of(root: &Root) -> Result<Option<Arc<Manifest>>> {
    if let Some(manifest) = root.source.manifest().await? {
        return Ok(Some(manifest));
    }
    let file = root.source.read(MANIFEST_PATH).await?;
    let parsed = file.map(|file| Manifest::parse(file.into_bytes()).map(Arc::new));
    let parsed = parsed.transpose();
    parsed.map_err(|error| error.within(redacted(root.source.location())))
}

async fn signers_of_all(root: &Root) -> Result<Vec<Signer>> {
    let mut common: Option<Vec<Signer>> = None;
    for entry in root.source.entries().await? {
        // The signature's own files are in that directory.
        if !entry.is_directory()
            && !directory_of(&entry.path).eq_ignore_ascii_case("META-INF")
            && let Some(content) = root.source.read(&entry.path).await?
        {
            let signers = common.get_or_insert_with(|| content.signers().to_vec());
            signers.retain(|signer| content.signers().contains(signer));
        }
    }
    Ok(common.unwrap_or_default())
}
