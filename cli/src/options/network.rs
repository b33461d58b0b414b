//! How servers are reached.

/// The network's flags.
#[derive(clap::Args)]
pub struct Network {}
