//! Applications to publish, and clients that fetch them through the Rust API.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

use classvault::{Bytes, Error, ErrorKind, Result, Root, Url};
use classvault_providers::keys::{ReaderKey, ReaderPublicKey, SigningIdentity};
use classvault_providers::maven::MavenScheme;
use classvault_providers::memory::MemorySource;
use classvault_providers::open::{Artifact, Opener};
use classvault_providers::remote::{Cache, FetchMode, Purpose, Remote, RemoteOptions};
use classvault_providers::transport::ReadAt;
use classvault_providers::vault::{Readers, SignedHeader, Vault, VaultWriter};
use classvault_test_support::{Sandbox, project};
use pollster::block_on;

use crate::server::Server;

/// Large enough for each part to be a chunk of its own.
pub const PART_BYTES: usize = 150_000;

/// The entries of a vault.
#[derive(Clone)]
pub struct App {
    pub entries: BTreeMap<String, Bytes>,
    pub profile: Vec<String>,
    pub serial: u64,
}

pub fn part(number: usize) -> String {
    format!("{number:03}.bin")
}

pub fn noise(seed: u64, length: usize) -> Bytes {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes.into()
}

pub fn example(file: &str) -> PathBuf {
    project("keys-example").join(file)
}

impl App {
    /// Parts that do not compress, in the order of their numbers.
    pub fn of(parts: usize) -> Self {
        let entries = (0..parts).map(|number| (part(number), noise(number as u64, PART_BYTES)));
        Self {
            entries: entries.collect(),
            profile: Vec::new(),
            serial: 1,
        }
    }

    /// The same with `java/Reads.java` as its main class, in the start-up chunk.
    pub fn runnable(parts: usize) -> Self {
        static CLASS: LazyLock<Vec<u8>> = LazyLock::new(|| {
            let sandbox = Sandbox::default();
            sandbox.compile(&project("tests/network/java"), 11, &[], "classes");
            sandbox.read("classes/Reads.class")
        });
        let mut app = Self::of(parts);
        app.entries
            .insert("Reads.class".into(), CLASS.clone().into());
        app.profile.push("Reads.class".into());
        app
    }

    pub fn starting_with(mut self, parts: impl IntoIterator<Item = usize>) -> Self {
        self.profile.extend(parts.into_iter().map(part));
        self
    }

    /// The next release. One part is another, and longer, so that all after it move.
    pub fn changing(&self, number: usize) -> Self {
        let mut next = self.clone();
        next.serial += 1;
        next.entries
            .insert(part(number), noise(1000 + next.serial, PART_BYTES + 999));
        next
    }

    pub fn pack(&self) -> Bytes {
        self.pack_with(&project("keys-example"), |_| ())
    }

    /// Signs with the keys in a folder.
    pub fn pack_with(
        &self,
        keys: &std::path::Path,
        adjust: impl FnOnce(&mut VaultWriter),
    ) -> Bytes {
        let identity =
            SigningIdentity::from_files(&keys.join("signer.key"), &keys.join("signer.crt"))
                .unwrap();
        let readers = Readers::Keys(vec![ReaderPublicKey::read(&example("reader.pub")).unwrap()]);
        let source =
            MemorySource::new(Url::parse("memory:/app.jar").unwrap(), self.entries.clone());
        let mut writer =
            VaultWriter::new("app", vec![Root::new(Arc::new(source))], &identity, readers);
        writer.serial = self.serial;
        writer.profile = self.profile.clone();
        writer.main_class = Some("Reads".into());
        adjust(&mut writer);
        let folder = tempfile::tempdir().unwrap();
        writer
            .write(&folder.path().join("vault"), |_, _| ())
            .unwrap();
        fs::read(folder.path().join("vault")).unwrap().into()
    }

    /// A new server that has it as `app.vault`.
    pub fn serve(&self) -> (Server, Url) {
        let server = Server::start();
        let url = server.put("app.vault", self.pack());
        (server, url)
    }

    #[track_caller]
    pub fn assert_part(&self, vault: &Vault, number: usize) {
        assert!(
            read(vault, &part(number)).unwrap() == self.entries[&part(number)],
            "part {number}"
        );
    }

    #[track_caller]
    pub fn assert_all(&self, vault: &Vault) {
        for (path, bytes) in &self.entries {
            assert!(read(vault, path).unwrap() == bytes, "{path}");
        }
    }

    /// What `Reads` prints for a part: `Arrays.hashCode` of it.
    pub fn printed(&self, number: usize) -> String {
        let step = |hash: i32, &byte: &u8| hash.wrapping_mul(31).wrapping_add((byte as i8).into());
        self.entries[&part(number)].iter().fold(1, step).to_string()
    }
}

