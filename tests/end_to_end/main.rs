//! The executable, from keys to a running application.

mod bad_input;
mod commands;
#[cfg(feature = "test-servers")]
mod durability;
mod first_steps;
mod fixture;
mod format;
mod format_2;
#[cfg(unix)]
mod hostile_names;
mod http;
mod identities;
mod key_traits;
#[cfg(target_os = "linux")]
mod limits;
mod links;
#[cfg(unix)]
mod manual;
mod publishing;
#[cfg(feature = "test-maven")]
mod real_applications;
mod rejections;
mod running;
mod saved_files;
mod second_reader;
mod secrets;
mod security_docs;
#[cfg(all(target_os = "linux", feature = "test-maven", feature = "test-servers"))]
mod server_guide;
mod table_chunks;
#[cfg(unix)]
mod troubleshooting;
mod vault_properties;
