use std::path::{Path, PathBuf};
use std::sync::Arc;

use classvault::{Result, async_trait};

use super::passphrase::Prompt;
use super::{Passphrase, ReaderId, ReaderKey};
use crate::vault::{IndexKey, KeyRequest, License};

/// Something that can open a vault's slot: a key file, a passphrase, a token or a key service.
///
/// One that is [added](Keyring::add_provider) to a keyring is asked only once the vault's signer is
/// trusted, so a stranger's file cannot make it prompt, run a command or call a server.
#[async_trait]
pub trait KeyProvider: Send + Sync {
    /// The key in one of the request's slots, or none if no slot is for this provider. The caller
    /// checks the key against the signed header.
    async fn open_slot(&self, request: &KeyRequest<'_>) -> Result<Option<IndexKey>>;

    /// The reader keys that it holds, for the message when a vault was packed for none of them.
    fn reader_ids(&self) -> Vec<ReaderId> {
        Vec::new()
    }
}

/// The providers that a reader tries on a vault: its keys, then the added ones, then the passphrase.
#[derive(Clone, Default)]
pub struct Keyring {
    keys: Vec<ReaderKey>,
    added: Vec<Arc<dyn KeyProvider>>,
    passphrase: Option<Passphrase>,
    prompt: Option<Arc<dyn KeyProvider>>,
    licenses: Vec<License>,
    state_dir: Option<PathBuf>,
}

impl Keyring {
    /// Adds a reader key.
    pub fn add_key(&mut self, key: ReaderKey) {
        self.keys.push(key);
    }

    /// Whether it has no secret and cannot ask for one, and so opens no encrypted vault.
    pub fn is_empty(&self) -> bool {
        self.providers().next().is_none()
    }

    /// Whether it has more than a prompt, for work that can do without a key.
    pub fn has_secret(&self) -> bool {
        self.providers().count() > usize::from(self.passphrase.is_none() && self.prompt.is_some())
    }

    /// Adds a provider, which is asked only about vaults whose signer is trusted.
    pub fn add_provider(&mut self, provider: impl KeyProvider + 'static) {
        self.added.push(Arc::new(provider));
    }

    /// Adds a licence. The customer's own key must be in the keyring too.
    pub fn add_license(&mut self, license: License) {
        self.licenses.push(license);
    }

    /// Sets where the latest time seen is recorded for licences, in place of the user's folder.
    pub fn set_state_dir(&mut self, folder: PathBuf) {
        self.state_dir = Some(folder);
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
        self.prompt = Some(Arc::new(Prompt(ask)));
    }

    /// Only the secrets that are at hand, for a vault whose signer may not be trusted.
    pub fn without_asking(&self) -> Self {
        Self {
            added: Vec::new(),
            prompt: None,
            ..self.clone()
        }
    }

    pub(crate) fn licenses(&self) -> &[License] {
        &self.licenses
    }

    pub(crate) fn state_dir(&self) -> Option<&Path> {
        self.state_dir.as_deref()
    }

    /// Its reader keys, for a message.
    pub(crate) fn reader_names(&self) -> Option<String> {
        let ids = self.providers().flat_map(|it| it.reader_ids());
        let names = Vec::from_iter(ids.map(|id| id.to_string()));
        (!names.is_empty()).then(|| names.join(" or "))
    }

    pub(crate) fn providers(&self) -> impl Iterator<Item = &dyn KeyProvider> {
        let keys = self.keys.iter().map(|key| key as &dyn KeyProvider);
        let passphrase = self.passphrase.as_ref().map(|it| it as &dyn KeyProvider);
        keys.chain(self.added.iter().map(|provider| &**provider as _))
            .chain(passphrase.or(self.prompt.as_deref()))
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
