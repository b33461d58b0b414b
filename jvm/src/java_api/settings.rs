//! The settings of the Java builders, whose documentation gives their meaning.

use std::fmt::Display;
use std::path::Path;
use std::str::FromStr;

use classvault::security::Certificate;
use classvault::{Delegation, Error, ErrorKind, Result, Url};
use classvault_providers::keys::{Passphrase, ReaderKey};
use classvault_providers::location;
use classvault_providers::open::Opener;
use classvault_providers::remote::{Credentials, Remote, RemoteOptions};
use jni::Env;
use jni::objects::{JObjectArray, JString};
use jni::refs::IntoAuto;

use crate::bridge::{Outcome, string_of, strings};

/// Keys and values, in turn.
pub(super) struct Settings(Vec<String>);

impl Settings {
    pub fn new(
        env: &mut Env<'_>,
        words: &JObjectArray<'_, JString<'_>>,
    ) -> jni::errors::Result<Self> {
        texts(env, words).map(Self)
    }

    pub fn all<'a>(&'a self, key: &'a str) -> impl Iterator<Item = &'a str> {
        let pairs = self.0.as_chunks().0.iter();
        pairs.filter_map(move |[known, value]| (known == key).then_some(&**value))
    }

    pub fn last<'a>(&'a self, key: &'a str) -> Option<&'a str> {
        self.all(key).last()
    }

    pub fn path<'a>(&'a self, key: &'a str) -> Option<&'a Path> {
        self.last(key).map(Path::new)
    }

    pub fn parsed<T: FromStr<Err: Display>>(&self, key: &str) -> Result<Option<T>> {
        let parsed = self.last(key).map(|text| {
            let (origin, remedy) = (format!("{key} {text}"), "give a value in its range");
            text.parse()
                .map_err(|cause| Error::new(ErrorKind::Usage, origin, cause, remedy))
        });
        parsed.transpose()
    }

    pub fn locations(&self) -> Result<Vec<Url>> {
        self.all("location").map(location::parse).collect()
    }

    pub fn delegation(&self) -> Delegation {
        match self.last("delegation") {
            Some("CHILD_FIRST") => Delegation::ChildFirst,
            Some("WIRED") => Delegation::Wired,
            _ => Delegation::ParentFirst,
        }
    }

    pub fn passphrase(&self) -> Result<Option<Passphrase>> {
        self.path("passphrase-file")
            .map(Passphrase::read)
            .transpose()
    }

    /// Reads the files that they name.
    pub fn opener(&self) -> Result<Opener> {
        let mut opener = Opener {
            allow_unsigned: self.last("allow-unsigned").is_some(),
            remote: self.remote()?,
            ..Opener::default()
        };
        for path in self.all("trust") {
            opener.trust.add_file(path.as_ref())?;
        }
        for path in self.all("key") {
            opener.keys.add_key(ReaderKey::read(path.as_ref())?);
        }
        if let Some(passphrase) = self.passphrase()? {
            opener.keys.set_passphrase(passphrase);
        }
        Ok(opener)
    }

    fn remote(&self) -> Result<Remote> {
        let mut options = RemoteOptions {
            cache_dir: self.path("cache-dir").map(Into::into),
            state_dir: self.path("state-dir").map(Into::into),
            offline: self.last("offline").is_some(),
            ..RemoteOptions::default()
        };
        for path in self.all("tls-roots") {
            options.roots.extend(Certificate::read_all(path.as_ref())?);
        }
        if let Some(path) = self.path("credentials-file") {
            options.credentials = Credentials::read(path, &self.locations()?)?;
        }
        Ok(Remote::new(options))
    }
}

/// The texts of a `String[]`.
pub(super) fn texts(
    env: &mut Env<'_>,
    array: &JObjectArray<'_, JString<'_>>,
) -> jni::errors::Result<Vec<String>> {
    let each = (0..array.len(env)?).map(|position| {
        let text = array.get_element(env, position)?.auto();
        string_of(env, &text)
    });
    each.collect()
}

/// A `String[]` of texts.
pub(super) fn string_array<'local>(
    env: &mut Env<'local>,
    texts: &[impl AsRef<str>],
) -> Outcome<JObjectArray<'local, JString<'local>>> {
    let array = strings(env, texts.iter().map(Some))?;
    Ok(env.cast_local::<JObjectArray<JString>>(array)?)
}
