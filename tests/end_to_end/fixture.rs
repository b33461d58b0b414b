//! The application in `app/`, as a JAR and as a vault, and vaults made through the library.

use std::process::Command;
use std::sync::{Arc, LazyLock};

use classvault::security::Trust;
use classvault::{Result, Root, Url};
use classvault_providers::keys::{ReaderKey, SigningIdentity};
use classvault_providers::memory::MemorySource;
use classvault_providers::transport::MemoryFile;
use classvault_providers::vault::{Readers, SignedHeader, Vault, VaultWriter};
use classvault_test_support::{Jdk, Run, Sandbox, project};
use pollster::block_on;

use crate::second_reader::{parse, raw_key, sha256};

static JAR: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let sandbox = Sandbox::default();
    sandbox.compile(&project("tests/end_to_end/app"), 8, &[], "classes");
    sandbox.write(
        "manifest",
        "Main-Class: app.Main\nImplementation-Title: App\nImplementation-Version: 1.2\n",
    );
    sandbox
        .tool("jar", "cfm app.jar manifest -C classes .")
        .succeeds();
    sandbox.read("app.jar")
});

/// A sandbox with `app-1.2.jar`.
pub fn with_jar() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.write("app-1.2.jar", &*JAR);
    sandbox
}

/// A sandbox with `app-1.2.jar` and `app.vault`.
pub fn with_vault() -> Sandbox {
    let sandbox = with_jar();
    sandbox.pack("app-1.2.jar -o app.vault").succeeds();
    sandbox
}

/// The same on each installed JDK.
pub fn on_each_jdk() -> impl Iterator<Item = Sandbox> {
    Jdk::all().into_iter().map(|jdk| {
        let mut sandbox = with_vault();
        sandbox.jdk = jdk;
        sandbox
    })
}

/// A file of `tests/format-2`.
pub fn stored_2(name: &str) -> Vec<u8> {
    std::fs::read(project("tests/format-2").join(name)).unwrap()
}

/// A file of `tests/format-1`.
pub fn stored(name: &str) -> Vec<u8> {
    std::fs::read(project("tests/format-1").join(name)).unwrap()
}

/// The same command under a shell's `ulimit` with these options.
#[cfg(unix)]
pub fn under_ulimit(sandbox: &Sandbox, options: &str, command: &Command) -> Command {
    let mut limited = sandbox.command("sh");
    limited.args(["-c", &format!("ulimit {options} && exec \"$@\""), "sh"]);
    limited.arg(command.get_program()).args(command.get_args());
    limited
}

/// A count or length, as a vault stores it.
pub fn word(number: usize) -> Vec<u8> {
    (number as u32).to_be_bytes().into()
}

/// A well-signed vault with no chunks and any listing at all, which claims to have `size` bytes.
pub fn with_listing(listing: &[u8], size: usize) -> Vec<u8> {
    let index = [word(size), zstd::bulk::compress(listing, 1).unwrap()].concat();
    let table = [vec![0; 12], word(index.len()), sha256(&index)].concat();
    let plain = stored("plain.vault");
    let parsed = parse(&plain);
    let blocks = parsed.blocks.concat().len();
    let old_table = parsed.certificate.end..plain.len() - blocks - 64;
    let vault = parsed.forged(old_table, &table, &raw_key(&stored("signer.key")));
    [&vault[..vault.len() - blocks], &index].concat()
}

/// The listing of one member with one empty entry.
pub fn listing_of(member: &str, path: &str) -> Vec<u8> {
    let text = |text: &str| [word(text.len()), text.into()].concat();
    let (start, columns) = (
        [text(""), word(1)],
        [word(1), word(path.len()), vec![0; 25]],
    );
    [
        start.concat(),
        text(member),
        text(""),
        text(path),
        columns.concat(),
    ]
    .concat()
}

pub type Files = Vec<(String, Vec<u8>)>;

pub static SIGNER: LazyLock<SigningIdentity> = LazyLock::new(|| {
    SigningIdentity::from_files(
        &project("keys-example/signer.key"),
        &project("keys-example/signer.crt"),
    )
    .unwrap()
});

pub static READER: LazyLock<ReaderKey> =
    LazyLock::new(|| ReaderKey::read(&project("keys-example/reader.key")).unwrap());

pub fn writer(members: &[Files]) -> VaultWriter<'static> {
    let root = |(position, files): (usize, &Files)| {
        let location = Url::parse(&format!("memory:/m{position}.jar")).unwrap();
        Root::new(Arc::new(MemorySource::new(location, files.clone())))
    };
    VaultWriter::new(
        "test",
        members.iter().enumerate().map(root).collect(),
        &*SIGNER,
        Readers::Keys(vec![READER.public()]),
    )
}

pub fn bytes_of(writer: &VaultWriter<'_>) -> Vec<u8> {
    let sandbox = Sandbox::default();
    writer.write(&sandbox.path("vault"), |_, _| ()).unwrap();
    sandbox.read("vault")
}

fn in_memory(vault: &[u8]) -> Arc<MemoryFile> {
    Arc::new(MemoryFile::new(
        Url::parse("memory:/test.vault").unwrap(),
        vault.to_vec(),
    ))
}

pub fn signed_header(vault: &[u8]) -> SignedHeader {
    block_on(SignedHeader::read(&*in_memory(vault))).unwrap()
}

pub fn open(vault: &[u8]) -> Result<Vault> {
    let mut trust = Trust::default();
    trust.pin(SIGNER.certificate().clone());
    block_on(Vault::from_file(
        in_memory(vault),
        &trust,
        &READER.clone().into(),
    ))
}

pub fn contents(vault: &Vault) -> Result<Vec<Files>> {
    let files = |root: &Root| {
        let read = |path: String| {
            Ok((
                path.clone(),
                block_on(root.source.read(&path))?.unwrap().bytes().to_vec(),
            ))
        };
        block_on(root.source.entries())?
            .into_iter()
            .map(|entry| read(entry.path))
            .collect()
    };
    vault.roots().iter().map(files).collect()
}
