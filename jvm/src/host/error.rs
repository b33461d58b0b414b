use std::fmt;
use std::sync::Arc;

use classvault::{Error, ErrorKind};
use jni::objects::JThrowable;
use jni::refs::Global;

use crate::bridge::reason_of;

pub(super) type Result<T, E = PluginError> = std::result::Result<T, E>;

/// Why a plugin was refused, or what its code threw.
#[derive(Debug, Clone)]
pub struct PluginError {
    error: Error,
    thrown: Option<Arc<Global<JThrowable<'static>>>>,
    overrun: Option<Overrun>,
}

/// What a plugin's code did when its time was up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Overrun {
    Returned,
    Hung,
}

impl PluginError {
    /// The origin, cause and remedy.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The exception, if Java code threw one. It keeps the loader of that code alive.
    pub fn thrown(&self) -> Option<&JThrowable<'static>> {
        self.thrown.as_deref().map(|thrown| &**thrown)
    }

    /// Whether a `start` or `stop` ran out of time. [`thrown`](Self::thrown) shows where it was.
    pub fn is_timeout(&self) -> bool {
        self.overrun.is_some()
    }

    /// Whether the plugin's code failed and has ended, so that another try piles up no thread.
    pub(super) fn is_worth_retrying(&self) -> bool {
        self.thrown.is_some() && self.overrun != Some(Overrun::Hung)
    }

    /// The constant of Java's `PluginException.Reason`.
    pub(crate) fn java_reason(&self) -> &'static str {
        match (self.overrun, &self.thrown) {
            (Some(_), _) => "TIMED_OUT",
            (None, Some(_)) => "THREW",
            (None, None) => reason_of(&self.error),
        }
    }

    /// Describes a failed call into Java, made for `origin`.
    pub(super) fn of_call(origin: impl fmt::Display, failure: jni::errors::Error) -> Self {
        let jni::errors::Error::CaughtJavaException {
            exception,
            name,
            msg,
            ..
        } = failure
        else {
            let remedy = "check the names and signatures of the Java methods";
            return Error::new(ErrorKind::Usage, origin, failure, remedy).into();
        };
        let overrun = match name.strip_prefix("dev.classvault.internal.TimeLimit$") {
            Some("Hung") => Some(Overrun::Hung),
            other => other.map(|_| Overrun::Returned),
        };
        let (cause, remedy) = match &*msg {
            _ if overrun.is_some() => (
                msg.to_string(),
                "see where it was in the cause, or give it more time",
            ),
            // That is how the jni crate writes a null message.
            "<NULL>" => (format!("threw {name}"), "see that exception"),
            _ => (format!("threw {name}: {msg}"), "see that exception"),
        };
        Self {
            error: Error::new(ErrorKind::Damaged, origin, cause, remedy),
            thrown: Some(Arc::new(exception)),
            overrun,
        }
    }
}

impl From<Error> for PluginError {
    fn from(error: Error) -> Self {
        Self {
            error,
            thrown: None,
            overrun: None,
        }
    }
}

impl fmt::Display for PluginError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl std::error::Error for PluginError {}

/// A change that was not made, and what it is due to.
#[derive(Debug)]
pub(super) struct Refusal {
    /// The plugin's name.
    pub subject: String,
    /// The plugin that failed, which may be one that imports from the subject.
    pub failed: String,
    pub error: PluginError,
}

impl Refusal {
    pub fn of(subject: impl Into<String>, error: impl Into<PluginError>) -> Self {
        let subject = subject.into();
        Self {
            failed: subject.clone(),
            subject,
            error: error.into(),
        }
    }

    pub fn failed_in(mut self, plugin: &str) -> Self {
        self.failed = plugin.to_owned();
        self
    }
}

pub(super) fn usage(plugin: &str, cause: &str, remedy: &str) -> Error {
    Error::new(
        ErrorKind::Usage,
        format_args!("plugin {plugin}"),
        cause,
        remedy,
    )
}

pub(crate) fn closed() -> PluginError {
    Error::new(
        ErrorKind::Usage,
        "plugin host",
        "is closed",
        "build another",
    )
    .into()
}

pub(super) fn not_loaded(plugin: &str) -> Error {
    usage(plugin, "is not loaded", "load it again")
}
