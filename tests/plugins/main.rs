//! The plugin host, in Java and in Rust.
