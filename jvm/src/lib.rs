//! Runs classes from classvault sources in a real JVM, through JNI.
//!
//! [`Launcher`] does what the `java` command does, for an application whose classes all pass
//! the framework's gate. [`PluginHost`] runs plugins and replaces them without a restart.

#[macro_use]
mod bridge;
mod host;
mod java_api;
mod launcher;
mod os;
mod vm;

pub use host::{
    Cause, Event, ExtensionFactory, Plugin, PluginError, PluginHost, PluginHostBuilder, PluginInfo,
    State, Subject,
};
pub use java_api::bind_jar;
pub use launcher::{Launcher, Restart, file_hooks, split_options};
pub use vm::start_jvm;
