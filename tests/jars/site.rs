//! A web server for a folder.

use std::fs;
use std::path::Path;

use classvault::Url;
use wiremock::matchers::method;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

/// Serves whole files from a folder, on loopback.
pub struct Site(MockServer);

impl Site {
    pub async fn of(folder: &Path) -> Self {
        let base = Url::from_directory_path(folder).unwrap();
        let answer = move |request: &Request| {
            let file = base.join(&format!(".{}", request.url.path())).unwrap();
            match fs::read(file.to_file_path().unwrap()) {
                Ok(bytes) => ResponseTemplate::new(200).set_body_bytes(bytes),
                Err(_) => ResponseTemplate::new(404),
            }
        };
        let server = MockServer::start().await;
        Mock::given(method("GET"))
            .respond_with(answer)
            .mount(&server)
            .await;
        Self(server)
    }

    pub fn url(&self, path: &str) -> Url {
        Url::parse(&format!("{}/{path}", self.0.uri())).unwrap()
    }
}
