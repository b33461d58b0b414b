//! What a launcher carries, beside the vault.

use std::path::{Path, PathBuf};

use classvault::limits::MAX_CREDENTIAL_FILE_BYTES;
use classvault::text::{decode, read_small_file};
use classvault::{Error, ErrorKind, Result, Setting};
use classvault_providers::config::{Config, Input, Secrets};
use classvault_providers::keys::{Passphrase, TokenUri};
use classvault_providers::location::local_path;
use serde::{Deserialize, Serialize};
use zeroize::Zeroize;

use crate::policy;

/// A launcher's settings. Its relative paths start from the launcher's own folder.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// What its messages call the application.
    pub name: String,
    /// Whether it takes agents, debuggers and any other JVM option although it carries a key.
    pub allow_agents: bool,
    /// Whether progress and errors go to the screen when there is no terminal.
    pub desktop: bool,
    pub(crate) config: Config,
    passphrase: Option<String>,
    truststore_password: Option<String>,
    credentials: Option<String>,
}

impl Settings {
    /// Takes in the files that `config` names for trust, keys and credentials. A local vault is
    /// looked for under its file name.
    pub fn new(name: String, mut config: Config) -> Result<Self> {
        if !config.class_path.is_empty() || config.record_profile.is_some() {
            let cause = "a launcher takes no class path, and records no profile";
            return Err(Error::new(ErrorKind::Usage, name, cause, "leave them out")
                .with_setting(Setting::ClassPath)
                .with_setting(Setting::RecordProfile));
        }
        let urls = config.required_locations()?;
        for (text, url) in config.locations.iter_mut().zip(urls) {
            if let Some(name) = local_path(&url).as_deref().and_then(Path::file_name) {
                *text = name.into();
            }
        }
        for input in &mut config.trust {
            let hex = policy::self_contained(input)?;
            *input = Input::Bytes { hex };
        }
        let keys = config.key.iter_mut().filter(|key| !is_in_token(key));
        for input in keys.chain(&mut config.license).chain(&mut config.tls_roots) {
            let hex = input.read("key")?.0.to_vec();
            *input = Input::Bytes { hex };
        }
        let password = take_text(&mut config.truststore_password_file)?;
        Ok(Self {
            name,
            allow_agents: false,
            desktop: false,
            passphrase: take_text(&mut config.passphrase_file)?,
            truststore_password: password.map(|it| it.lines().next().unwrap_or_default().into()),
            credentials: take_text(&mut config.credentials_file)?,
            config,
        })
    }

    /// What it runs, and how.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// Whether it opens an encrypted vault by itself.
    pub fn carries_key(&self) -> bool {
        !self.config.key.iter().all(is_in_token) || self.passphrase.is_some()
    }

    /// Adds the secrets that are not in its [`config`](Self::config).
    pub fn add_secrets(&self, mut secrets: Secrets) -> Result<Secrets> {
        if let Some(text) = &self.passphrase {
            let passphrase = Passphrase::parse(text.as_bytes(), "its passphrase")?;
            secrets.keys.set_passphrase(passphrase);
        }
        if let Some(password) = &self.truststore_password {
            secrets.truststore_password = Some(password.clone().into());
        }
        // The operator's own are for their account or mirror.
        let carried = self.credentials.clone();
        let carried = carried.map(|text| (text.into(), "its credentials".into()));
        secrets.credentials = secrets.credentials.or(carried);
        Ok(secrets)
    }
}

impl Drop for Settings {
    fn drop(&mut self) {
        self.passphrase.zeroize();
        self.truststore_password.zeroize();
        self.credentials.zeroize();
        for key in &mut self.config.key {
            if let Input::Bytes { hex } = key {
                hex.zeroize();
            }
        }
    }
}

fn is_in_token(key: &Input) -> bool {
    key.path().and_then(TokenUri::text_of).is_some()
}

fn take_text(file: &mut Option<PathBuf>) -> Result<Option<String>> {
    let read = |path: PathBuf| {
        let bytes = read_small_file(&path, MAX_CREDENTIAL_FILE_BYTES)?;
        Ok(decode(&bytes, path.display())?.to_owned())
    };
    file.take().map(read).transpose()
}
