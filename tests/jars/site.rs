//! A web server for a folder, and the fixtures that the trust tests share.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use classvault::Url;
use classvault_test_support::{Jdk, Sandbox};
use sha2::{Digest, Sha256};
use wiremock::matchers::method;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::cases::cases;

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

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Writes a folder's `SHA256SUMS`, and gives the fragment that pins it.
pub fn write_checksums(folder: &Path) -> String {
    let mut list = String::new();
    for file in walkdir::WalkDir::new(folder)
        .into_iter()
        .map(Result::unwrap)
    {
        if file.file_type().is_file() {
            let name = file.path().strip_prefix(folder).unwrap().display();
            list += &format!("{}  ./{name}\n", sha256(fs::read(file.path()).unwrap()));
        }
    }
    fs::write(folder.join("SHA256SUMS"), &list).unwrap();
    format!("#sha256={}", sha256(list))
}

/// A file among the standard JDK's conformance cases, such as `sign-rsa/good.jar`.
pub fn case(path: &str) -> PathBuf {
    cases(&Jdk::standard()).join(path)
}

/// The certificate of one of the kit's keys.
pub fn certificate(alias: &str) -> PathBuf {
    case(&format!("certs/{alias}.pem"))
}

/// `classvault verify` on a case's JAR.
pub fn verify(sandbox: &Sandbox, jar: &str, trust: &Path) -> Command {
    let mut command = sandbox.classvault("verify --trust");
    command.arg(trust).arg(case(jar));
    command
}
