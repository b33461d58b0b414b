use std::fmt;
use std::path::Path;

use der::oid::db::rfc5280::ID_KP_TIME_STAMPING;
use url::Url;
use zeroize::Zeroizing;

use super::rule::{Party, Rule};
use super::{Certificate, FileKind, Grant, Signer, keystore, policy, wrong_file};
use crate::limits::MAX_CREDENTIAL_FILE_BYTES;
use crate::text::{check_size, decode, read_small_file, redacted};
use crate::{Error, ErrorKind, Result, Setting};

/// The environment variable in which [`Trust::add_file`] finds a truststore's password.
pub const TRUSTSTORE_PASSWORD_VARIABLE: &str = "CLASSVAULT_TRUSTSTORE_PASSWORD";

/// The signers whose code may run. It starts empty, and nothing is trusted on first use.
#[derive(Debug, Clone, Default)]
pub struct Trust {
    /// The rules of each file, in the order given.
    files: Vec<Vec<Rule>>,
    /// A file that is left with no signer's certificate, for refusals to name.
    trusting_nobody: Option<String>,
}

/// What a signer asks to supply.
#[derive(Clone, Copy)]
pub struct TrustRequest<'a> {
    /// The location as the user gave it.
    pub location: &'a Url,
    /// The name and serial, if it is a vault.
    pub vault: Option<(&'a str, u64)>,
}

/// Without the location's credentials and query.
impl fmt::Debug for TrustRequest<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "TrustRequest({}, {:?})",
            redacted(self.location),
            self.vault
        )
    }
}

