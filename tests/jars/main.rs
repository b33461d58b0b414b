//! JARs, directories, their signatures and the trust rules, with the JDK as the oracle.
#![cfg(feature = "test-python")]

#[path = "../conformance/cases.rs"]
mod cases;
mod conformance;
mod java;
mod jdk;
mod policy;
mod providers;
#[cfg(feature = "test-maven")]
mod published;
mod site;
mod trust;
mod unvouched;
