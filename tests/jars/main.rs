//! JARs, directories, their signatures and the trust rules, with the JDK as the oracle.

#[cfg(feature = "test-python")]
#[path = "../conformance/cases.rs"]
mod cases;
#[cfg(feature = "test-python")]
mod conformance;
#[cfg(feature = "test-python")]
mod java;
mod jdk;
#[cfg(feature = "test-python")]
mod kit;
mod limited_signers;
mod permissions;
#[cfg(feature = "test-python")]
mod policy;
#[cfg(any(feature = "test-python", feature = "test-maven"))]
mod programs;
mod providers;
#[cfg(feature = "test-maven")]
mod published;
mod site;
#[cfg(feature = "test-python")]
mod trust;
#[cfg(feature = "test-python")]
mod unvouched;
mod vouching;
