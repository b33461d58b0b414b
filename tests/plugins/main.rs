//! The plugin host and `classvault.jar`, in real JVMs.

mod delegation;
mod examples;
mod exhaustion;
mod fixture;
#[cfg(feature = "test-gradle")]
mod gradle;
mod host;
mod isolation;
mod library;
#[cfg(feature = "test-maven")]
mod maven;
mod providers;
mod refusals;
mod rust_host;
mod soak;
#[cfg(feature = "test-maven")]
mod spring_boot;
mod swapping;
mod watching;
mod wiring;
