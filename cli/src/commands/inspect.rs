use std::ffi::OsString;
use std::fmt;
use std::sync::Arc;

use classvault::security::{Certificate, TrustRequest};
use classvault::text::{Printable, redacted};
use classvault::{Entry, MANIFEST_PATH, Result, Url};
use classvault_providers::location;
use classvault_providers::open::{Artifact, Opener};
use classvault_providers::vault::{BlockStore, SignedHeader, Vault};
use pollster::block_on;
use serde::Serialize;

use crate::options::{Access, opener};
use crate::output::{counted, print, print_json};

/// Show signers, serial, readers, members and entries
#[derive(clap::Args)]
pub struct Inspect {
    /// The path or URL of a vault, JAR or directory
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
        let location = location::parse(&self.location)?;
        let config = self
            .access
            .config_for(std::slice::from_ref(&self.location))?;
        let opener = opener(&config)?;
        let report = match block_on(opener.fetch_lazily(&location))? {
            Artifact::Vault(signed_header, store) => {
                block_on(Self::of_vault(&opener, *signed_header, store))
            }
            _ => block_on(of_archive(opener, &location)),
        }?;
        if self.json {
            print_json(&report)
        } else {
            print(report.to_string().trim_end())
        }
    }

    async fn of_vault(
        opener: &Opener,
        signed_header: SignedHeader,
        store: Arc<dyn BlockStore>,
    ) -> Result<Report> {
        let verified = !opener.trust.is_empty();
        let signer = if verified {
            signed_header
                .clone()
                .verify(&opener.trust)?
                .signer()
                .clone()
        } else {
            signed_header.signer()?
        };
        let header = signed_header.header();
        let contents = if opener.keys.has_secret() || !header.is_encrypted() {
            Some(Vault::list(&signed_header, store, &opener.keys).await?)
        } else {
            None
        };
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
            row("name", &vault.name)?;
            row("serial", &vault.serial.to_string())?;
            row("expires", vault.expires.as_deref().unwrap_or("never"))?;
            row(
                "readers",
                &if vault.encrypted {
                    vault.readers.join(", ")
                } else {
                    "anybody: not encrypted".into()
                },
            )?;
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
