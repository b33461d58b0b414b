//! From the settings of Java's `PluginHost.Builder` to Rust's builder.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::config::BuilderSettings;
use crate::{PluginHost, PluginHostBuilder};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct HostSettings {
    data_directory: Option<PathBuf>,
    start_millis: Option<u64>,
    stop_millis: Option<u64>,
    module_layers: bool,
    link_first_loads: bool,
    version: Option<String>,
    jmx: Option<String>,
}

impl HostSettings {
    fn apply(self, builder: PluginHostBuilder) -> PluginHostBuilder {
        let [start, stop] =
            [self.start_millis, self.stop_millis].map(|it| it.map(Duration::from_millis));
        let builder = start
            .into_iter()
            .fold(builder, PluginHostBuilder::start_timeout);
        let builder = stop
            .into_iter()
            .fold(builder, PluginHostBuilder::stop_timeout);
        let builder = self
            .data_directory
            .into_iter()
            .fold(builder, PluginHostBuilder::data_directory);
        let builder = self
            .version
            .into_iter()
            .fold(builder, PluginHostBuilder::host_version);
        let builder = self.jmx.into_iter().fold(builder, PluginHostBuilder::jmx);
        builder
            .module_layers(self.module_layers)
            .link_first_loads(self.link_first_loads)
    }
}

pub(super) fn builder(json: &str) -> classvault::Result<PluginHostBuilder> {
    let settings = BuilderSettings::parse(json)?;
    let mut builder =
        PluginHost::builder(settings.config()?.opener()?).delegation(settings.delegation());
    if let Some(millis) = settings.poll_millis {
        builder = builder.poll_interval(Duration::from_millis(millis));
    }
    builder = settings
        .share
        .iter()
        .fold(builder, PluginHostBuilder::share);
    builder = settings.host.apply(builder);
    let ignored = settings.ignore_link_problems.iter();
    Ok(ignored.fold(builder, PluginHostBuilder::ignore_link_problems))
}
