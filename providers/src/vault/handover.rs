//! A signing key's statement that another key signs a vault from now on.

use std::fmt;
use std::path::Path;

use classvault::limits::vault::MAX_HANDOVERS;
use classvault::security::{
    Certificate, Grant, Signer, Trust, TrustRequest, pem_blocks, wrong_file,
};
use classvault::text::redacted;
use classvault::{Bytes, Error, ErrorKind, Result, Setting};

use super::header::is_plain_name;
use super::statement::{Kind, key_digest};
use super::wire::{self, Parsed};
use super::{Extension, Header};
use crate::keys::{SigningKey, read, to_pem};

const KIND: Kind = Kind {
    label: b"classvault/2 handover\0",
    pem_label: "CLASSVAULT HANDOVER",
    name: "hand-over",
};

/// A hand-over whose signature is right. That says nothing of whether its signer is trusted.
#[derive(Debug, Clone)]
pub struct Handover {
    signer: Signer,
    vault: String,
    successor: [u8; 32],
    encoded: Bytes,
}

impl Handover {
    /// Has `key` hand the vault of this name over to the key of `successor`.
    pub fn sign(key: &dyn SigningKey, vault: &str, successor: &Certificate) -> Result<Self> {
        let mut fields = Vec::new();
        wire::put_bytes(&mut fields, vault);
        fields.extend(key_digest(successor));
        Self::parse(&KIND.sign(&fields, key)?).map_err(|malformed| {
            let cause = format!("cannot be handed over: {malformed}");
            let remedy = "give the vault's name, and the new key's certificate";
            Error::new(ErrorKind::Usage, vault, cause, remedy)
        })
    }

    /// Reads the hand-overs in these files.
    pub fn read_all(paths: &[impl AsRef<Path>]) -> Result<Vec<Self>> {
        let each = paths.iter().map(AsRef::as_ref);
        let each = each.map(|path| Self::from_pem(&read(path)?, path.display()));
        Ok(each.collect::<Result<Vec<_>>>()?.concat())
    }

    /// Parses the content of such a file. There is at least one. Errors name `origin`.
    pub fn from_pem(bytes: &[u8], origin: impl fmt::Display) -> Result<Vec<Self>> {
        let blocks = pem_blocks(bytes, KIND.pem_label);
        if blocks.is_empty() {
            let error = wrong_file(origin, bytes, "give a hand-over");
            return Err(error.with_setting(Setting::Handover));
        }
        let parsed: Parsed<_> = blocks.iter().map(|block| Self::parse(block)).collect();
        parsed.map_err(|malformed| KIND.refusal(origin, malformed))
    }

    /// The content of a file with it.
    pub fn to_pem(&self) -> String {
        to_pem(KIND.pem_label, &self.encoded).to_string()
    }

    /// The certificate of the key that hands over.
    pub fn predecessor(&self) -> &Certificate {
        self.signer.certificate()
    }

    /// The SHA-256 of the `SubjectPublicKeyInfo` of the key that takes over.
    pub fn successor(&self) -> &[u8; 32] {
        &self.successor
    }

    /// The name of the vault that it is about.
    pub fn vault(&self) -> &str {
        &self.vault
    }

    fn parse(encoded: &[u8]) -> Parsed<Self> {
        let (signer, mut fields) = KIND.verify(encoded)?;
        let vault = wire::text(&mut fields)?.to_owned();
        let successor = wire::array(&mut fields)?;
        wire::ensure(fields.is_empty(), "bytes follow a hand-over's last field")?;
        wire::ensure(is_plain_name(&vault), "its name is not a plain name")?;
        let is_other = successor != key_digest(signer.certificate());
        wire::ensure(is_other, "a key hands over to itself")?;
        Ok(Self {
            signer,
            vault,
            successor,
            encoded: Bytes::copy_from_slice(encoded),
        })
    }

    pub(super) fn parse_all(input: &mut &[u8]) -> Parsed<Vec<Self>> {
        (0..wire::count(input, MAX_HANDOVERS, "hand-overs")?)
            .map(|_| Self::parse(wire::bytes(input)?))
            .collect()
    }

    pub(super) fn write_all(all: &[Self], output: &mut Vec<u8>) {
        wire::put_count(output, all.len());
        for handover in all {
            wire::put_bytes(output, &handover.encoded);
        }
    }
}

/// The hand-overs by which one vault came to a key, from the latest back. No key comes twice.
#[derive(Debug, Clone, Default)]
pub struct Lineage(Vec<Handover>);

impl Lineage {
    /// Those of `all` that lead to `key`.
    pub fn leading_to(key: &Certificate, vault: &str, all: &[Handover]) -> Self {
        let (mut lineage, mut keys) = (Vec::new(), vec![key_digest(key)]);
        while let Some(earlier) = all.iter().find(|it| {
            it.vault == vault
                && keys.last() == Some(&it.successor)
                && !keys.contains(&key_digest(it.predecessor()))
        }) {
            keys.push(key_digest(earlier.predecessor()));
            lineage.push(earlier.clone());
        }
        Self(lineage)
    }

    /// The hand-overs.
    pub fn handovers(&self) -> &[Handover] {
        &self.0
    }

    /// Whether this certificate's key is one of those that handed over.
    pub fn has_predecessor(&self, certificate: &Certificate) -> bool {
        let mut keys = self.0.iter().map(|it| it.predecessor().public_key());
        keys.any(|key| key == certificate.public_key())
    }

    /// The header extension that carries it, unless it is empty.
    pub fn to_extension(&self) -> Option<Extension> {
        let mut body = Vec::new();
        Handover::write_all(&self.0, &mut body);
        (!self.0.is_empty()).then(|| Extension {
            kind: Extension::HANDOVERS,
            critical: false,
            body: body.into(),
        })
    }

    pub(super) fn of(header: &Header) -> Parsed<Self> {
        let Some(mut body) = header.extension(Extension::HANDOVERS) else {
            return Ok(Self::default());
        };
        let all = Handover::parse_all(&mut body)?;
        let lineage = Self::leading_to(&header.chain[0], &header.name, &all);
        let is_whole = body.is_empty() && lineage.0.len() == all.len();
        wire::ensure(is_whole, "its hand-overs do not lead to its signer")?;
        Ok(lineage)
    }

    /// The grant of the latest key that the trust speaks of, and how many hand-overs lie between
    /// that key and `signer`. An earlier key cannot undo what a policy says about a later one.
    pub(super) fn admit(
        &self,
        signer: &Signer,
        header: &Header,
        trust: &Trust,
        request: TrustRequest<'_>,
    ) -> Result<(Grant, usize)> {
        let is_known = |signer: &Signer| trust.knows(signer.certificate(), &header.name);
        let position = self.0.iter().position(|it| is_known(&it.signer));
        let Some(position) = position.filter(|_| !is_known(signer)) else {
            return Ok((trust.admit(signer, request)?, 0));
        };
        let predecessor = &self.0[position].signer;
        let grant = trust.admit(predecessor, request)?;
        if grant.allows_handover() {
            return Ok((grant, position + 1));
        }
        let cause = format!(
            "is signed by {}, the successor of {}, whom the policy does not let hand over",
            signer.certificate(),
            predecessor.certificate()
        );
        let remedy = "get the new certificate from the publisher, and trust it";
        let error = Error::new(
            ErrorKind::Untrusted,
            redacted(request.location),
            cause,
            remedy,
        );
        Err(error.with_setting(Setting::Trust))
    }
}
