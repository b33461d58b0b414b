//! Pins and signatures for the files that a test makes itself.

use std::fs;
use std::path::Path;

use classvault_test_support::{Run, Sandbox};
use sha2::{Digest, Sha256};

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

/// Signs a JAR in place with a new key.
pub fn sign(sandbox: &Sandbox, jar: &str) {
    let store = "-keystore keys.p12 -storepass changeit";
    let generate = format!("-genkeypair {store} -alias a -keyalg EC -dname CN=Test");
    sandbox.tool("keytool", &generate).succeeds();
    sandbox
        .tool("jarsigner", &format!("{store} {jar} a"))
        .succeeds();
}
