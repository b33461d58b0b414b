//! One signer's entry in the trust: who they are, and what they may supply.

use percent_encoding::percent_decode_str;
use url::Url;

use super::authority::Authority;
use super::{Certificate, Grant, Signer, TrustRequest};
use crate::text::redacted;
use crate::{Error, ErrorKind, Result};

/// Whom a rule is about.
#[derive(Debug, Clone)]
pub(super) enum Party {
    /// The holders of these certificates' keys.
    Pinned(Vec<Certificate>),
    Certified(Authority),
}

#[derive(Debug, Clone)]
pub(super) struct Rule {
    pub party: Party,
    pub vaults: Option<Vec<String>>,
    pub locations: Option<Vec<Url>>,
    pub lowest_serial: Option<u64>,
    pub grant: Grant,
}

impl Rule {
    pub fn unlimited(party: Party) -> Self {
        Self {
            party,
            vaults: None,
            locations: None,
            lowest_serial: None,
            grant: Grant::default(),
        }
    }

    /// Whether the rule speaks of this certificate's key or subject.
    pub fn is_about(&self, leaf: &Certificate) -> bool {
        match &self.party {
            Party::Pinned(pins) => pins.iter().any(|pin| pin.public_key() == leaf.public_key()),
            Party::Certified(authority) => authority.names(leaf),
        }
    }

    /// Whether the signer really is the rule's party.
    pub fn recognises(&self, signer: &Signer) -> bool {
        self.is_about(signer.certificate()) && self.check_chain(signer).is_ok()
    }

    pub fn allows_vault(&self, name: &str) -> bool {
        self.vaults.is_none() || self.names_vault(name)
    }

    pub fn names_vault(&self, name: &str) -> bool {
        self.vaults.iter().flatten().any(|listed| listed == name)
    }

    /// Judges a signer whom the rule [is about](Self::is_about).
    pub fn admit(&self, signer: &Signer, request: TrustRequest<'_>) -> Result<Grant> {
        let refuse = |kind, limit: String, remedy| {
            let cause = format!("is signed by {}, {limit}", signer.certificate());
            Err(Error::new(kind, redacted(request.location), cause, remedy))
        };
        let untrusted = |limit| {
            let remedy = "if it should be admitted, change the trust policy";
            refuse(ErrorKind::Untrusted, limit, remedy)
        };
        if let Err(fault) = self.check_chain(signer) {
            return untrusted(fault);
        }
        if let Some(locations) = &self.locations
            && !locations.iter().any(|it| covers(it, request.location))
        {
            let shown: Vec<_> = locations.iter().map(redacted).collect();
            return untrusted(format!("who is trusted only at {shown:?}"));
        }
        match (request.vault, self.lowest_serial) {
            (None, lowest) if lowest.is_some() || self.vaults.is_some() => {
                untrusted("who is trusted only for vaults".into())
            }
            (Some((name, _)), _) if !self.allows_vault(name) => {
                untrusted(format!("who is not trusted for the vault name {name:?}"))
            }
            (Some((_, serial)), Some(lowest)) if serial < lowest => refuse(
                ErrorKind::Rollback,
                format!("but its serial {serial} is below the policy's lowest, {lowest}"),
                "get a newer release",
            ),
            _ => Ok(self.grant.clone()),
        }
    }

    fn check_chain(&self, signer: &Signer) -> Result<(), String> {
        match &self.party {
            Party::Pinned(_) => Ok(()),
            Party::Certified(authority) => authority.check(signer),
        }
    }
}

/// Whether `location` is `allowed` or lies below it. Servers decode a path before they resolve it.
fn covers(allowed: &Url, location: &Url) -> bool {
    let [top, path] = [allowed, location].map(|url| Vec::from_iter(percent_decode_str(url.path())));
    let is_below = path.strip_prefix(&top[..]).is_some_and(|rest| {
        let mut names = rest.split(|byte| matches!(byte, b'/' | b'\\' | b';'));
        (top.ends_with(b"/") || rest.first().is_none_or(|byte| *byte == b'/'))
            && !names.any(|name| name == b"..")
    });
    is_below
        && allowed.scheme() == location.scheme()
        && allowed.host() == location.host()
        && allowed.port() == location.port()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_location_covers_only_what_is_really_below_it() {
        let is_covered = |text: &str| {
            let allowed = Url::parse("https://example.com/app").unwrap();
            covers(&allowed, &Url::parse(text).unwrap())
        };
        assert!(is_covered("https://example.com/app"));
        assert!(is_covered("https://me@EXAMPLE.com:443/app/1/a.jar?x#y"));
        for outside in [
            "http://example.com/app/a.jar",
            "https://example.com:8443/app/a.jar",
            "https://example.com.example.org/app/a.jar",
            "https://example.com/apps/a.jar",
            "https://example.com/app/../a.jar",
            "https://example.com/app/..%2Fa.jar",
            "https://example.com/app/..;/a.jar",
        ] {
            assert!(!is_covered(outside), "{outside}");
        }
    }
}
