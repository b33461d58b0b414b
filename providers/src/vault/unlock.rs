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
    binding: Vec<u8>,
}

impl KeyRequest<'_> {
    /// The vault's location, name, signer and all else that is public.
    pub fn signed_header(&self) -> &SignedHeader {
        self.signed_header
    }

    /// The slots, of which one must be opened.
    pub fn slots(&self) -> &[Slot] {
        &self.signed_header.header().slots
    }

    /// What ties the slots to the vault's signer. It is HPKE's `info`.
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
        let given = keyring.providers().flat_map(|it| it.reader_ids());
        let given = Vec::from_iter(given.map(|id| id.to_string()));
        let is_unknown = |slot: &Slot| matches!(slot, Slot::Unknown { .. });
        if self.slots().iter().any(Slot::is_for_passphrase) {
            let refusal = self.refusal("is encrypted with a passphrase", "give it");
            refusal.with_setting(Setting::PassphraseFile)
        } else if self.slots().iter().all(is_unknown) {
            let cause = "is encrypted for kinds of key that this classvault does not know";
            self.refusal(cause, "upgrade classvault")
        } else if given.is_empty() {
            let refusal = self.refusal("is encrypted", "give a reader key");
            refusal.with_setting(Setting::Key)
        } else {
            self.refusal(
                &format!("was not packed for the reader key {}", given.join(" or ")),
                "give one of its readers' keys, or ask the publisher whether this key still has access",
            )
        }
    }
}

/// The key from the first provider that has it. One that fails does not hold up the others.
pub(super) async fn unlock(signed_header: &SignedHeader, keyring: &Keyring) -> Result<IndexKey> {
    let header = signed_header.header();
    let request = KeyRequest {
        signed_header,
        binding: binding(&header.chain[0]),
    };
    let mut first_failure = None;
    for provider in Vec::from_iter(keyring.providers()) {
        let failure = match provider.open_slot(&request).await {
            Ok(Some(key)) if key.commitment() == header.commitment => return Ok(key),
            Ok(Some(_)) => request.foreign_slot(),
            Ok(None) => continue,
            Err(error) => error,
        };
        first_failure.get_or_insert(failure);
    }
    Err(first_failure.unwrap_or_else(|| request.missing_secret(keyring)))
}
