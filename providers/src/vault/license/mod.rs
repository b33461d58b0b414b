//! A product's reader key, sealed to one customer's key, with terms and the publisher's signature.

mod check;
mod clock;
mod resource;

use std::collections::BTreeMap;
use std::fmt;

use bytes::{Buf, BufMut};
use classvault::limits::vault::MAX_LICENSE_ITEMS;
use classvault::security::{Certificate, FileKind, Signer, pem_blocks, wrong_file};
use classvault::{Bytes, Error, ErrorKind, Result, Setting};
use jiff::Timestamp;
use sha2::{Digest, Sha256};

pub(super) use check::keys_for;
pub use resource::LICENSE_RESOURCE;

use super::header::Format;
use super::statement::{Kind, key_digest};
use super::wire::{self, Malformed, Parsed};
use super::{Extension, Handover, Slot};
use crate::keys::{Curve, ReaderId, ReaderKey, ReaderPublicKey, SigningKey, to_pem};

const KIND: Kind = Kind {
    label: b"classvault/2 license\0",
    pem_label: "CLASSVAULT LICENSE",
    name: "licence",
};

/// What a publisher allows a customer.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LicenseTerms {
    /// From when the licence opens nothing.
    pub expires: Option<Timestamp>,
    /// What the application is told. classvault gives them no meaning.
    pub claims: BTreeMap<String, String>,
}

/// A licence whose signature is right. Its issuer is judged when it is to open a vault.
#[derive(Debug, Clone)]
pub struct License {
    origin: String,
    issuer: Signer,
    handovers: Vec<Handover>,
    issued: Timestamp,
    terms: LicenseTerms,
    customer: ReaderId,
    keys: Vec<SealedKey>,
    /// It leaves out the signature, of which ECDSA has two.
    digest: [u8; 32],
    encoded: Bytes,
}

/// One product key, in a slot for the customer.
#[derive(Debug, Clone)]
struct SealedKey {
    curve: Curve,
    id: ReaderId,
    slot: Slot,
}

impl License {
    /// Lets `customer` open the vaults that are packed for any of the `product` keys. `handovers`
    /// lead to the issuer from the keys that signed earlier releases.
    pub fn issue(
        terms: &LicenseTerms,
        product: &[ReaderKey],
        customer: &ReaderPublicKey,
        issuer: &dyn SigningKey,
        handovers: &[Handover],
    ) -> Result<Self> {
        let now = Timestamp::now();
        if let Some(expiry) = terms.expires.filter(|expiry| *expiry <= now) {
            let cause = "has passed, so the licence would open nothing";
            return Err(Error::new(
                ErrorKind::Usage,
                expiry,
                cause,
                "choose a later expiry",
            ));
        }
        let mut fields = Vec::new();
        Handover::write_all(handovers, &mut fields);
        fields.put_i64(now.as_second());
        fields.put_i64(terms.expires.map_or(0, Timestamp::as_second));
        wire::put_count(&mut fields, terms.claims.len());
        for (name, value) in &terms.claims {
            wire::put_bytes(&mut fields, name);
            wire::put_bytes(&mut fields, value);
        }
        let keys = Vec::from_iter(product.iter().flat_map(ReaderKey::pairs));
        let binding = issuer.chain().first().map(binding).unwrap_or_default();
        wire::put_count(&mut fields, keys.len());
        for (private, public) in keys {
            fields.put_u8((public.curve() == Curve::P256).into());
            fields.extend(public.id().0);
            Slot::Key(customer.wrap(private, &binding)?).write(&mut fields);
        }
        Extension::write_all(&[], &mut fields);
        let origin = "the new licence";
        Self::parse(&KIND.sign(&fields, issuer)?, origin.into())
            .map_err(|it| Error::new(ErrorKind::Usage, origin, it, "correct that"))
    }