pub fn read(vault: &Vault, path: &str) -> Result<Bytes> {
    let content = block_on(vault.roots()[0].source.read(path))?;
    Ok(content.expect("the vault has the entry").into_bytes())
}

pub fn signed_header(vault: &Bytes) -> SignedHeader {
    SignedHeader::parse(vault.clone(), &Url::parse("memory:/app.vault").unwrap()).unwrap()
}

/// One computer. Each opener is like a new process on it.
pub struct Client {
    pub sandbox: Sandbox,
    pub options: RemoteOptions,
    pub trusted: Vec<PathBuf>,
    pub repositories: Vec<Url>,
    notices: Arc<Mutex<Vec<String>>>,
}

impl Client {
    pub fn new(fetch: FetchMode) -> Self {
        let (sandbox, notices) = (Sandbox::default(), Arc::<Mutex<Vec<_>>>::default());
        let heard = notices.clone();
        let options = RemoteOptions {
            cache_dir: Some(sandbox.path("home/cache/classvault")),
            state_dir: Some(sandbox.path("home/state/classvault")),
            fetch,
            system_proxies: false,
            // Tests of this timeout shorten it. The others must not depend on the machine's load.
            fallback_timeout: Duration::from_secs(30),
            outage_timeout: Duration::ZERO,
            notify: Arc::new(move |notice| heard.lock().unwrap().push(notice.to_owned())),
            ..RemoteOptions::default()
        };
        Self {
            sandbox,
            options,
            trusted: vec![example("signer.crt")],
            repositories: Vec::new(),
            notices,
        }
    }

    pub fn remote(&self) -> Remote {
        Remote::new(self.options.clone())
    }

    pub fn opener(&self) -> Opener {
        let mut opener = Opener {
            remote: self.remote(),
            ..Opener::default()
        };
        opener
            .schemes
            .add("maven", MavenScheme::new(self.repositories.clone()));
        for file in &self.trusted {
            opener.trust.add_file(file).unwrap();
        }
        opener
            .keys
            .add_key(ReaderKey::read(&example("reader.key")).unwrap());
        opener
    }

    pub fn open(&self, url: &Url) -> Result<Vault> {
        open(&self.opener(), url)
    }

    /// Opens a vault, checks all of it against `app`, and gives the bytes that were downloaded.
    #[track_caller]
    pub fn gets(&self, url: &Url, app: &App) -> u64 {
        let opener = self.opener();
        let vault = open(&opener, url).unwrap();
        assert_eq!(vault.release().header().serial, app.serial);
        app.assert_all(&vault);
        opener.remote.bytes_fetched()
    }

    #[track_caller]
    pub fn refuses(&self, url: &Url, kind: ErrorKind, message: &str) -> Error {
        assert_error(self.open(url), kind, message)
    }

    pub fn cache(&self) -> Cache {
        Cache::new(&self.options)
    }

    pub fn cached_blocks(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.sandbox.path("home/cache/classvault/blocks"));
        entries
            .into_iter()
            .flatten()
            .map(|entry| entry.unwrap().path())
            .collect()
    }

    pub fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.notices.lock().unwrap())
    }

    #[track_caller]
    pub fn assert_notice(&self, message: &str) {
        let notices = self.take_notices();
        assert!(
            matches!(&notices[..], [only] if only.contains(message)),
            "{notices:?}"
        );
    }
}

/// The file at a URL, through the cache, with no trust rule.
pub fn file(opener: &Opener, url: &Url) -> Result<Arc<dyn ReadAt>> {
    let open = |artifact| std::future::ready(Ok(jar(artifact)));
    Ok(block_on(opener.fetch(url, Purpose::Start, open))?.0)
}

pub fn jar<V>(artifact: Artifact<V>) -> Arc<dyn ReadAt> {
    match artifact {
        Artifact::Jar(file) => file,
        _ => panic!("it is no JAR"),
    }
}

pub fn open(opener: &Opener, url: &Url) -> Result<Vault> {
    Ok(block_on(opener.open(url))?.vault.expect("it is a vault"))
}

#[track_caller]
pub fn assert_error<T>(result: Result<T>, kind: ErrorKind, message: &str) -> Error {
    let error = result.err().expect("it should fail");
    assert!(
        error.kind() == kind && error.to_string().contains(message),
        "{:?}: {error}",
        error.kind()
    );
    error
}

/// Waits for something that another thread or process does.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(
            began.elapsed() < Duration::from_secs(90),
            "never happened: {what}"
        );
        thread::sleep(Duration::from_millis(10));
    }
}
