//! The plugin host and `classvault.jar`, in real JVMs.

#[cfg(feature = "test-maven")]
mod build_tools;
mod delegation;
mod examples;
mod fixture;
mod host;
mod library;
mod refusals;
mod rust_host;
mod soak;
#[cfg(feature = "test-maven")]
mod spring_boot;
mod swapping;
mod watching;
mod wiring;
