//! Moving bytes. A [`Transport`] downloads them, and a container reads its file through [`ReadAt`].

pub mod contract;
mod file;
mod file_transport;
pub mod http;
mod memory;
mod read_at;
mod request;
mod s3;

pub use file::LocalFile;
pub use file_transport::FileTransport;
pub use memory::MemoryFile;
pub use read_at::{ReadAt, check_range};
pub use request::{Part, Reply, Request, Transport, Validator};
pub use s3::S3Transport;
