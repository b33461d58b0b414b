//! The TOML trust policy. `docs/trust.md` describes it.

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
    certificates: Option<Vec<PathBuf>>,
    authorities: Option<Vec<PathBuf>>,
    subject: Option<String>,
    timestamp_authorities: Option<Vec<PathBuf>>,
    vaults: Option<Vec<String>>,
    packages: Option<Vec<String>>,
    resources: Option<Vec<String>>,
    locations: Option<Vec<String>>,
    lowest_serial: Option<u64>,
    #[serde(default)]
    permissions: Permissions,
}

/// The rules of the policy at `path`. There is at least one.
pub(super) fn parse(text: &str, path: &Path) -> Result<Vec<Rule>> {
    let unusable =
        |cause: String, remedy| Error::new(ErrorKind::Usage, path.display(), cause, remedy);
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
    let folder = path.parent().unwrap_or(path);
    let rules = (1..).zip(policy.signer).map(|(number, entry)| {
        let within =
            |error: Error| error.within(format_args!("{}: signer {number}", path.display()));
        entry.into_rule(folder).map_err(within)
    });
    rules.collect()
}

impl Entry {
    fn into_rule(self, folder: &Path) -> Result<Rule> {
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
        Ok(Rule {
            party: self.party(folder)?,
            locations: self.locations.as_ref().map(resolve).transpose()?,
            vaults: self.vaults,
            lowest_serial: self.lowest_serial,
            grant: Grant {
                packages: self.packages,
                resources: self.resources.unwrap_or_default(),
                permissions: self.permissions,
            },
        })
    }

    fn party(&self, folder: &Path) -> Result<Party> {
        let read = |files: &[PathBuf], keep: fn(Vec<Certificate>) -> Vec<Certificate>| {
            let each = files
                .iter()
                .map(|it| Certificate::read_all(&folder.join(it)));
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
                "needs a subject, or it would admit every customer of the authority",
            )),
            _ => Err(mistake(
                "certificates",
                "either this key, or `authorities` with its own keys, must say who signs",
            )),
        }
    }
}

fn is_package(name: &str) -> bool {
    is_binary_name(name) && !name.contains(['*', ' '])
}

/// A URL, or a path relative to the policy. Local files are known by their real paths.
fn location(text: &str, folder: &Path) -> Result<Url> {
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
        _ => folder.join(text),
    };
    let real = path.canonicalize().or_else(|_| std::path::absolute(&path));
    Url::from_file_path(real.map_err(|error| Error::io(&path, error))?).map_err(|()| bad())
}

fn mistake(key: &str, cause: &str) -> Error {
    Error::new(ErrorKind::Usage, key, cause, REMEDY)
}
