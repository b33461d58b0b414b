use std::sync::Arc;

use classvault::Result;

use super::{Passphrase, ReaderKey};

type Ask = dyn Fn() -> Result<Passphrase> + Send + Sync;

/// The secrets that a reader tries on a vault.
#[derive(Clone, Default)]
pub struct Keyring {
    keys: Vec<ReaderKey>,
    passphrase: Option<Passphrase>,
    ask: Option<Arc<Ask>>,
}

impl Keyring {
    /// Adds a reader key.
    pub fn add_key(&mut self, key: ReaderKey) {
        self.keys.push(key);
    }

    /// Whether it has no secret and cannot ask for one, and so opens no encrypted vault.
    pub fn is_empty(&self) -> bool {
        self.keys.is_empty() && self.passphrase.is_none() && self.ask.is_none()
    }

    /// Sets the passphrase.
    pub fn set_passphrase(&mut self, passphrase: Passphrase) {
        self.passphrase = Some(passphrase);
    }

    /// Unless a passphrase is set, gets it from `ask`, and only once a trusted vault needs one.
    pub fn ask_for_passphrase(
        &mut self,
        ask: impl Fn() -> Result<Passphrase> + Send + Sync + 'static,
    ) {
        self.ask = Some(Arc::new(ask));
    }

    /// Only the secrets that were given, for a vault whose signer may not be trusted.
    pub(crate) fn without_asking(&self) -> Self {
        Self {
            ask: None,
            ..self.clone()
        }
    }

    pub(crate) fn keys(&self) -> &[ReaderKey] {
        &self.keys
    }

    pub(crate) fn passphrase(&self) -> Result<Option<Passphrase>> {
        let asked = || self.ask.as_ref().map(|ask| ask());
        self.passphrase.clone().map(Ok).or_else(asked).transpose()
    }
}

impl From<ReaderKey> for Keyring {
    fn from(key: ReaderKey) -> Self {
        Self {
            keys: vec![key],
            ..Self::default()
        }
    }
}
