//! One release of a plugin, copied and verified whole.

use std::future::ready;
use std::sync::Arc;
use std::time::Instant;

use classvault::name::directory_of;
use classvault::security::Signer;
use classvault::text::redacted;
use classvault::{ClassSource, Error, ErrorKind, Result, Root, Url};
use classvault_providers::open::{Artifact, Opened, Opener};
use classvault_providers::pack::without_version;
use classvault_providers::remote::Purpose;
use classvault_providers::transport::MemoryFile;
use classvault_providers::vault::{Lineage, Role};
use jiff::Timestamp;
use pollster::block_on;
use sha2::{Digest as _, Sha256};

use super::context::HostContext;
use super::descriptor::Descriptor;
use super::modules::Modules;
use super::pf4j::{self, Pf4j};
use super::precheck::precheck;
use super::snapshot::{self, Blocks};
use super::wiring::{Name, Packages};
use super::{osgi, services};
use crate::bridge::on_a_fresh_stack;

/// Tells one release from another.
pub(super) type Digest = [u8; 32];

/// Where a release comes from.
#[derive(Clone)]
pub(super) enum Origin {
    Location(Url),
    /// The hosting program vouches for it, so it passes no trust rule.
    Source(Arc<dyn ClassSource>),
    /// A plugin's name and its author's class path, which passes no trust rule either. It is not empty.
    Development(String, Vec<Url>),
}

