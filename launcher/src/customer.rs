//! The customer's own key and licence.

use std::fs;
use std::path::{Path, PathBuf};

use classvault::{Error, ErrorKind};
use classvault_providers::config::{Config, Input};
use classvault_providers::keys::publish_reader;

/// Where they may lie, each as a path without its extension: beside the launcher, and in the user's
/// own folder, for a launcher that is installed where they cannot write.
pub(crate) struct CustomerFiles(Vec<PathBuf>);

impl CustomerFiles {
    /// `key` is the path of the key beside the launcher.
    pub(crate) fn new(key: &Path, config: &Config) -> Self {
        let beside = key.with_extension("");
        let own = config.state_folder().zip(beside.file_name());
        let own = own.map(|(state, name)| state.join("customer").join(name));
        Self([Some(beside), own].into_iter().flatten().collect())
    }

    /// Adds those that exist.
    pub(crate) fn add_to(&self, config: &mut Config) {
        config.key.extend(self.existing("key").map(Input::File));
        config
            .license
            .extend(self.existing("license").map(Input::File));
    }

    /// Tells a customer whose key opens nothing how to get a licence, and makes a key if they have none.
    pub(crate) fn application_for_license(&self) -> Option<Error> {
        let with_key = self
            .0
            .iter()
            .filter(|it| it.with_added_extension("key").exists());
        let place = with_key.chain(&self.0).find(|place| {
            let [private, public] = ["key", "pub"].map(|it| place.with_added_extension(it));
            place
                .parent()
                .is_some_and(|it| fs::create_dir_all(it).is_ok())
                && publish_reader(&private, &public).is_ok()
        })?;
        let [private, public, license] =
            ["key", "pub", "license"].map(|it| place.with_added_extension(it));
        let remedy = format!(
            "send {} to the publisher, and save the licence that you get as {}",
            public.display(),
            license.display()
        );
        Some(Error::new(
            ErrorKind::WrongKey,
            private.display(),
            "this key has no licence",
            remedy,
        ))
    }

    fn existing(&self, extension: &str) -> impl Iterator<Item = PathBuf> {
        let paths = self
            .0
            .iter()
            .map(move |it| it.with_added_extension(extension));
        paths.filter(|path| path.exists())
    }
}
