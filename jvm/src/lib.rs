//! Runs classes from classvault sources in a real JVM, through JNI.
//!
//! [`Launcher`] does what the `java` command does, for an [`Application`] whose classes all pass
//! the framework's gate. [`PluginHost`] runs plugins and replaces them without a restart.

#[macro_use]
mod bridge;
mod host;
mod launcher;
mod library;
mod vm;

pub use host::{Event, Plugin, PluginError, PluginHost, PluginHostBuilder};
pub use launcher::{Application, Launcher};
pub use library::bind_jar;
pub use vm::start_jvm;
