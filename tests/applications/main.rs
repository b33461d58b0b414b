//! Real applications give the same results from a vault as under `java`.

mod agents;
#[cfg(feature = "test-maven")]
mod boot;
#[cfg(feature = "test-servers")]
mod desktop;
#[cfg(target_os = "linux")]
mod files;
mod launcher;
mod launchers;
#[cfg(feature = "test-maven")]
mod libraries;
mod process;
mod resources;
mod runtimes;
mod secrecy;
mod support;
#[cfg(target_os = "linux")]
mod training;
