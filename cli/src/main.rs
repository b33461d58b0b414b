//! The `classvault` executable.

fn main() {}
