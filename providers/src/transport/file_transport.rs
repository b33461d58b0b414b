use std::io;
use std::sync::Arc;

use classvault::{Error, Result, async_trait};

use super::{LocalFile, Part, Reply, Request, Transport};
use crate::directory::{is_absence, pieces_of};
use crate::location::{local_path, open_file};

/// `file:` URLs that a [`Scheme`](crate::open::Scheme) leads to. A location that is
/// itself a local file needs no transport: it is read in place.
pub struct FileTransport;

#[async_trait]
impl Transport for FileTransport {
    async fn get(&self, request: &Request) -> Result<Reply> {
        let path = local_path(&request.url).unwrap_or_default();
        match path.metadata() {
            Err(error) if is_absence(&error) => return Ok(Reply::Absent(Error::io(&path, error))),
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                return Ok(Reply::Denied(Error::io(&path, error)));
            }
            _ => {}
        }
        let file = open_file(&path)?;
        let metadata = file.metadata().map_err(|error| Error::io(&path, error))?;
        let size = metadata.len();
        let range = request.start.min(size)..request.end.unwrap_or(size).min(size);
        let file = Arc::new(LocalFile::new(file, &path, request.url.clone())?);
        let tag = metadata.modified().ok().map(|time| format!("{time:?}"));
        let mut part = Part::new(range.clone(), size, tag, pieces_of(file, range));
        // File times move in ticks, and reading a header again costs little.
        part.lasting_validator = Default::default();
        Ok(Reply::Content(part))
    }
}
