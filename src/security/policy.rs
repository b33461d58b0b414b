//! The TOML trust policy. `docs/concepts/trust.md` describes it.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use url::Url;

use super::authority::Authority;
use super::rule::{Party, Rule};
use super::subject::Subject;
use super::trust::leaves;
use super::{Certificate, Grant, Permissions};
use crate::name::is_binary_name;
use crate::{Error, ErrorKind, Result};

const PEM_START: &str = "-----BEGIN ";
const REMEDY: &str = "correct the trust policy";

/// An unknown key is an error, because a misspelt limit would be no limit.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Policy {
    #[serde(default)]
    signer: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Entry {
    certificates: Option<Vec<String>>,
    authorities: Option<Vec<String>>,
    subject: Option<String>,
    timestamp_authorities: Option<Vec<String>>,
    vaults: Option<Vec<String>>,
    packages: Option<Vec<String>>,
    resources: Option<Vec<String>>,
    locations: Option<Vec<String>>,
    lowest_serial: Option<u64>,
    handover: Option<bool>,
    #[serde(default)]
    license_issuers: Vec<String>,
    #[serde(default)]
    permissions: Permissions,
}

/// Whether a file is meant as a policy, even a faulty one or one in another encoding: it has a
/// signer's table, or PEM text that may lie within a TOML string.
pub(super) fn is_meant(bytes: &[u8]) -> bool {
    let quotes_pem = |line: &str| {
        let before = line.rsplit_once(PEM_START);
        before.is_some_and(|(before, _)| before.contains(['"', '\'']))
    };
    let text = String::from_utf8_lossy(bytes);
    text.contains("[[signer]]")
        || text.contains(PEM_START) && ["\"\"\"", "'''"].iter().any(|it| text.contains(it))
        || text.lines().any(quotes_pem)
}

/// The rules of a policy, whose paths are relative to `folder`. There is at least one.
pub(super) fn parse(text: &str, origin: &str, folder: Option<&Path>) -> Result<Vec<Rule>> {
    let unusable = |cause: String, remedy| Error::new(ErrorKind::Usage, origin, cause, remedy);
    let remedy = "give a certificate, a truststore or a policy with [[signer]] tables";
    let policy: Policy = toml::from_str(text).map_err(|error| {
        let before = text.get(..error.span().map_or(0, |span| span.start));
        let line = before.unwrap_or_default().matches('\n').count() + 1;
        let cause = format!("is not a trust policy: line {line}: {}", error.message());
        unusable(
            cause,
            if text.contains("[signer]") {
                REMEDY
            } else {
                remedy
            },
        )
    })?;
    if policy.signer.is_empty() {
        return Err(unusable("names no signer".into(), remedy));
    }
    let rules = (1..).zip(policy.signer).map(|(number, entry)| {
        let within = |error: Error| error.within(format_args!("{origin}: signer {number}"));
        entry.into_rule(folder).map_err(within)
    });
    rules.collect()
}

impl Entry {
    fn into_rule(self, folder: Option<&Path>) -> Result<Rule> {
        let is_pattern =
            |it: &&String| it.is_empty() || is_package(it.strip_suffix(".*").unwrap_or(it));
        if let Some(bad) = self.packages.iter().flatten().find(|it| !is_pattern(it)) {
            let cause = format!("{bad:?} is not of the form com.example or com.example.*");
            return Err(mistake("packages", &cause));
        }
        if self.resources.is_some() && self.packages.is_none() {
            return Err(mistake("resources", "limits nothing without `packages`"));
        }
        let is_path = |it: &&String| {
            !it.starts_with('/') && !it.strip_suffix('*').unwrap_or(it).contains('*')
        };
        if let Some(bad) = self.resources.iter().flatten().find(|it| !is_path(it)) {
            let cause = format!("{bad:?} is not of the form web/index.html or web/*");
            return Err(mistake("resources", &cause));
        }
        let resolve = |all: &Vec<String>| all.iter().map(|it| location(it, folder)).collect();
        let party = self.party(folder)?;
        // The keys of one entry are one publisher's, so each honours the licences of the others.
        let mut license_issuers = match &party {
            Party::Pinned(pins) => pins.clone(),
            Party::Certified(_) => Vec::new(),
        };
        for file in &self.license_issuers {
            license_issuers.extend(leaves(certificates(file, folder)?));
        }
        Ok(Rule {
            party,
            locations: self.locations.as_ref().map(resolve).transpose()?,
            vaults: self.vaults,
            lowest_serial: self.lowest_serial,
            grant: Grant {
                hides_signers: false,
                packages: self.packages,
                resources: self.resources.unwrap_or_default(),
                permissions: self.permissions,
                forbids_handover: self.handover == Some(false),
                license_issuers,
            },
        })
    }

