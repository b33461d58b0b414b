//! The contract suite, over each provider and transport.

use std::sync::Arc;

use classvault::{ClassPath, ClassSource, ErrorKind, Root, Url, contract};
use classvault_providers::directory::Directory;
use classvault_providers::jar::Jar;
use classvault_providers::memory::MemorySource;
use classvault_providers::open::Opener;
use classvault_providers::transport::{LocalFile, MemoryFile};
use classvault_test_support::{Run, Sandbox, zip};
use futures_util::TryStreamExt;

use crate::site::Site;
use crate::vouching::{sha256, sign, write_checksums};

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
async fn a_stored_jar_in_memory_keeps_the_contract() {
    let location = Url::parse("https://me:secret@example.com/a.jar?token=secret#x").unwrap();
    let file = MemoryFile::new(location, zip(contract::files()));
    let jar = Jar::open(Arc::new(file)).await.unwrap();
    assert_eq!(jar.location().as_str(), "https://example.com/a.jar");
    contract::check(&jar).await.unwrap();
}

#[tokio::test]
async fn remote_and_pinned_sources_keep_the_contract() {
    let sandbox = sandbox_with_files();
    sandbox.write("top.txt", "outside");
    let list = write_checksums(&sandbox.path("files"));
    let site = Site::of(&sandbox.path("")).await;
    let opener = Opener {
        allow_unsigned: true,
        ..Opener::default()
    };
    let local = Url::from_directory_path(sandbox.path("")).unwrap();
    let jar = format!("files.jar#sha256={}", sha256(sandbox.read("files.jar")));
    for location in [
        site.url("files/"),
        site.url(&format!("files/{list}")),
        local.join(&format!("files/{list}")).unwrap(),
        local.join(&jar).unwrap(),
    ] {
        let opened = opener.open(&location).await.unwrap();
        contract::check(&*opened.roots[0].source).await.unwrap();
    }
    let url = site.url("files.jar");
    let classvault_providers::open::Artifact::Jar(file) =
        opener.fetch_uncached(&url).await.unwrap()
    else {
        panic!("it is no JAR")
    };
    contract::check(&Jar::open(file).await.unwrap())
        .await
        .unwrap();
}

#[tokio::test]
async fn a_signed_jar_keeps_the_contract() {
    let sandbox = sandbox_with_files();
    sign(&sandbox, "files.jar");
    let opened = Opener::default()
        .open_class_path(sandbox.path("files.jar").as_os_str())
        .await;
    let source = &opened.unwrap().roots[0].source;
    contract::check(&**source).await.unwrap();
    let content = source.read("top.txt").await.unwrap().unwrap();
    assert_eq!(content.signers()[0].certificate().subject(), "CN=Test");
}

#[tokio::test]
async fn a_large_entry_yields_nothing_that_differs_from_its_digest() {
    let sandbox = Sandbox::default();
    let mut bytes = vec![7; 10 << 20];
    sandbox.write("files/large.bin", &bytes);
    let pin = write_checksums(&sandbox.path("files"));
    let folder = Url::from_directory_path(sandbox.path("files")).unwrap();
    let opened = Opener::default().open(&folder.join(&pin).unwrap()).await;
    let source = &opened.unwrap().roots[0].source;
    let open = async || source.stream("large.bin").await.map(Option::unwrap);
    let pieces: Vec<_> = open().await.unwrap().try_collect().await.unwrap();
    assert!(pieces.concat() == bytes);

    let mut begun = open().await.unwrap();
    bytes[0] = 8;
    sandbox.write("files/large.bin", &bytes);
    assert_eq!(
        begun.try_next().await.unwrap_err().kind(),
        ErrorKind::BadSignature
    );
    assert_eq!(open().await.err().unwrap().kind(), ErrorKind::BadSignature);
}

#[tokio::test]
async fn a_pinned_jar_that_changes_after_opening_is_refused() {
    let sandbox = Sandbox::default();
    let bytes = zip([("a.txt", "first")]);
    let file = Url::from_file_path(sandbox.write("a.jar", &bytes)).unwrap();
    let pinned = file.join(&format!("#sha256={}", sha256(bytes))).unwrap();
    let opened = Opener::default().open(&pinned).await.unwrap();
    sandbox.write("a.jar", zip([("a.txt", "other")]));
    let error = opened.roots[0].source.read("a.txt").await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BadSignature);
}

