//! Spring Boot applications, built by Boot's own Maven plugin. Tests that use them belong to the
//! `test-maven` feature.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::PathBuf;
use std::process::Command;

use crate::{Run, Running, cached, project};

/// A Boot 3 JAR with Tomcat, Spring Data JPA, Flyway, Thymeleaf, a WebJar, springdoc and Logback.
/// It answers `/products` from its database.
pub fn shop() -> PathBuf {
    build("shop", "3.5.6", "jar")
}

/// A small web application on this release of Boot, as a `jar` or a `war`.
pub fn small(version: &str, packaging: &str) -> PathBuf {
    build("small", version, packaging)
}

fn build(name: &str, version: &str, packaging: &str) -> PathBuf {
    let sources = project("tests/applications/boot");
    let own = walkdir::WalkDir::new(sources.join(name)).sort_by_file_name();
    let own = own.into_iter().map(|file| file.unwrap().into_path());
    let files: Vec<_> = own
        .chain([sources.join("pom.xml")])
        .filter(|path| path.is_file())
        .map(|path| {
            let relative = path.strip_prefix(&sources).unwrap().to_owned();
            (relative, fs::read(path).unwrap())
        })
        .collect();
    let mut hasher = DefaultHasher::new();
    files.hash(&mut hasher);
    let key = format!("boot-{name}-{version}-{packaging}-{:x}", hasher.finish());
    let folder = cached(&key, |folder| {
        for (relative, content) in &files {
            let path = folder.join(relative);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        let release = if version.starts_with("2.") { 8 } else { 17 };
        Command::new("mvn")
            .current_dir(folder)
            .env("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
            .args(["--batch-mode", "--quiet"])
            .args(["-P", name, "-Dmaven.test.skip=true", "package"])
            .arg(format!("-Dboot.version={version}"))
            .arg(format!("-Dpackaging={packaging}"))
            .arg(format!("-Dmaven.compiler.release={release}"))
            .succeeds();
    });
    folder.join(format!("target/{name}.{packaging}"))
}

/// One of these applications, ready on a loopback port. Dropping it kills it.
pub struct Server {
    /// The process.
    pub process: Running,
    /// The lines that it printed before it was ready.
    pub log: Vec<String>,
    port: u16,
}

/// An HTTP response.
#[derive(Debug, PartialEq, Eq)]
pub struct Reply {
    /// The status code.
    pub status: u16,
    /// The `Content-Length` header.
    pub length: Option<usize>,
    /// The `Content-Type` header.
    pub kind: Option<String>,
    /// The body.
    pub body: String,
}

impl Server {
    /// Starts it, and waits until it has printed its port.
    pub fn start(command: &mut Command) -> Self {
        let (mut process, mut log) = (command.start(), Vec::new());
        loop {
            let line = process.line();
            if let Some(port) = line.strip_prefix("port ") {
                let port = port.parse().unwrap();
                return Self { process, log, port };
            }
            log.push(line);
        }
    }

    /// Requests a path, in HTTP/1.0 so that the body comes as it is.
    pub fn get(&self, path: &str) -> Reply {
        let mut connection = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        let request = format!("GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n");
        connection.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        connection.read_to_string(&mut response).unwrap();
        let (head, body) = response.split_once("\r\n\r\n").unwrap();
        let header = |name| head.lines().find_map(|line| line.strip_prefix(name));
        Reply {
            status: head.split(' ').nth(1).unwrap().parse().unwrap(),
            length: header("Content-Length: ").map(|length| length.parse().unwrap()),
            kind: header("Content-Type: ").map(String::from),
            body: body.to_owned(),
        }
    }
}
