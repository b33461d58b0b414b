//! A third party's `ClassSource`: a store that files entries by their SHA-256, as build caches do.
//!
//!     cargo run --bin custom-source -- CLASS FILE.class

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use classvault::name::class_file_path;
use classvault::{ClassLoader, ClassSource, Content, Error, ErrorKind, Result, Url, async_trait};
use classvault_providers::jdk::JavaHome;
use classvault_providers::location::file_url;
use sha2::{Digest, Sha256};

struct Store {
    folder: PathBuf,
    location: Url,
    /// Each entry's digest, which is also the name of its file.
    index: HashMap<String, String>,
}

impl Store {
    fn new(folder: &Path) -> Result<Self> {
        Ok(Self {
            folder: folder.to_owned(),
            location: file_url(folder)?,
            index: HashMap::new(),
        })
    }

    fn put(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        let digest = hex::encode(Sha256::digest(bytes));
        let file = self.folder.join(&digest);
        fs::write(&file, bytes).map_err(|error| Error::io(file, error))?;
        self.index.insert(path.to_owned(), digest);
        Ok(())
    }
}

#[async_trait]
impl ClassSource for Store {
    fn location(&self) -> &Url {
        &self.location
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        // Only the index can say that an entry is absent. A missing or changed file is an error,
        // or else the next source would get to supply the class.
        let Some(digest) = self.index.get(path) else {
            return Ok(None);
        };
        let file = self.folder.join(digest);
        let bytes = fs::read(&file).map_err(|error| Error::io(&file, error))?;
        if hex::encode(Sha256::digest(&bytes)) != *digest {
            let cause = "does not match its name";
            return Err(Error::new(
                ErrorKind::Damaged,
                file.display(),
                cause,
                "store it again",
            ));
        }
        Ok(Some(Content::unsigned(bytes)))
    }

    fn paths(&self) -> Option<Box<dyn Iterator<Item = &str> + '_>> {
        Some(Box::new(self.index.keys().map(String::as_str)))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, name, file] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: custom-source CLASS FILE.class".into());
    };
    let folder = tempfile::tempdir()?;
    let mut store = Store::new(folder.path())?;
    store.put(&class_file_path(name), &fs::read(file)?)?;
    let jdk = pollster::block_on(JavaHome::find(None)?.platform_loader())?;
    let loader = ClassLoader::builder("store")
        .parent(jdk)
        .source(store)
        .build();
    let class = pollster::block_on(loader.load_class(name, true))?;
    let superclass = class.superclass().map_or("nothing", |it| it.name());
    println!("{} extends {superclass}", class.name());
    Ok(())
}

#[test]
fn the_store_keeps_the_contract() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let mut store = Store::new(folder.path())?;
    for (path, bytes) in classvault::contract::files() {
        store.put(path, &bytes)?;
    }
    pollster::block_on(classvault::contract::check(&store))
}