#[tokio::test]
async fn a_pinned_jar_can_pin_what_it_names() {
    let sandbox = Sandbox::default();
    let site = Site::of(&sandbox.path("")).await;
    let library = zip([("a.txt", "a")]);
    let manifest = format!("Class-Path: b.jar#sha256={}\n", sha256(&library));
    let jar = zip([("META-INF/MANIFEST.MF", manifest)]);
    let verify = format!("verify {}#sha256={}", site.url("a.jar"), sha256(&jar));
    sandbox.write("a.jar", jar);
    sandbox
        .classvault(&verify)
        .fails(3, "b.jar: is pinned in a Class-Path, but missing");
    sandbox.write("b.jar", library);
    assert!(
        sandbox
            .classvault(&verify)
            .succeeds()
            .contains("b.jar: 1 file, pinned")
    );
    sandbox.write("b.jar", zip([("a.txt", "b")]));
    sandbox.classvault(&verify).fails(3, "but the pin is");
}

/// Opens a JAR in memory and reads all of it, whole and in pieces.
async fn read_all(bytes: Vec<u8>) -> classvault::Result<()> {
    let location = Url::parse("memory:/a.jar").unwrap();
    let source = Jar::open(Arc::new(MemoryFile::new(location, bytes)))
        .await?
        .checked()
        .await?;
    source.manifest().await?;
    for entry in source.entries().await? {
        source.read(&entry.path).await?;
        let pieces = source.stream(&entry.path).await?.unwrap();
        pieces.try_collect::<Vec<_>>().await?;
    }
    Ok(())
}

#[cfg(feature = "test-python")]
#[tokio::test]
async fn a_cut_jar_is_damaged_and_no_changed_byte_causes_a_panic() {
    let intact = std::fs::read(crate::kit::case("jar-zip64/p.jar")).unwrap();
    read_all(intact.clone()).await.unwrap();
    for at in 0..intact.len() {
        let cut = read_all(intact[..at].to_vec()).await;
        assert_eq!(cut.unwrap_err().kind(), ErrorKind::Damaged, "{at}");
        let mut changed = intact.clone();
        changed[at] ^= 0xff;
        if let Err(error) = read_all(changed).await {
            assert!(
                matches!(error.kind(), ErrorKind::Damaged | ErrorKind::OverLimit),
                "{error}"
            );
        }
    }
}

#[tokio::test]
async fn entries_that_share_their_data_are_refused() {
    let mut bytes = zip([("a", vec![0; 1000])]);
    let find = |magic: &[u8]| bytes.windows(4).rposition(|it| it == magic).unwrap();
    let (directory, end) = (find(b"PK\x01\x02"), find(b"PK\x05\x06"));
    bytes.splice(end..end, bytes[directory..end].to_vec());
    let error = read_all(bytes).await.unwrap_err();
    assert_eq!(error.reason(), "its entries overlap or are cut short");
}

#[tokio::test]
async fn input_past_a_limit_is_refused() {
    let deep = zip([("a/".repeat(300) + "b", "")]);
    let blocks = (0..40).map(|number| (format!("META-INF/{number}.RSA"), ""));
    for jar in [deep, zip(blocks)] {
        assert_eq!(
            read_all(jar).await.unwrap_err().kind(),
            ErrorKind::OverLimit
        );
    }
}

#[tokio::test]
async fn a_source_that_knows_only_files_has_directories_on_a_class_path_and_a_jar_does_not() {
    let location = Url::parse("memory:/a").unwrap();
    let found = async |source: Arc<dyn ClassSource>| {
        let class_path = ClassPath::new(vec![Root::new(source)], 17);
        let mut found = Vec::new();
        for path in ["", "p", "p/q/", "q"] {
            let entries = class_path.find(path, 1).await.unwrap();
            found.extend(entries.into_iter().map(|it| it.item.path));
        }
        found
    };
    let files = MemorySource::new(location.clone(), contract::files());
    assert_eq!(found(Arc::new(files)).await, ["", "p/", "p/q/"]);
    let file = MemoryFile::new(location, zip(contract::files()));
    let jar = Jar::open(Arc::new(file)).await.unwrap();
    assert_eq!(found(Arc::new(jar)).await, [""; 0]);
}
