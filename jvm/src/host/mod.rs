//! Plugins, each in a loader of its own, replaced while the program runs.
//!
//! A location or source is copied into a `VerifiedPlugin`. `wiring` plans which plugins need a new
//! `Generation` and in what order, `linking` checks those, and `Registry` starts them and switches.
//! The Rust and Java `PluginHost` are both faces of a `Registry`.
//!
//! # Locks
//!
//! No change waits for another. Each is prepared and started with no lock, and takes effect only if
//! what it was built on still serves. Otherwise it is stopped and prepared again.
//!
//! A thread takes locks in this order:
//!
//! 1. The monitor of one Java `Providers`, while it makes a generation's providers. It is the
//!    plugin's own, and the only lock under which a plugin's code runs.
//! 2. `Linker`'s cells, while they are first filled: `jdk_packages`, then `loaders`.
//! 3. One of `Registry`'s `state`, `requested` and `changing`, the tables in `context`, `tracking`
//!    and `native_libraries`, or the Java API's tables of hosts and leases.
//!    Only `tracking`'s is
//!    taken under another, which is `state`. None is held while Java code or a listener
//!    runs. Dropping a `Generation` may run its `stop`, so none is dropped under them.

mod builder;
mod change;
mod context;
mod context_natives;
mod descriptor;
mod error;
mod event;
mod factory;
mod fields;
mod generation;
mod info;
mod jmx;
mod linking;
mod modules;
mod native_libraries;
mod natives;
mod offers;
mod osgi;
mod pf4j;
mod plugin;
mod plugin_host;
mod precheck;
mod registry;
mod services;
mod snapshot;
mod tracking;
mod update_rules;
mod verification;
mod version;
mod watch;
mod wiring;

pub use builder::PluginHostBuilder;
pub use error::PluginError;
pub use event::{Cause, Event, Subject};
pub use factory::ExtensionFactory;
pub use info::{PluginInfo, State};
pub use plugin::Plugin;
pub use plugin_host::PluginHost;

pub(crate) use builder::next_id;
pub(crate) use error::closed;
pub(crate) use generation::Generation;
pub(crate) use natives::FOR_LOADERS;
