//! Delivery over HTTP: streaming, deltas, the cache, rollback, and networks that misbehave.

mod cache;
mod config;
mod delivery;
mod faults;
mod fixture;
mod http;
mod jars;
#[cfg(feature = "test-maven")]
mod large_application;
mod maven_scheme;
mod model;
#[cfg(feature = "test-servers")]
mod nginx;
#[cfg(feature = "test-servers")]
mod object_store;
mod offline;
mod proxy;
mod rollback;
mod running;
mod serve;
mod server;
mod table_chunks;
mod transports;
mod updates;
