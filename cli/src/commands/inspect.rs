use std::ffi::OsString;
use std::fmt;
use std::sync::Arc;

use classvault::security::{Certificate, TrustRequest};
use classvault::text::{Printable, redacted};
use classvault::{Entry, MANIFEST_PATH, Result, Url};
use classvault_providers::keys::Keyring;
use classvault_providers::location;
use classvault_providers::open::{Artifact, Opener};
use classvault_providers::vault::{BlockStore, Extension, SignedHeader, Vault};
use pollster::block_on;
use serde::Serialize;

use super::license;
use crate::options::{Access, opener};
use crate::output::{counted, print, print_json};

/// Show signers, serial, readers, members and entries
#[derive(clap::Args)]
pub struct Inspect {
    /// The path or URL of a vault, JAR or directory, or a licence's path
    location: OsString,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    access: Access,
}

#[derive(Serialize)]
struct Report {
    location: String,
    /// Whether a signer was checked against `--trust`.
    verified: bool,
    /// Each signer's chain, from its own certificate upwards.
    signers: Vec<Vec<CertificateReport>>,
    #[serde(flatten)]
    vault: Option<VaultReport>,
    main_class: Option<String>,
    /// None without a key.
    members: Option<Vec<MemberReport>>,
}

#[derive(Serialize)]
struct CertificateReport {
    subject: String,
    sha256: String,
}

#[derive(Serialize)]
struct VaultReport {
    name: String,
    serial: u64,
    expires: Option<String>,
    encrypted: bool,
    readers: Vec<String>,
    /// The customers whose licences it refuses.
    revoked: Vec<String>,
    /// Who handed over to the signer, from the latest back.
    predecessors: Vec<String>,
    timestamp: Option<String>,
    size: u64,
    chunks: usize,
    startup_chunks: usize,
}

#[derive(Serialize)]
struct MemberReport {
    name: String,
    entries: Vec<EntryReport>,
}

#[derive(Serialize)]
struct EntryReport {
    path: String,
    size: u64,
}

impl Inspect {
    pub fn run(self) -> Result<()> {
        if license::is_license(self.location.as_ref()) {
            return license::inspect(self.location.as_ref(), self.json);
        }
        let location = location::parse(&self.location)?;
        let config = self
            .access
            .config_for(std::slice::from_ref(&self.location))?;
        let opener = opener(&config)?;
        let report = match block_on(opener.fetch_lazily(&location))? {
            Artifact::Vault(signed_header, store) => Self::of_vault(&opener, *signed_header, store),
            _ => block_on(of_archive(opener, &location)),
        }?;
        if self.json {
            print_json(&report)
        } else {
            print(report.to_string().trim_end())
        }
    }

    fn of_vault(
        opener: &Opener,
        signed_header: SignedHeader,
        store: Arc<dyn BlockStore>,
    ) -> Result<Report> {
        let verified = !opener.trust.is_empty();
        let header = signed_header.header();
        let can_open = |keys: &Keyring| keys.has_secret() || !header.is_encrypted();
        let (signer, contents) = if verified {
            let release = opener.verify(signed_header.clone())?;
            let signer = release.signer().clone();
            let open = can_open(&opener.keys).then(|| Vault::open(release, store, &opener.keys));
            (
                signer,
                open.map(block_on).transpose()?.map(|it| it.contents()),
            )
        } else {
            let keys = opener.keys.without_asking();
            let list = can_open(&keys).then(|| Vault::list(&signed_header, store, &keys));
            (signed_header.signer()?, list.map(block_on).transpose()?)
        };
        let lineage = signed_header.lineage()?;
        let predecessors = lineage
            .handovers()
            .iter()
            .map(|it| it.predecessor().to_string());
        let revoked = header
            .extension(Extension::REVOKED_CUSTOMERS)
            .unwrap_or_default();
        let readers = header.slots.iter().map(ToString::to_string);
        Ok(Report {
            location: redacted(signed_header.location()),
            verified,
            signers: vec![chain(signer.chain())],
            vault: Some(VaultReport {
                name: header.name.clone(),
                serial: header.serial,
                expires: header.expires.map(|time| time.to_string()),
                encrypted: header.is_encrypted(),
                readers: readers.collect(),
                revoked: revoked
                    .as_chunks()
                    .0
                    .iter()
                    .map(|id| format!("{:016x}", u64::from_be_bytes(*id)))
                    .collect(),
                predecessors: predecessors.collect(),
                timestamp: signer
                    .timestamp()
                    .map(|it| format!("{} by {}", it.time(), it.chain()[0])),
                size: signed_header.vault_size(),
                chunks: header.blocks.len() - 1,
                startup_chunks: header.startup_chunks,
            }),
            main_class: contents
                .as_ref()
                .and_then(|contents| contents.main_class.clone()),
            members: contents.map(|contents| contents.members.into_iter().map(member).collect()),
        })
    }
}