impl Trust {
    /// Trusts what a file names: certificates, a keytool truststore or a TOML policy. A PKCS#12
    /// truststore's password is `changeit`, empty, or in [`TRUSTSTORE_PASSWORD_VARIABLE`].
    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let password = std::env::var(TRUSTSTORE_PASSWORD_VARIABLE).map(Zeroizing::new);
        self.add_file_with_password(path, password.as_ref().ok().map(|it| it.as_str()))
    }

    /// As [`add_file`](Self::add_file), with the password for a truststore given.
    pub fn add_file_with_password(&mut self, path: &Path, password: Option<&str>) -> Result<()> {
        let bytes = read_small_file(path, MAX_CREDENTIAL_FILE_BYTES)?;
        self.add(&bytes, &path.display().to_string(), password, path.parent())
    }

    /// Trusts what the content of such a file names. Errors name `origin`. A policy has no folder
    /// here, so it must hold its certificates as PEM text, or name them by absolute paths.
    pub fn add_bytes(
        &mut self,
        bytes: &[u8],
        origin: impl fmt::Display,
        password: Option<&str>,
    ) -> Result<()> {
        check_size(bytes, MAX_CREDENTIAL_FILE_BYTES, &origin)?;
        self.add(bytes, &origin.to_string(), password, None)
    }

    fn add(
        &mut self,
        bytes: &[u8],
        origin: &str,
        password: Option<&str>,
        folder: Option<&Path>,
    ) -> Result<()> {
        // They may be unrelated publishers, so each is a party of its own.
        let pinned = |all| {
            let each = leaves(all).into_iter().map(|it| Party::Pinned(vec![it]));
            each.map(Rule::unlimited).collect()
        };
        let rules =
            match FileKind::of(bytes) {
                FileKind::Keystore | FileKind::JksKeystore => pinned(
                    keystore::trusted_certificates(bytes, password, origin.as_ref())?,
                ),
                // Before certificates, since a policy that passed for those in it would lose its limits.
                kind if kind == FileKind::OtherText || policy::is_meant(bytes) => {
                    policy::parse(decode(bytes, origin)?, origin, folder)?
                }
                FileKind::Certificate => pinned(Certificate::parse_all(bytes, origin)?),
                _ => {
                    let remedy = "give the signer's certificate, a truststore or a trust policy";
                    return Err(wrong_file(origin, bytes, remedy));
                }
            };
        let is_nobody = |rule: &Rule| matches!(&rule.party, Party::Pinned(it) if it.is_empty());
        if rules.iter().all(is_nobody) {
            self.trusting_nobody = Some(origin.to_owned());
        }
        self.files.push(rules);
        Ok(())
    }

    /// Trusts a certificate's public key for anything, whatever the certificate's dates.
    pub fn pin(&mut self, certificate: Certificate) {
        let rule = Rule::unlimited(Party::Pinned(vec![certificate]));
        self.files.push(vec![rule]);
    }

    /// Whether nobody is trusted.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Decides whether `signer` may supply what it claims. The first rule that admits it counts.
    pub fn admit(&self, signer: &Signer, request: TrustRequest<'_>) -> Result<Grant> {
        let leaf = signer.certificate();
        let refuse = |why: &str, remedy| {
            let cause = format!("is signed by {leaf}, {why}");
            Error::new(
                ErrorKind::Untrusted,
                redacted(request.location),
                cause,
                remedy,
            )
        };
        if let Some(weakness) = signer.weakness() {
            let why = format!("but with {weakness}, which is too weak to trust");
            return Err(refuse(&why, "have it signed anew, or pin it with #sha256="));
        }
        let mut refusal = None;
        for rule in self.rules().filter(|rule| rule.is_about(leaf)) {
            match rule.admit(signer, request) {
                Ok(grant) => return Ok(grant),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        Err(refusal.unwrap_or_else(|| {
            let remedy = if self.pins_issuer_of(signer) {
                "a CA is trusted only through a policy that names the signer's subject"
            } else {
                "get the publisher's certificate from the publisher, and trust it"
            };
            let why = match &self.trusting_nobody {
                Some(file) => &format!(
                    "who is not trusted: {file} has no signer's certificate, and one for timestamping does not count"
                ),
                None if self.rules().any(|it| matches!(it.party, Party::Certified(_))) => {
                    "who is not trusted: no `subject` in the policy is this whole subject"
                }
                None => "who is not trusted",
            };
            refuse(why, remedy).with_setting(Setting::Trust)
        }))
    }

    /// Whether some rule still speaks for this certificate's key or subject under a vault name.
    /// It admits nothing: it tells when what is remembered of a signer may be forgotten. Expiry
    /// does not count, so that the passing of time never permits a rollback.
    pub fn knows(&self, leaf: &Certificate, vault: &str) -> bool {
        self.rules()
            .any(|rule| rule.is_about(leaf) && rule.allows_vault(vault))
    }

    /// Whether one file lists both signers for a vault name, so that either may succeed the other:
    /// as one party, or in two entries that each name the vault.
    pub fn lists_together(&self, one: &Signer, other: &Signer, vault: &str) -> bool {
        self.files.iter().any(|rules| {
            let lists_both = |rule: &Rule| {
                rule.allows_vault(vault) && rule.recognises(one) && rule.recognises(other)
            };
            let names = |signer| {
                let mut naming = rules.iter().filter(|rule| rule.names_vault(vault));
                naming.any(|rule| rule.recognises(signer))
            };
            rules.iter().any(lists_both) || (names(one) && names(other))
        })
    }

    fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.files.iter().flatten()
    }

    fn pins_issuer_of(&self, signer: &Signer) -> bool {
        let issued = |pin: &Certificate| {
            let mut chain = signer.chain().iter();
            pin.subject() != signer.certificate().subject()
                && chain.any(|link| link.names_as_issuer(pin))
        };
        self.rules()
            .any(|rule| matches!(&rule.party, Party::Pinned(pins) if pins.iter().any(issued)))
    }
}

/// A file's certificates without those that came along with a signer's: the CAs of another one's
/// chain, and the timestamping certificate that `keytool -printcert -jarfile` prints too.
pub(super) fn leaves(all: Vec<Certificate>) -> Vec<Certificate> {
    let issued: Vec<_> = all.iter().filter(|it| !it.names_as_issuer(it)).collect();
    let is_leaf = |it: &&Certificate| {
        !issued.iter().any(|other| other.names_as_issuer(it))
            && it.purposes() != [ID_KP_TIME_STAMPING]
    };
    all.iter().filter(is_leaf).cloned().collect()
}
