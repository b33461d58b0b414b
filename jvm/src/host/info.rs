use std::fmt;

use classvault::Url;
use classvault::security::Certificate;
use classvault_providers::location::without_secrets;
use jiff::Timestamp;

use super::verification::VerifiedPlugin;

/// Where a generation is in its life, which goes through these in order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    /// It is being checked or started.
    Starting,
    /// It gets the calls.
    Serving,
    /// It gets no new calls, and waits for its last one or for its dependents.
    Draining,
    /// It is out of service.
    Stopped,
    /// The release was not put into service.
    Refused,
}

/// One generation of a plugin, as it was at one instant. It displays as in `greeter#3`.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct PluginInfo {
    /// The plugin's name.
    pub name: String,
    /// Its place among the plugin's generations from 1, or 0 for a release that was refused.
    pub generation: u64,
    /// Where it was in its life.
    pub state: State,
    /// Where it came from, without credentials or a query.
    pub location: Url,
    /// The version in its manifest or of its Maven project.
    pub version: Option<String>,
    /// A vault's serial.
    pub serial: Option<u64>,
    /// The certificate of its signer.
    pub signer: Option<Certificate>,
    /// When hosts stop loading it. One that is serving goes on.
    pub expiry: Option<Timestamp>,
}

impl PluginInfo {
    pub(super) fn of(plugin: &VerifiedPlugin, generation: u64, state: State) -> Self {
        Self {
            name: plugin.name.clone(),
            generation,
            state,
            location: without_secrets(plugin.location()),
            version: plugin.version.clone(),
            serial: plugin.serial,
            signer: plugin.signers.first().map(|it| it.certificate().clone()),
            expiry: plugin.expiry,
        }
    }

    /// As Java's `PluginInfo` reads them.
    pub(crate) fn fields(&self) -> Vec<Option<String>> {
        vec![
            Some(self.name.clone()),
            Some(self.generation.to_string()),
            Some(java_constant(self.state)),
            Some(self.location.to_string()),
            self.version.clone(),
            self.serial.map(|it| it.to_string()),
            self.signer.as_ref().map(Certificate::subject),
            self.signer.as_ref().map(Certificate::fingerprint),
            self.expiry.map(|it| it.to_string()),
        ]
    }
}

impl fmt::Display for PluginInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}#{}", self.name, self.generation)
    }
}

/// The name in Java of a variant whose own is one word.
pub(super) fn java_constant(variant: impl fmt::Debug) -> String {
    format!("{variant:?}").to_uppercase()
}
