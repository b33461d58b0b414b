use std::sync::Arc;

use classvault::Result;

use super::{Passphrase, ReaderKey};

type Ask = dyn Fn() -> Result<Passphrase> + Send + Sync;

/// The secrets that a reader tries on a vault.
#[derive(Clone, Default)]
pub struct Keyring {
    keys: Vec<ReaderKey>,
    passphrase: Option<Arc<Ask>>,
}

impl Keyring {
    /// Adds a reader key.
    pub fn add_key(&mut self, key: ReaderKey) {
        self.keys.push(key);
    }

    /// Sets the passphrase.
    pub fn set_passphrase(&mut self, passphrase: Passphrase) {
        self.ask_for_passphrase(move || Ok(passphrase.clone()));
    }

    /// Gets the passphrase from `ask`, and only once a trusted vault needs one.
    pub fn ask_for_passphrase(
        &mut self,
        ask: impl Fn() -> Result<Passphrase> + Send + Sync + 'static,
    ) {
        self.passphrase = Some(Arc::new(ask));
    }

    pub(crate) fn keys(&self) -> &[ReaderKey] {
        &self.keys
    }

    pub(crate) fn passphrase(&self) -> Result<Option<Passphrase>> {
        self.passphrase.as_ref().map(|ask| ask()).transpose()
    }
}

impl From<ReaderKey> for Keyring {
    fn from(key: ReaderKey) -> Self {
        Self {
            keys: vec![key],
            passphrase: None,
        }
    }
}
