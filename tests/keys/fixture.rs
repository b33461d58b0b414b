//! A publisher's folder, with the application in `java/`.

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use classvault::Url;
use classvault_providers::vault::SignedHeader;
use classvault_test_support::{Run, Running, Sandbox, project};

static JAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let sandbox = Sandbox::default();
    for source in [
        "tests/keys/java/shop/Main.java",
        "jvm/java/dev/classvault/License.java",
    ] {
        let name = source.rsplit('/').next().unwrap();
        sandbox.write(format!("src/{name}"), fs::read(project(source)).unwrap());
    }
    sandbox.compile(&sandbox.path("src"), 8, &[], "classes");
    sandbox
        .tool("jar", "cfe shop.jar shop.Main -C classes .")
        .succeeds();
    sandbox.read("shop.jar")
});

/// A sandbox with `shop.jar`, and what `keygen` writes in each of these folders.
pub fn publisher(keys: &[&str]) -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("shop.jar", &*JAR);
    for folder in keys {
        sandbox
            .classvault(&format!("keygen {folder} --name {folder}"))
            .succeeds();
    }
    sandbox
}

/// A command that signs with the key in `folder`.
pub fn signed_by(sandbox: &Sandbox, folder: &str, arguments: &str) -> Command {
    sandbox.classvault(&format!(
        "{arguments} --sign-key {folder}/signer.key --sign-cert {folder}/signer.crt"
    ))
}

/// Serves `site`, and gives the URL of `shop.vault` there.
pub fn serve(sandbox: &Sandbox) -> (Running, String) {
    fs::create_dir_all(sandbox.path("site")).unwrap();
    let mut server = sandbox
        .classvault("serve site --listen 127.0.0.1:0")
        .start();
    let url = format!("{}shop.vault", server.line().rsplit(' ').next().unwrap());
    (server, url)
}

pub fn signed_header(sandbox: &Sandbox, vault: &str) -> SignedHeader {
    SignedHeader::parse(
        sandbox.read(vault).into(),
        &Url::parse("memory:/a").unwrap(),
    )
    .unwrap()
}

/// The digests of a vault's chunks.
pub fn chunks(sandbox: &Sandbox, vault: &str) -> Vec<[u8; 32]> {
    let signed_header = signed_header(sandbox, vault);
    let chunks = &signed_header.header().blocks[1..];
    chunks.iter().map(|block| *block.digest()).collect()
}
