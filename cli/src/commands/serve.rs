use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use classvault::text::Printable;
use classvault::{Error, ErrorKind, Result, Url};
use tokio::net::TcpListener;
use tower_http::services::ServeFile;

use crate::output::print;

/// Serve a folder's files over HTTP, with ranges
#[derive(clap::Args)]
pub struct Serve {
    /// The folder. Hidden files, and links that lead out of it, are not served
    dir: PathBuf,

    /// The address and port; port 0 picks a free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8080")]
    listen: String,
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let root = self.dir.read_dir().and_then(|_| self.dir.canonicalize());
        let root = root.map_err(|error| Error::io(&self.dir, error))?;
        let failed = |error: io::Error| {
            let kind = match error.kind() {
                io::ErrorKind::InvalidInput => ErrorKind::Usage,
                _ => ErrorKind::Io,
            };
            let remedy = "give --listen a free address and port, such as 127.0.0.1:8081";
            Error::new(
                kind,
                &self.listen,
                format_args!("cannot listen: {error}"),
                remedy,
            )
        };
        tokio::runtime::Runtime::new()
            .map_err(failed)?
            .block_on(async {
                let listener = TcpListener::bind(&self.listen).await.map_err(failed)?;
                self.announce(listener.local_addr().map_err(failed)?)?;
                // Otherwise the end of a short range waits for the client's delayed acknowledgement.
                let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
                let files = Router::new().fallback(reply).with_state(Arc::from(root));
                axum::serve(listener, files).await.map_err(failed)
            })
    }

    fn announce(&self, address: SocketAddr) -> Result<()> {
        let folder = self.dir.to_string_lossy();
        print(format_args!(
            "serving {} at http://{address}/",
            Printable(&folder)
        ))
    }
}

async fn reply(State(root): State<Arc<Path>>, request: Request) -> Response {
    let Some(file) = resolve(&root, request.uri().path()) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    match ServeFile::new(file).try_call(request).await {
        Ok(response) => response.into_response(),
        Err(_) => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
    }
}

/// The regular file that a request names, if both the name and where it leads are public.
fn resolve(root: &Path, requested: &str) -> Option<PathBuf> {
    let is_public = |path: &PathBuf| {
        let is_hidden = |name: &std::ffi::OsStr| name.as_encoded_bytes().starts_with(b".");
        path.strip_prefix(root)
            .is_ok_and(|below| !below.iter().any(is_hidden))
    };
    let url = Url::from_directory_path(root)
        .ok()?
        .join(&format!(".{requested}"))
        .ok()?;
    let named = url.to_file_path().ok().filter(is_public)?;
    named
        .canonicalize()
        .ok()
        .filter(|real| is_public(real) && real.is_file())
}
