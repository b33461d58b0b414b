//! Plugins, each in a loader of its own, replaced while the program runs.
//!
//! A location is copied and verified into a `Bundle`. `wiring` plans which plugins need a new
//! `Generation` and in what order, `linking` checks those, and `Registry` starts them and switches.
//! The Rust and Java `PluginHost` are both faces of a `Registry`.

mod builder;
mod bundle;
mod error;
mod event;
mod generation;
mod linking;
mod osgi;
mod plugin;
mod plugin_host;
mod registry;
mod retired;
mod screening;
mod services;
mod snapshot;
mod succession;
mod surroundings;
mod watch;
mod wiring;

pub use builder::PluginHostBuilder;
pub use error::PluginError;
pub use event::Event;
pub use plugin::Plugin;
pub use plugin_host::PluginHost;

pub(crate) use generation::Generation;
pub(crate) use registry::closed;
pub(crate) use retired::retained;
pub(crate) use services::providers;