impl Origin {
    pub fn location(&self) -> &Url {
        match self {
            Self::Location(location) => location,
            Self::Source(source) => source.location(),
            Self::Development(_, class_path) => &class_path[0],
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
    pub expiry: Option<Timestamp>,
    /// Whether it is a vault that was packed from an earlier one, and so may have a lower version.
    pub is_packed_again: bool,
    /// Those who signed all of the first root.
    pub signers: Vec<Signer>,
    /// The hand-overs that lead to a vault's signer.
    pub lineage: Lineage,
    /// A directory or a source has none.
    pub digest: Option<Digest>,
    /// The plugin's own JAR, and then its libraries.
    pub roots: Vec<Root>,
    pub packages: Packages,
    /// The services that the first root lists providers of.
    pub services: Vec<String>,
    /// Whether it is named as PF4J asks.
    pub has_plugin_id: bool,
    pub pf4j: Option<Pf4j>,
    /// Set if it is to be a module layer.
    pub modules: Option<Modules>,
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
    pub fn fetch<T: Send>(
        opener: &Opener,
        origin: &Origin,
        is_update: bool,
        verify: impl Fn(Self) -> Result<T> + Sync,
    ) -> Result<T> {
        let fetched_at = Instant::now();
        let open = |artifact| Self::of(origin, fetched_at, artifact).and_then(&verify);
        let purpose = if is_update {
            Purpose::Update
        } else {
            Purpose::Start
        };
        match origin {
            Origin::Location(location) => on_a_fresh_stack(|| {
                Ok(block_on(opener.fetch(location, purpose, |it| ready(open(it))))?.0)
            }),
            Origin::Source(source) => open(Artifact::Sources(vec![source.clone()])),
            Origin::Development(_, class_path) => open(sources_at(opener, class_path)?),
        }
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

    /// Copies and verifies all of it, for this host.
    pub fn verify(mut self, opener: &Opener, host: &HostContext) -> Result<VerifiedPlugin> {
        let mut artifact = std::mem::replace(&mut self.artifact, Artifact::Directory);
        if let Artifact::Vault(release, store) = &mut artifact {
            *store = Arc::new(block_on(Blocks::copy(release, &**store))?);
        }
        let opened = block_on(opener.admit(self.origin.location(), artifact, opener.rules()))?;
        block_on(self.describe(opened, host))
    }

    async fn describe(self, opened: Opened, host: &HostContext) -> Result<VerifiedPlugin> {
        let (location, Opened { roots, vault, .. }) = (self.origin.location().clone(), opened);
        let (mut roots, mut size) = match &vault {
            Some(vault) => {
                let stored = vault.release().signed_header().vault_size();
                // It is for the host to say whether these are modules.
                let modules = vault
                    .members_in_role(Role::ModulePath)
                    .map(|it| it.root.clone());
                (
                    modules.chain(roots).collect(),
                    stored.saturating_add(vault.content_size()),
                )
            }
            None => snapshot::copy_roots(&location, roots).await?,
        };
        let Some(outer) = roots.first().cloned() else {
            let remedy = "pack the plugin's JAR into it";
            return Err(Error::new(
                ErrorKind::Damaged,
                redacted(&location),
                "is empty",
                remedy,
            ));
        };
        if let Some((inner, more)) = pf4j::class_path(&outer).await? {
            roots.splice(..1, inner);
            size += more;
            snapshot::check_size(&location, size)?;
        }
        let (descriptor, options) = (Descriptor::read(&outer, &roots[0]).await?, &host.options);
        pf4j::check_host_version(&descriptor, options.version.as_deref(), &location)?;
        let release = vault.as_ref().map(|vault| vault.release());
        let name = match (&self.origin, release) {
            (Origin::Development(name, _), _) => name,
            (_, Some(release)) => &*release.header().name,
            _ => descriptor.name().unwrap_or(without_version(&outer.name)),
        };
        let modules = match options.module_layers {
            true => Modules::read(&roots, host.java_version).await?,
            false => None,
        };
        let module = modules.as_ref().and_then(Modules::own);
        let version = descriptor.version(&roots[0], name).await?;
        let version = version.or_else(|| module?.version.clone());
        let mut services = services::listed_in(&roots[0]);
        services.extend(
            module
                .iter()
                .flat_map(|it| &it.provides)
                .map(|it| it.0.clone()),
        );
        let mut packages = declared_packages(name, &descriptor, modules.as_ref(), &location)?;
        packages.own = precheck(&roots, vault.is_some(), host.java_version).await?;
        packages.version.clone_from(&version);
        Ok(VerifiedPlugin {
            name: name.to_owned(),
            version,
            serial: release.map(|it| it.header().serial),
            expiry: release.and_then(|it| it.header().expires),
            is_packed_again: vault.as_ref().is_some_and(|it| it.is_packed_again()),
            signers: match release {
                Some(release) => vec![release.signer().clone()],
                None => signers_of_all(&outer).await?,
            },
            lineage: release.map(|it| it.lineage().clone()).unwrap_or_default(),
            digest: self.digest,
            packages,
            services,
            has_plugin_id: descriptor.get("Plugin-Id").is_some(),
            pf4j: Pf4j::read(&descriptor, &roots).await?,
            modules,
            size,
            roots,
            origin: self.origin,
            fetched_at: self.fetched_at,
        })
    }
}

fn sources_at(opener: &Opener, class_path: &[Url]) -> Result<Artifact> {
    let roots = block_on(opener.open_class_path_at(class_path.to_vec()))?.roots;
    Ok(Artifact::Sources(
        roots.into_iter().map(|it| it.source).collect(),
    ))
}

/// What it offers to other plugins and needs of them, in the words of OSGi, PF4J and modules.
fn declared_packages(
    name: &str,
    descriptor: &Descriptor,
    modules: Option<&Modules>,
    location: &Url,
) -> Result<Packages> {
    let header = |key| descriptor.get(key).unwrap_or_default();
    let unreadable = |key, part: &str| {
        let cause = format!("its {key} has {part:?}, which is no package, version or range");
        let remedy = "write it as in a.b;version=\"[1.2,2)\"";
        Error::new(ErrorKind::Damaged, redacted(location), cause, remedy)
    };
    let (exports, imports) = ("Export-Package", "Import-Package");
    let ids = [name].into_iter().chain(descriptor.get("Plugin-Id"));
    let module = modules
        .and_then(Modules::own)
        .map(|it| Name::Module(it.name.clone()));
    let mut requirements = pf4j::dependencies(descriptor, location)?;
    requirements.extend(modules.into_iter().flat_map(Modules::requirements));
    Ok(Packages {
        exports: osgi::exports(header(exports)).map_err(|it| unreadable(exports, it))?,
        imports: osgi::imports(header(imports)).map_err(|it| unreadable(imports, it))?,
        names: ids
            .map(|it| Name::Plugin(it.to_owned()))
            .chain(module)
            .collect(),
        requirements,
        ..Packages::default()
    })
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