async fn of_archive(mut opener: Opener, location: &Url) -> Result<Report> {
    let verified = !opener.trust.is_empty() || location.fragment().is_some();
    opener.allow_unsigned = !verified;
    let opened = opener.open(location).await?;
    let (mut members, mut signers) = (Vec::new(), Vec::new());
    for root in opened.roots {
        let entries = root.source.entries().await?;
        // Whoever signed any entry signed the manifest.
        let is_manifest = |entry: &&Entry| entry.path.eq_ignore_ascii_case(MANIFEST_PATH);
        if let Some(manifest) = entries
            .iter()
            .find(is_manifest)
            .filter(|_| members.is_empty())
            && let Some(content) = root.source.read(&manifest.path).await?
        {
            // Anybody can add a signature, and it must not borrow the word "verified".
            let is_vouched_for = !verified || location.fragment().is_some();
            let request = TrustRequest {
                location,
                vault: None,
            };
            let all = content.signers().iter();
            let named = all.filter(|it| is_vouched_for || opener.trust.admit(it, request).is_ok());
            signers.extend(named.map(|signer| chain(signer.chain())));
        }
        members.push(member((root.name, entries)));
    }
    Ok(Report {
        location: redacted(location),
        verified,
        signers,
        vault: None,
        main_class: opened.main_class,
        members: Some(members),
    })
}

fn chain(certificates: &[Certificate]) -> Vec<CertificateReport> {
    let describe = |it: &Certificate| CertificateReport {
        subject: it.subject(),
        sha256: it.fingerprint(),
    };
    certificates.iter().map(describe).collect()
}

fn member((name, entries): (String, Vec<Entry>)) -> MemberReport {
    let entries = entries
        .into_iter()
        .map(|Entry { path, size, .. }| EntryReport { path, size });
    MemberReport {
        name,
        entries: entries.collect(),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |label: &str, value: &str| writeln!(f, "{label:>10}  {}", Printable(value));
        row("location", &self.location)?;
        row(
            "trust",
            if self.verified {
                "verified"
            } else {
                "unverified: no --trust was given"
            },
        )?;
        for (position, certificate) in self
            .signers
            .iter()
            .flat_map(|chain| chain.iter().enumerate())
        {
            let role = if position == 0 { "signer" } else { "issuer" };
            row(
                role,
                &format!("{} (SHA-256 {})", certificate.subject, certificate.sha256),
            )?;
        }
        if let Some(vault) = &self.vault {
            vault
                .predecessors
                .iter()
                .try_for_each(|it| row("follows", it))?;
            vault
                .timestamp
                .iter()
                .try_for_each(|it| row("timestamp", it))?;
            row("name", &vault.name)?;
            row("serial", &vault.serial.to_string())?;
            row("expires", vault.expires.as_deref().unwrap_or("never"))?;
            if !vault.encrypted {
                row("readers", "anybody: not encrypted")?;
            }
            for (label, ids) in [("readers", &vault.readers), ("revoked", &vault.revoked)] {
                ids.chunks(4)
                    .try_for_each(|ids| row(label, &ids.join(", ")))?;
            }
            let chunks = counted(vault.chunks, "chunk", "chunks");
            row(
                "size",
                &format!(
                    "{} bytes in {chunks}, {} for start-up",
                    vault.size, vault.startup_chunks
                ),
            )?;
        }
        if let Some(class) = &self.main_class {
            row("main class", class)?;
        }
        let Some(members) = &self.members else {
            return row("members", "sealed: give a key to list them");
        };
        for member in members {
            row(
                "member",
                &format!(
                    "{} ({})",
                    member.name,
                    counted(member.entries.len(), "entry", "entries")
                ),
            )?;
            member
                .entries
                .iter()
                .try_for_each(|entry| row(&entry.size.to_string(), &entry.path))?;
        }
        Ok(())
    }
}
