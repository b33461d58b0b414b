//! The plugin host and `classvault.jar`, in real JVMs.

#[cfg(feature = "test-maven")]
mod build_tools;
mod context;
mod delegation;
mod development;
mod examples;
mod exhaustion;
mod fixture;
#[cfg(feature = "test-gradle")]
mod gradle;
mod host;
mod isolation;
mod keys;
mod leaks;
mod library;
#[cfg(feature = "test-maven")]
mod maven;
mod modules;
#[cfg(target_os = "linux")]
mod native_libraries;
#[cfg(feature = "test-maven")]
mod pf4j;
mod providers;
mod refusals;
mod reporting;
mod rust_host;
mod soak;
#[cfg(feature = "test-maven")]
mod spring_boot;
mod swapping;
mod time_limits;
#[cfg(target_os = "linux")]
mod training;
mod versions;
mod watching;
mod wiring;
