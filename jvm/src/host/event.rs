use std::fmt;

use classvault::text::Printable;

use super::PluginError;

/// Something that happened to a plugin, which it names.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// Its first generation is serving.
    Loaded(&'a str),
    /// A new generation is serving, for an update of this plugin or of one that it imports from.
    Swapped(&'a str),
    /// It is gone from the host.
    Unloaded(&'a str),
    /// A load or update was refused or failed, and nothing has changed. One that was refused before
    /// it had a name goes by its location.
    Refused(&'a str, &'a PluginError),
    /// Its `stop` threw. The generation is out of service all the same.
    StopFailed(&'a str, &'a PluginError),
}

impl<'a> Event<'a> {
    /// The name of its constant in Java, its subject and its failure.
    pub(crate) fn parts(self) -> (&'static str, &'a str, Option<&'a PluginError>) {
        match self {
            Self::Loaded(name) => ("LOADED", name, None),
            Self::Swapped(name) => ("SWAPPED", name, None),
            Self::Unloaded(name) => ("UNLOADED", name, None),
            Self::Refused(subject, error) => ("REFUSED", subject, Some(error)),
            Self::StopFailed(name, error) => ("STOP_FAILED", name, Some(error)),
        }
    }
}

impl fmt::Display for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parts() {
            (kind, _, Some(error)) => write!(f, "{kind} {error}"),
            (kind, name, None) => write!(f, "{kind} {}", Printable(name)),
        }
    }
}
