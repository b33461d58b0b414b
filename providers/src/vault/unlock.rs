//! Asking a keyring's providers for a vault's index key.

use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Setting};

use super::slot::binding;
use super::{IndexKey, SignedHeader, Slot};
use crate::keys::Keyring;

/// What a [`KeyProvider`](crate::keys::KeyProvider) is asked to open.
#[derive(Debug)]
pub struct KeyRequest<'a> {
    signed_header: &'a SignedHeader,
    slots: &'a [Slot],
    binding: Vec<u8>,
}

impl<'a> KeyRequest<'a> {
    pub(super) fn new(
        signed_header: &'a SignedHeader,
        slots: &'a [Slot],
        binding: Vec<u8>,
    ) -> Self {
        Self {
            signed_header,
            slots,
            binding,
        }
    }

    /// The vault's location, name, signer and all else that is public.
    pub fn signed_header(&self) -> &SignedHeader {
        self.signed_header
    }

    /// The slots, of which one must be opened: the vault's, or that of a licence for it.
    pub fn slots(&self) -> &[Slot] {
        self.slots
    }

    /// What ties the slots to their signer. It is HPKE's `info`.
    pub fn binding(&self) -> &[u8] {
        &self.binding
    }

    /// The error for a secret that does not open this vault.
    pub fn refusal(&self, cause: &str, remedy: &str) -> Error {
        let origin = redacted(self.signed_header.location());
        Error::new(ErrorKind::WrongKey, origin, cause, remedy)
    }

    /// The error for a slot that names a reader's key, and does not open with it.
    pub fn foreign_slot(&self) -> Error {
        self.refusal(
            "its reader slot was not made by its signer",
            "get the vault from its publisher",
        )
    }

    fn missing_secret(&self, keyring: &Keyring) -> Error {
        let is_unknown = |slot: &Slot| matches!(slot, Slot::Unknown { .. });
        if self.slots().iter().any(Slot::is_for_passphrase) {
            let refusal = self.refusal("is encrypted with a passphrase", "give it");
            refusal.with_setting(Setting::PassphraseFile)
        } else if self.slots().iter().all(is_unknown) {
            let cause = "is encrypted for kinds of key that this classvault does not know";
            self.refusal(cause, "upgrade classvault")
        } else if let Some(given) = keyring.reader_names() {
            self.refusal(
                &format!("was not packed for the reader key {given}"),
                "give its licence or one of its readers' keys, or ask the publisher whether this key still has access",
            ).with_setting(Setting::License)
        } else {
            let refusal = self.refusal(
                "is encrypted",
                "give a reader key, and its licence if it has one",
            );
            refusal
                .with_setting(Setting::Key)
                .with_setting(Setting::License)
        }
    }

    /// The first key that a provider has and `accept` takes. One that fails does not hold up the others.
    pub(super) async fn ask<T>(
        &self,
        keyring: &Keyring,
        accept: impl Fn(IndexKey) -> Option<T>,
    ) -> Result<Option<T>> {
        let mut first_failure = None;
        for provider in Vec::from_iter(keyring.providers()) {
            let failure = match provider.open_slot(self).await.map(|key| key.map(&accept)) {
                Ok(Some(Some(accepted))) => return Ok(Some(accepted)),
                Ok(Some(None)) => self.foreign_slot(),
                Ok(None) => continue,
                Err(error) => error,
            };
            first_failure.get_or_insert(failure);
        }
        first_failure.map_or(Ok(None), Err)
    }
}

/// The index key of an encrypted vault.
pub(super) async fn unlock(signed_header: &SignedHeader, keyring: &Keyring) -> Result<IndexKey> {
    let header = signed_header.header();
    let request = KeyRequest::new(signed_header, &header.slots, binding(&header.chain[0]));
    let is_committed = |key: IndexKey| (key.commitment() == header.commitment).then_some(key);
    let key = request.ask(keyring, is_committed).await?;
    key.ok_or_else(|| request.missing_secret(keyring))
}
