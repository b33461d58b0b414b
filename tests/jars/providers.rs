//! The contract suite, over each provider and transport.

use std::sync::Arc;

use classvault::{ClassSource, Url, contract};
use classvault_providers::directory::Directory;
use classvault_providers::jar::Jar;
use classvault_providers::transport::{LocalFile, MemoryFile};
use classvault_test_support::{Run, Sandbox, zip};

/// The contract's files in the folder `files`, and compressed by the JDK in `files.jar`.
fn sandbox_with_files() -> Sandbox {
    let sandbox = Sandbox::default();
    for (path, bytes) in contract::files() {
        sandbox.write(format!("files/{path}"), bytes);
    }
    sandbox.tool("jar", "cf files.jar -C files .").succeeds();
    sandbox
}

#[tokio::test]
async fn a_directory_and_its_jar_keep_the_contract() {
    let sandbox = sandbox_with_files();
    sandbox.write("top.txt", "outside");
    let directory = Directory::open(&sandbox.path("files")).unwrap();
    contract::check(&directory).await.unwrap();
    let file = LocalFile::open(&sandbox.path("files.jar")).unwrap();
    let jar = Jar::open(Arc::new(file)).await.unwrap();
    contract::check(&jar).await.unwrap();
}

#[tokio::test]
async fn a_stored_jar_inside_a_jar_in_memory_keeps_the_contract() {
    let location = Url::parse("https://me:secret@example.com/a.jar?token=secret#x").unwrap();
    let bytes = zip([("lib/b.jar", zip(contract::files()))]);
    let outer = Jar::open(Arc::new(MemoryFile::new(location, bytes)));
    let outer = outer.await.unwrap();
    assert_eq!(outer.location().as_str(), "https://example.com/a.jar");
    let inner = outer.nested("lib/b.jar").await.unwrap().unwrap();
    let inner = Jar::open(inner).await.unwrap();
    contract::check(&inner).await.unwrap();
}
