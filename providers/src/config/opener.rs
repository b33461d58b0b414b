//! From a [`Config`] to the [`Opener`] that it describes.

use std::env;
use std::path::PathBuf;
use std::time::Duration;

use classvault::limits::network::MAX_TIMEOUT;
use classvault::security::{Certificate, TRUSTSTORE_PASSWORD_VARIABLE, Trust};
use classvault::text::{decode, redacted};
use classvault::{Error, ErrorKind, Result, Setting, Url};
use zeroize::Zeroizing;

use super::{Config, Input};
use crate::keys::{KeyCommand, Keyring, Passphrase, ReaderKey, TokenReaderKey, TokenUri};
use crate::location;
use crate::maven::MavenScheme;
use crate::open::{Opener, Schemes};
use crate::remote::directories::default_state_dir;
use crate::remote::{Remote, RemoteOptions};
use crate::transport::http::{ClientCertificate, Credentials};
use crate::vault::License;

const STATE_VARIABLE: &str = "CLASSVAULT_STATE_DIR";

/// Secrets that come from no file. One that a [`Config`] names a file for is taken from there.
#[derive(Default)]
pub struct Secrets {
    /// Reader keys and passphrases.
    pub keys: Keyring,
    /// The password of PKCS#12 truststores.
    pub truststore_password: Option<Zeroizing<String>>,
    /// The lines of a credentials file, and what errors call them.
    pub credentials: Option<(Zeroizing<String>, String)>,
}

impl Config {
    /// Reads the files that it names.
    pub fn opener(&self) -> Result<Opener> {
        self.opener_with(Secrets::default(), RemoteOptions::default())
    }

    /// The same for a front end that has secrets, notices or defaults of its own.
    pub fn opener_with(&self, secrets: Secrets, defaults: RemoteOptions) -> Result<Opener> {
        let remote = Remote::new(self.remote_options(&secrets, defaults)?);
        let locations = self.location_urls()?;
        if locations.iter().any(|url| url.scheme() != "file") {
            remote.load_relative_roots();
        }
        let mut schemes = Schemes::default();
        let repositories = self.repository.iter().map(location::parse);
        schemes.add(
            "maven",
            MavenScheme::new(repositories.collect::<Result<_>>()?),
        );
        let trust = self.trusted(&secrets)?;
        let mut keys = self.keys(secrets.keys)?;
        if let Some(folder) = remote.state_dir() {
            keys.set_state_dir(folder);
        }
        Ok(Opener {
            files: Vec::new(),
            trust,
            keys,
            allow_unsigned: self.allow_unsigned,
            remote,
            schemes,
        })
    }

    /// The folder for what must last, unless this user has none.
    pub fn state_folder(&self) -> Option<PathBuf> {
        let variable = env::var_os(STATE_VARIABLE).filter(|value| !value.is_empty());
        let named = self.state_dir.clone().or(variable.map(Into::into));
        named.or_else(default_state_dir)
    }

    fn trusted(&self, secrets: &Secrets) -> Result<Trust> {
        let file = self.truststore_password_file.as_deref();
        let file = file
            .map(|path| Ok((crate::keys::read(path)?, path)))
            .transpose()?;
        let variable = env::var(TRUSTSTORE_PASSWORD_VARIABLE)
            .ok()
            .map(Zeroizing::new);
        let password = match &file {
            Some((bytes, path)) => Some(
                decode(bytes, path.display())?
                    .lines()
                    .next()
                    .unwrap_or_default(),
            ),
            None => secrets
                .truststore_password
                .as_ref()
                .or(variable.as_ref())
                .map(|it| &***it),
        };
        let mut trust = Trust::default();
        for input in &self.trust {
            match input {
                Input::File(path) => trust.add_file_with_password(path, password)?,
                _ => {
                    let (bytes, origin) = input.read("trust")?;
                    trust.add_bytes(&bytes, origin, password)?;
                }
            }
        }
        Ok(trust)
    }

    fn keys(&self, mut keys: Keyring) -> Result<Keyring> {
        for input in &self.key {
            if let Some(uri) = input.path().and_then(TokenUri::text_of) {
                keys.add_provider(TokenReaderKey::new(TokenUri::parse(uri)?)?);
                continue;
            }
            let (bytes, origin) = input.read("key")?;
            keys.add_key(ReaderKey::from_pem(&bytes, origin)?);
        }
        if let Some(line) = &self.key_command {
            keys.add_provider(KeyCommand::new(line));
        }
        for input in &self.license {
            let (bytes, origin) = input.read("license")?;
            keys.add_license(License::from_pem(&bytes, origin)?);
        }
        if let Some(path) = &self.passphrase_file {
            keys.set_passphrase(Passphrase::read(path)?);
        }
        Ok(keys)
    }

