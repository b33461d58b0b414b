//! `classvault.jar`, and plugins put together from the classes in `java/`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use classvault::{Root, Url};
use classvault_providers::jar::Jar;
use classvault_providers::keys::{ReaderPublicKey, SigningIdentity};
use classvault_providers::transport::MemoryFile;
use classvault_providers::vault::{Readers, VaultWriter};
use classvault_test_support::{Run, Running, Sandbox, project, zip};
use pollster::block_on;

/// The JAR, with the native library that was built for this test.
pub static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
    let jar = scratch().join("classvault.jar");
    let mut assemble = std::process::Command::new(project("scripts/assemble-jar"));
    let test = std::env::current_exe().unwrap();
    assemble.arg(test.parent().unwrap()).arg(&jar).succeeds();
    jar
});

/// The compiled classes, by path.
static CLASSES: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| {
    let sources = project("tests/plugins/java");
    let sandbox = Sandbox::default();
    let output = sandbox.compile(&sources, 8, std::slice::from_ref(&LIBRARY), "classes");
    let files = walkdir::WalkDir::new(&output).into_iter().flatten();
    let read = |file: walkdir::DirEntry| {
        let path = file.path().strip_prefix(&output).unwrap().to_str()?;
        Some((path.replace('\\', "/"), fs::read(file.path()).ok()?))
    };
    files.filter_map(read).collect()
});

/// A folder that lasts until the next run.
pub fn scratch() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("plugins");
    fs::create_dir_all(&folder).unwrap();
    folder
}

pub fn example_key(file: &str) -> PathBuf {
    project("keys-example").join(file)
}

/// The entries of a JAR.
#[derive(Clone, Default)]
pub struct Files(pub BTreeMap<String, Vec<u8>>);

impl Files {
    /// A plugin that greets with this text.
    pub fn greeter(text: &str) -> Self {
        let files = Self::default().classes("greeter/");
        files
            .file("greeter/text.txt", text)
            .provider("greeter.Hello")
    }

    /// A plugin that greets with the version of the library that it finds.
    pub fn app() -> Self {
        Self::default().classes("app/").provider("app.UsesLib")
    }

    /// Adds the library.
    pub fn lib(self, version: &str) -> Self {
        self.classes("lib/").file("lib/version.txt", version)
    }

    /// Adds the classes whose paths start with `prefix`.
    pub fn classes(mut self, prefix: &str) -> Self {
        let classes = CLASSES.iter().filter(|(path, _)| path.starts_with(prefix));
        self.0
            .extend(classes.map(|(path, it)| (path.clone(), it.clone())));
        self
    }

    /// Adds all that a folder holds, below `prefix`.
    pub fn folder(mut self, folder: &Path, prefix: &str) -> Self {
        let all = walkdir::WalkDir::new(folder).into_iter().flatten();
        for file in all.filter(|it| it.file_type().is_file()) {
            let path = file.path().strip_prefix(folder).unwrap().to_str().unwrap();
            let path = format!("{prefix}{}", path.replace('\\', "/"));
            self.0.insert(path, fs::read(file.path()).unwrap());
        }
        self
    }

    /// A plugin whose greeter and lifecycle is this class, with the rest of its package.
    pub fn of(class: &str) -> Self {
        let package = class.split('.').next().unwrap();
        Self::default()
            .classes(&format!("{package}/"))
            .provider(class)
    }

    pub fn file(mut self, path: &str, content: impl Into<Vec<u8>>) -> Self {
        self.0.insert(path.to_owned(), content.into());
        self
    }

    /// Names a class as its greeter and its lifecycle.
    pub fn provider(self, class: &str) -> Self {
        self.file("META-INF/services/api.Greeter", class)
            .file("META-INF/services/dev.classvault.Lifecycle", class)
    }

    pub fn manifest(self, lines: &str) -> Self {
        let text = format!("Manifest-Version: 1.0\n{lines}\n");
        self.file("META-INF/MANIFEST.MF", text)
    }

    pub fn jar(&self) -> Vec<u8> {
        zip(&self.0)
    }

    pub fn unpack(&self, sandbox: &Sandbox, folder: &str) -> PathBuf {
        for (path, content) in &self.0 {
            sandbox.write(Path::new(folder).join(path), content);
        }
        sandbox.path(folder)
    }

    /// A vault by the example signer, for the example reader.
    pub fn vault(&self, name: &str, serial: u64) -> Vec<u8> {
        self.vault_by(&example_key(""), name, serial)
    }

    /// A vault by the signer whose keys are in a folder.
    pub fn vault_by(&self, keys: &Path, name: &str, serial: u64) -> Vec<u8> {
        let signer =
            SigningIdentity::from_files(&keys.join("signer.key"), &keys.join("signer.crt"));
        let reader = ReaderPublicKey::read(&example_key("reader.pub")).unwrap();
        let file = MemoryFile::new(Url::parse("file:///plugin.jar").unwrap(), self.jar());
        let root = Root::new(Arc::new(block_on(Jar::open(Arc::new(file))).unwrap()));
        let (signer, readers) = (signer.unwrap(), Readers::Keys(vec![reader]));
        let mut writer = VaultWriter::new(name.to_owned(), vec![root], &signer, readers);
        writer.serial = serial;
        let sandbox = Sandbox::default();
        writer.write(&sandbox.path("vault"), |_, _| ()).unwrap();
        sandbox.read("vault")
    }
}

/// Serves the sandbox's folder `site`, and gives its URL.
pub fn serve(sandbox: &Sandbox) -> (Running, String) {
    fs::create_dir_all(sandbox.path("site")).unwrap();
    let mut server = sandbox
        .classvault("serve site --listen 127.0.0.1:0")
        .start();
    let line = server.line();
    let url = line.split(' ').find(|word| word.starts_with("http://"));
    (server, url.unwrap().trim_end_matches('/').to_owned())
}

/// Replaces a file at once, as a publisher should.
pub fn publish(sandbox: &Sandbox, path: &str, content: impl AsRef<[u8]>) {
    fs::rename(sandbox.write("upload", content), sandbox.path(path)).unwrap();
}

/// The same vault with its last bit changed.
pub fn tampered(mut vault: Vec<u8>) -> Vec<u8> {
    *vault.last_mut().unwrap() ^= 1;
    vault
}

/// The blocks of code in this language in the manual's page on plugins.
pub fn manual(language: &str) -> Vec<String> {
    classvault_test_support::manual::blocks("docs/concepts/plugins.md", language)
}
