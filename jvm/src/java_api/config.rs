//! The settings of the Java builders, which come as JSON.

use std::path::PathBuf;

use classvault::{Delegation, Error, ErrorKind, Result};
use classvault_providers::config::Config;
use classvault_providers::pack::PackConfig;
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct BuilderSettings {
    /// A file that `config` adds to.
    config_file: Option<PathBuf>,
    config: Map<String, Value>,
    delegation: Option<Order>,
    pub share: Vec<String>,
    /// How many of the locations come before each of a loader's sources.
    source_positions: Vec<usize>,
    pub pack: PackConfig,
    /// A copy of this library, for a training run.
    pub native_library: Option<PathBuf>,
    pub host: super::host_settings::HostSettings,
    pub poll_millis: Option<u64>,
    pub ignore_link_problems: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Order {
    ParentFirst,
    ChildFirst,
    Wired,
}

impl BuilderSettings {
    pub fn parse(json: &str) -> Result<Self> {
        serde_json::from_str(json).map_err(unusable)
    }

    pub fn delegation(&self) -> Delegation {
        match self.delegation {
            None | Some(Order::ParentFirst) => Delegation::ParentFirst,
            Some(Order::ChildFirst) => Delegation::ChildFirst,
            Some(Order::Wired) => Delegation::Wired,
        }
    }

    /// How many locations follow each source.
    pub fn locations_after_source(&self) -> impl Iterator<Item = usize> {
        let locations = self.config.get("locations").and_then(Value::as_array);
        let count = locations.map_or(0, Vec::len);
        self.source_positions
            .iter()
            .map(move |before| count.saturating_sub(*before))
    }

    /// The file's settings with the builder's on top.
    pub fn config(&self) -> Result<Config> {
        let file = self.config_file.as_deref().map(Config::read).transpose()?;
        let own = Config::deserialize(&self.config).map_err(unusable)?;
        Ok(file.unwrap_or_default().overlaid_with(own))
    }
}

fn unusable(error: serde_json::Error) -> Error {
    let remedy = "give a value in its range";
    Error::new(ErrorKind::Usage, "the builder's settings", &error, remedy).caused_by(error)
}
