//! Runs classes from classvault sources in a real JVM, through JNI.
//!
//! [`Launcher`] does what the `java` command does, for an [`Application`] whose classes all pass
//! the framework's gate.

mod bridge;
mod launcher;
mod vm;

pub use launcher::{Application, Launcher};