    fn party(&self, folder: Option<&Path>) -> Result<Party> {
        let read = |files: &[String], keep: fn(Vec<Certificate>) -> Vec<Certificate>| {
            let each = files.iter().map(|it| certificates(it, folder));
            let all: Result<Vec<_>> = each.map(|found| found.map(keep)).collect();
            all.map(|all| all.concat())
        };
        let stampers = self.timestamp_authorities.as_ref();
        match (&self.certificates, &self.authorities, &self.subject) {
            (Some(files), None, None) if stampers.is_none() => {
                Ok(Party::Pinned(read(files, leaves)?))
            }
            (None, Some(files), Some(subject)) => Ok(Party::Certified(Authority {
                anchors: read(files, |all| all)?,
                timestamp_anchors: read(stampers.unwrap_or(files), |all| all)?,
                subject: Subject::parse(subject)
                    .ok_or_else(|| mistake("subject", "is not of the form CN=…, O=…"))?,
            })),
            (None, Some(_), None) => Err(mistake(
                "authorities",
                "needs a subject, or it would admit every customer of the CA",
            )),
            _ => Err(mistake(
                "certificates",
                "either this key, or `authorities` with its own keys, must say who signs",
            )),
        }
    }
}

/// The certificates in PEM text, or in the file at a path.
fn certificates(text: &str, folder: Option<&Path>) -> Result<Vec<Certificate>> {
    if text.contains(PEM_START) {
        return Certificate::parse_all(text.as_bytes(), "its PEM text");
    }
    Certificate::read_all(&resolve(text, folder)?)
}

fn resolve(path: &str, folder: Option<&Path>) -> Result<PathBuf> {
    match folder {
        Some(folder) => Ok(folder.join(path)),
        None if Path::new(path).is_absolute() => Ok(path.into()),
        None => Err(Error::new(
            ErrorKind::Usage,
            path,
            "is a relative path, in a policy that lies in no folder",
            "give an absolute path, or put the certificate's PEM text in its place",
        )),
    }
}

fn is_package(name: &str) -> bool {
    is_binary_name(name) && !name.contains(['*', ' '])
}

/// A URL, or a path relative to the policy. Local files are known by their real paths.
fn location(text: &str, folder: Option<&Path>) -> Result<Url> {
    let bad = || {
        mistake(
            "locations",
            "each must be a path, or a URL without wildcard or query",
        )
    };
    let path = match Url::parse(text) {
        _ if text.contains('*') => return Err(bad()),
        Ok(url) if url.scheme() == "file" => url.to_file_path().map_err(|()| bad())?,
        Ok(url) if url.has_host() && url.query().is_none() => return Ok(url),
        _ if text.contains("://") => return Err(bad()),
        _ => resolve(text, folder)?,
    };
    let real = path.canonicalize().or_else(|_| std::path::absolute(&path));
    Url::from_file_path(real.map_err(|error| Error::io(&path, error))?).map_err(|()| bad())
}

fn mistake(key: &str, cause: &str) -> Error {
    Error::new(ErrorKind::Usage, key, cause, REMEDY)
}
