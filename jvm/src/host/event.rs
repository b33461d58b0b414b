use std::fmt;
use std::ops::Deref;

use classvault::Url;
use classvault::text::{Printable, redacted};

use super::info::java_constant;
use super::verification::VerifiedPlugin;
use super::{PluginError, PluginInfo, State};

/// Something that happened to a plugin.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// Its first generation is serving.
    Loaded(&'a Subject),
    /// A new generation is serving, for an update of this plugin or of one that it imports from.
    Swapped(&'a Subject),
    /// It is gone from the host.
    Unloaded(&'a Subject),
    /// A load or update was refused or failed, and nothing has changed.
    Refused(&'a Subject, &'a PluginError),
    /// Its `stop` threw or ran out of time. The generation is out of service all the same.
    StopFailed(&'a Subject, &'a PluginError),
}

/// What set an event off.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The program called a method of the host or the plugin.
    Request,
    /// A watch found a release.
    Watch,
    /// A watch tried again a release whose start had failed.
    Retry,
    /// A plugin that it depends on was swapped.
    Dependency,
    /// The host was closed.
    Close,
}

/// To what an event happened, and why. As text it is the plugin's name, or the location of a
/// release that was refused before it had one.
#[derive(Debug)]
pub struct Subject {
    text: String,
    is_named: bool,
    info: Option<PluginInfo>,
    cause: Cause,
}

impl Subject {
    /// The plugin's name, if that is known.
    pub fn plugin(&self) -> Option<&str> {
        self.is_named.then_some(&self.text)
    }

    /// The generation, or the refused release if it had been verified.
    pub fn info(&self) -> Option<&PluginInfo> {
        self.info.as_ref()
    }

    /// What set the event off.
    pub fn cause(&self) -> Cause {
        self.cause
    }

    pub(super) fn of(info: PluginInfo, cause: Cause) -> Self {
        Self {
            text: info.name.clone(),
            is_named: true,
            info: Some(info),
            cause,
        }
    }

    pub(super) fn refused(plugin: &str, release: &VerifiedPlugin, cause: Cause) -> Self {
        Self {
            text: plugin.to_owned(),
            ..Self::of(PluginInfo::of(release, 0, State::Refused), cause)
        }
    }

    pub(super) fn unverified(plugin: Option<&str>, location: &Url, cause: Cause) -> Self {
        Self {
            text: plugin.map_or_else(|| redacted(location), String::from),
            is_named: plugin.is_some(),
            info: None,
            cause,
        }
    }
}

impl Deref for Subject {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl<'a> Event<'a> {
    /// To what it happened, and why.
    pub fn subject(self) -> &'a Subject {
        self.parts().1
    }

    /// What went wrong, if anything did.
    pub fn failure(self) -> Option<&'a PluginError> {
        self.parts().2
    }

    /// As Java's `Listeners` reads them.
    pub(crate) fn fields(self) -> [Option<String>; 4] {
        let (kind, subject, _) = self.parts();
        let cause = java_constant(subject.cause);
        [
            Some(kind),
            Some(&*cause),
            Some(&**subject),
            subject.plugin(),
        ]
        .map(|it| it.map(String::from))
    }

    /// The name of its constant in Java, its subject and its failure.
    fn parts(self) -> (&'static str, &'a Subject, Option<&'a PluginError>) {
        match self {
            Self::Loaded(subject) => ("LOADED", subject, None),
            Self::Swapped(subject) => ("SWAPPED", subject, None),
            Self::Unloaded(subject) => ("UNLOADED", subject, None),
            Self::Refused(subject, error) => ("REFUSED", subject, Some(error)),
            Self::StopFailed(subject, error) => ("STOP_FAILED", subject, Some(error)),
        }
    }
}

impl fmt::Display for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.parts() {
            (kind, _, Some(error)) => write!(f, "{kind} {error}"),
            (kind, subject, None) => write!(f, "{kind} {}", Printable(subject)),
        }
    }
}
