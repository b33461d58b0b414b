//! Whether a licence opens a release.

use std::cmp::Reverse;

use classvault::{Error, ErrorKind, Result, Setting};
use jiff::Timestamp;

use super::{License, SealedKey, binding, clock};
use crate::keys::{Keyring, ReaderKey};
use crate::vault::unlock::{KeyRequest, unlock};
use crate::vault::{Extension, IndexKey, Lineage, Release};

/// The index key of an encrypted release, and the licence that gave it, if one did. Of several, the
/// newest that holds counts. Where none does, the customer may still be a reader.
pub(in crate::vault) async fn keys_for(
    release: &Release,
    keyring: &Keyring,
) -> Result<(IndexKey, Option<License>)> {
    let signed_header = release.signed_header();
    let mut licenses = Vec::from_iter(keyring.licenses());
    licenses.sort_by_key(|it| (it.key_for(release).is_none(), Reverse(it.issued)));
    let mut refusal = None;
    for license in licenses {
        match license.product_key(release, keyring).await {
            Ok(key) => {
                let key = unlock(signed_header, &key.into()).await?;
                return Ok((key, Some(license.clone())));
            }
            Err(error) => refusal = refusal.or(Some(error)),
        }
    }
    match unlock(signed_header, keyring).await {
        Ok(key) => Ok((key, None)),
        Err(error) => Err(refusal.unwrap_or(error)),
    }
}

impl License {
    fn key_for(&self, release: &Release) -> Option<&SealedKey> {
        let slots = &release.header().slots;
        let has_slot = |key: &&SealedKey| slots.iter().any(|it| it.reader() == Some(key.id));
        self.keys.iter().find(has_slot)
    }

    async fn product_key(&self, release: &Release, keyring: &Keyring) -> Result<ReaderKey> {
        let header = release.header();
        let (name, serial) = (&header.name, header.serial);
        let ask = format!("ask the publisher of {name} for a new licence");
        let refusal = |kind, cause: String| Error::new(kind, &self.origin, cause, &ask);
        let Some(sealed) = self.key_for(release) else {
            let cause =
                format!("is for another product, or does not cover release {serial} of {name}");
            return Err(refusal(ErrorKind::WrongKey, cause));
        };
        if !self.is_issued_for(release) {
            let cause = format!(
                "is from {}, who may not issue licences for {name}",
                self.issuer()
            );
            return Err(refusal(ErrorKind::Untrusted, cause));
        }
        let revoked = header.extension(Extension::REVOKED_CUSTOMERS);
        if revoked.is_some_and(|ids| ids.as_chunks().0.contains(&self.customer.0)) {
            let cause = format!("has been revoked, and does not open release {serial} of {name}");
            let remedy = "ask the publisher why";
            return Err(Error::new(ErrorKind::WrongKey, &self.origin, cause, remedy));
        }
        if let Some(expiry) = self.terms.expires {
            let now = Timestamp::now();
            let latest = clock::latest(keyring.state_dir(), self, now);
            if expiry <= now {
                return Err(refusal(ErrorKind::Expired, format!("expired at {expiry}")));
            } else if expiry <= latest {
                let cause =
                    format!("expired at {expiry}: this computer's clock has shown {latest}");
                return Err(refusal(ErrorKind::Expired, cause));
            }
        }
        self.unseal(sealed, release, keyring).await
    }

    /// Whether the issuer is the release's signer, is before or after it in a line of hand-overs,
    /// or is named by the policy's entry that admitted it.
    fn is_issued_for(&self, release: &Release) -> bool {
        let (signer, grant) = (release.signer().certificate(), release.grant());
        let own = Lineage::leading_to(self.issuer(), &release.header().name, &self.handovers);
        self.issuer().public_key() == signer.public_key()
            || grant.names_license_issuer(self.issuer())
            || release.lineage().has_predecessor(self.issuer())
            || (own.has_predecessor(signer) && grant.allows_handover())
    }

    async fn unseal(
        &self,
        sealed: &SealedKey,
        release: &Release,
        keyring: &Keyring,
    ) -> Result<ReaderKey> {
        let slots = std::slice::from_ref(&sealed.slot);
        let request = KeyRequest::new(release.signed_header(), slots, binding(self.issuer()));
        let product_key = |key: IndexKey| {
            ReaderKey::from_raw(sealed.curve, &key.0).filter(|it| it.public().id() == sealed.id)
        };
        request.ask(keyring, product_key).await?.ok_or_else(|| {
            let cause = match keyring.reader_names() {
                Some(given) => format!("is for the key {}, and not for {given}", self.customer),
                None => format!("needs the key {}, for which it was issued", self.customer),
            };
            let remedy = "give the key whose public half you sent to the publisher";
            Error::new(ErrorKind::WrongKey, &self.origin, cause, remedy).with_setting(Setting::Key)
        })
    }
}