    /// Parses a licence file, and checks its signature. Errors name `origin`.
    pub fn from_pem(bytes: &[u8], origin: impl fmt::Display) -> Result<Self> {
        let parsed = match &pem_blocks(bytes, KIND.pem_label)[..] {
            [only] => Self::parse(only, origin.to_string()),
            [] if FileKind::of(bytes) == FileKind::License => {
                Err(Malformed::Invalid("its text is incomplete"))
            }
            [] => {
                let error = wrong_file(origin, bytes, "give the licence that the publisher sent");
                return Err(error.with_setting(Setting::License));
            }
            _ => {
                let remedy = "keep each in a file of its own";
                return Err(Error::new(
                    ErrorKind::Usage,
                    origin,
                    "has several licences",
                    remedy,
                ));
            }
        };
        parsed.map_err(|malformed| KIND.refusal(origin, malformed))
    }

    /// The content of a licence file.
    pub fn to_pem(&self) -> String {
        to_pem(KIND.pem_label, &self.encoded).to_string()
    }

    /// The certificate of the key that signed it.
    pub fn issuer(&self) -> &Certificate {
        self.issuer.certificate()
    }

    /// When it was issued.
    pub fn issued(&self) -> Timestamp {
        self.issued
    }

    /// Its expiry and claims.
    pub fn terms(&self) -> &LicenseTerms {
        &self.terms
    }

    /// The reader key that it is for.
    pub fn customer(&self) -> ReaderId {
        self.customer
    }

    /// The product keys that it holds.
    pub fn products(&self) -> impl Iterator<Item = ReaderId> {
        self.keys.iter().map(|key| key.id)
    }

    /// The header extension by which a release shuts out the licences of these customers.
    pub fn revocation(customers: &[ReaderId]) -> Extension {
        Extension {
            kind: Extension::REVOKED_CUSTOMERS,
            critical: false,
            body: customers.iter().flat_map(|id| id.0).collect(),
        }
    }

    fn parse(encoded: &[u8], origin: String) -> Parsed<Self> {
        let (issuer, fields) = KIND.verify(encoded)?;
        let input = &mut { fields };
        let handovers = Handover::parse_all(input)?;
        let issued = time(input)?;
        let expires = Some(time(input)?).filter(|time| *time != Timestamp::UNIX_EPOCH);
        let mut claims = BTreeMap::new();
        for _ in 0..wire::count(input, MAX_LICENSE_ITEMS, "claims")? {
            let (name, value) = (wire::text(input)?, wire::text(input)?);
            let is_new = claims.insert(name.to_owned(), value.to_owned()).is_none();
            wire::ensure(is_new && !name.is_empty(), "a claim has no name of its own")?;
        }
        let keys = (0..wire::count(input, MAX_LICENSE_ITEMS, "product keys")?)
            .map(|_| SealedKey::parse(input))
            .collect::<Parsed<Vec<_>>>()?;
        let customer = keys.first().and_then(|key| key.slot.reader());
        let customer = customer
            .filter(|id| keys.iter().all(|key| key.slot.reader() == Some(*id)))
            .ok_or(Malformed::Invalid("it is not for one customer"))?;
        let is_known = Extension::parse_all(input)?.iter().all(|it| !it.critical);
        wire::ensure(is_known, "it has terms that only a newer classvault knows")?;
        wire::ensure(input.is_empty(), "bytes follow its last field")?;
        Ok(Self {
            origin,
            issuer,
            handovers,
            issued,
            terms: LicenseTerms { expires, claims },
            customer,
            keys,
            digest: Sha256::digest(fields).into(),
            encoded: Bytes::copy_from_slice(encoded),
        })
    }
}

impl SealedKey {
    fn parse(input: &mut &[u8]) -> Parsed<Self> {
        Ok(Self {
            curve: if wire::flag(input)? {
                Curve::P256
            } else {
                Curve::X25519
            },
            id: ReaderId(wire::array(input)?),
            slot: Slot::parse(input, Format::Two)?,
        })
    }
}

fn time(input: &mut &[u8]) -> Parsed<Timestamp> {
    Timestamp::from_second(input.try_get_i64()?)
        .map_err(|_| Malformed::Invalid("a time is out of range"))
}

/// Ties the slots to the issuer, so that they open in no vault and in nobody else's licence.
fn binding(issuer: &Certificate) -> Vec<u8> {
    [&b"classvault/2 license slot\0"[..], &key_digest(issuer)].concat()
}