    /// Its network settings. The environment has the cache's and the state's, if it does not.
    pub fn remote_options(
        &self,
        secrets: &Secrets,
        defaults: RemoteOptions,
    ) -> Result<RemoteOptions> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let folder =
            |set: &Option<PathBuf>, name| set.clone().or_else(|| Some(variable(name)?.into()));
        let roots = self.tls_roots.iter().map(|input| {
            let (bytes, origin) = input.read("tls-roots")?;
            Certificate::parse_all(&bytes, origin)
        });
        let identity = |chain| ClientCertificate::read(chain, self.client_key.as_deref());
        let remedy = "give a number of MiB, at least 1";
        let wrong_limit = || Error::new(ErrorKind::Usage, "cache-limit", "is no size", remedy);
        let limit =
            variable("CLASSVAULT_CACHE_LIMIT").map(|it| it.to_string_lossy().parse().unwrap_or(0));
        let limit = self.cache_limit.or(limit).map(|mib: u64| {
            mib.checked_mul(1 << 20)
                .filter(|bytes| *bytes > 0)
                .ok_or_else(wrong_limit)
        });
        let shortest = Duration::from_millis(1);
        Ok(RemoteOptions {
            cache_dir: folder(&self.cache_dir, "CLASSVAULT_CACHE_DIR").or(defaults.cache_dir),
            cache_limit: limit.unwrap_or(Ok(defaults.cache_limit))?,
            state_dir: folder(&self.state_dir, STATE_VARIABLE).or(defaults.state_dir),
            offline: self.offline,
            fetch: self.fetch.unwrap_or(defaults.fetch),
            credentials: self.credentials(secrets)?,
            roots: roots.collect::<Result<Vec<_>>>()?.concat(),
            client_certificate: self.client_cert.as_deref().map(identity).transpose()?,
            mirrors: self.mirror.iter().map(mirror).collect::<Result<_>>()?,
            stall_timeout: duration("timeout", self.timeout, shortest)?
                .unwrap_or(defaults.stall_timeout),
            fallback_timeout: duration("fallback-timeout", self.fallback_timeout, shortest)?
                .unwrap_or(defaults.fallback_timeout),
            outage_timeout: duration("outage-timeout", self.outage_timeout, Duration::ZERO)?
                .unwrap_or(defaults.outage_timeout),
            ..defaults
        })
    }

    /// Credentials that name no server are for that of the locations and repositories.
    fn credentials(&self, secrets: &Secrets) -> Result<Credentials> {
        let servers = self.locations.iter().chain(&self.repository);
        let servers = || servers.map(location::parse).collect::<Result<Vec<Url>>>();
        match (&self.credentials_file, &secrets.credentials) {
            (Some(path), _) => Credentials::read(path, &servers()?),
            (None, Some((text, origin))) => Credentials::parse(text, origin, &servers()?),
            (None, None) => Ok(Credentials::default()),
        }
    }
}

fn mirror(text: &std::ffi::OsString) -> Result<Url> {
    let url = location::parse(text)?;
    if url.scheme() != "file" {
        return Ok(url);
    }
    let (cause, remedy) = ("is not on a server", "give a mirror's URL");
    Err(Error::new(ErrorKind::Usage, redacted(&url), cause, remedy).with_setting(Setting::Mirror))
}

fn duration(key: &str, seconds: Option<f64>, shortest: Duration) -> Result<Option<Duration>> {
    let checked = seconds.map(|seconds| {
        let duration = Duration::try_from_secs_f64(seconds).ok();
        duration
            .filter(|it| (shortest..=MAX_TIMEOUT).contains(it))
            .ok_or_else(|| {
                let range = [shortest, MAX_TIMEOUT].map(|it| it.as_secs_f64());
                let remedy = format_args!("give from {} to {} seconds", range[0], range[1]);
                Error::new(ErrorKind::Usage, key, format_args!("is {seconds}"), remedy)
            })
    });
    checked.transpose()
}
