//! Secrets from the environment and the terminal.

use std::io::{self, IsTerminal};
use std::ops::DerefMut;
use std::sync::{Mutex, PoisonError};

use classvault::security::TRUSTSTORE_PASSWORD_VARIABLE;
use classvault::text::decode;
use classvault::{Error, Result};
use classvault_providers::config::Secrets;
use classvault_providers::keys::{Keyring, Passphrase, ReaderKey};
use zeroize::Zeroizing;

/// An environment variable that holds a secret.
#[derive(Debug, Clone, Copy)]
pub struct Variable(pub &'static str);

/// A reader key, as PEM.
pub const KEY: Variable = Variable("CLASSVAULT_KEY");
/// A vault's passphrase.
pub const PASSPHRASE: Variable = Variable("CLASSVAULT_PASSPHRASE");
/// A keystore's password.
pub const KEYSTORE_PASSWORD: Variable = Variable("CLASSVAULT_KEYSTORE_PASSWORD");
/// A truststore's password.
pub const TRUSTSTORE_PASSWORD: Variable = Variable(TRUSTSTORE_PASSWORD_VARIABLE);
/// The credentials for web servers.
pub const CREDENTIALS: Variable = Variable("CLASSVAULT_CREDENTIALS");

/// No secret, but as little the application's business: this process has started over.
pub const RESTARTED: Variable = Variable("CLASSVAULT_RESTARTED");

const ALL: [Variable; 6] = [
    RESTARTED,
    KEY,
    PASSPHRASE,
    TRUSTSTORE_PASSWORD,
    KEYSTORE_PASSWORD,
    CREDENTIALS,
];

type Secret = Zeroizing<Vec<u8>>;

static TAKEN: Mutex<Vec<(&str, Secret)>> = Mutex::new(Vec::new());

/// Moves the secrets out of the environment, which the application and its children would inherit.
/// It must be the first thing that `main` does.
pub fn take_from_environment() {
    let found = ALL.into_iter().filter_map(|it| Some((it.0, it.take()?)));
    taken().extend(found.filter(|(_, value)| !value.is_empty()));
}

/// Wipes them, for a command that goes on long after it has used them.
pub fn forget() {
    taken().clear();
}

/// A copy of them all.
pub fn variables() -> Vec<(&'static str, Secret)> {
    taken().clone()
}

fn taken() -> impl DerefMut<Target = Vec<(&'static str, Secret)>> {
    TAKEN.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Variable {
    /// Its value at the start, unless that was empty.
    pub fn get(self) -> Option<Secret> {
        let all = taken();
        let (_, value) = all.iter().find(|(name, _)| *name == self.0)?;
        Some(value.clone())
    }

    fn text(self) -> Result<Option<Zeroizing<String>>> {
        let text = |bytes: Secret| Ok(decode(&bytes, self.0)?.to_owned().into());
        self.get().map(text).transpose()
    }

    /// Its value as a passphrase.
    pub fn passphrase(self) -> Result<Option<Passphrase>> {
        self.get()
            .map(|value| Passphrase::parse(&value, self.0))
            .transpose()
    }

    pub(crate) fn take(self) -> Option<Secret> {
        crate::os::take_variable(self.0).map(Into::into)
    }
}

/// Those that open vaults, with a prompt for a passphrase that a vault turns out to need.
pub fn for_opening() -> Result<Secrets> {
    let mut keys = Keyring::default();
    if let Some(pem) = KEY.get() {
        keys.add_key(ReaderKey::from_pem(&pem, KEY.0)?);
    }
    match PASSPHRASE.passphrase()? {
        Some(passphrase) => keys.set_passphrase(passphrase),
        None if can_ask() => keys.ask_for_passphrase(|| ask("Vault passphrase")),
        None => {}
    }
    Ok(Secrets {
        keys,
        truststore_password: TRUSTSTORE_PASSWORD.text()?,
        credentials: CREDENTIALS.text()?.map(|text| (text, CREDENTIALS.0.into())),
    })
}

/// Whether somebody is there to answer a prompt.
pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks for a secret on the terminal, without showing it.
pub fn ask(what: &str) -> Result<Passphrase> {
    let typed = rpassword::prompt_password(format!("{what}: "))
        .map_err(|error| Error::io("terminal", error))?;
    Passphrase::parse(Zeroizing::new(typed).as_bytes(), "the answer")
}
