//! A launcher and a plugin host with a scheme, a transport and a key provider of their own.
//!
//!     cargo run --bin custom-providers -- run|host CONFIG SHELF KEY
//!
//! The folder SHELF stands in for a company's artifact store, and the file KEY for its key service.
//! A location such as `product:shop` leads to whichever file the shelf's `shop.current` names.

use std::error::Error as StdError;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{fs, io};

use classvault::text::{decode, redacted};
use classvault::{Error, ErrorKind, Result, Url, async_trait};
use classvault_jvm::{Launcher, PluginHost, start_jvm};
use classvault_providers::config::Config;
use classvault_providers::jdk::JavaHome;
use classvault_providers::keys::{KeyProvider, ReaderKey};
use classvault_providers::location::escape;
use classvault_providers::open::{Opener, Resolved, Scheme};
use classvault_providers::remote::Fetcher;
use classvault_providers::transport::{Part, Reply, Request, Transport};
use classvault_providers::vault::{IndexKey, KeyRequest};
use futures_util::{StreamExt, stream};
use jni::{jni_sig, jni_str};
use sha2::{Digest, Sha256};

struct Shelf(PathBuf);

#[async_trait]
impl Transport for Shelf {
    async fn get(&self, request: &Request) -> Result<Reply> {
        // The last segment alone, so that no URL leads off the shelf.
        let name = request.url.path().rsplit('/').next().unwrap_or_default();
        let path = self.0.join(name);
        let file = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound && self.0.exists() => {
                return Ok(Reply::Absent(Error::io(&path, error)));
            }
            file => file.map_err(|error| Error::io(&path, error))?,
        };
        let (size, tag) = (file.len() as u64, hex::encode(Sha256::digest(&file)));
        let range = request.start.min(size)..request.end.unwrap_or(size).min(size);
        let bytes = file[range.start as usize..range.end as usize].to_vec();
        let bytes = stream::iter([Ok(bytes.into())]).boxed();
        Ok(Reply::Content(Part::new(range, size, Some(tag), bytes)))
    }
}

struct Products;

#[async_trait]
impl Scheme for Products {
    async fn resolve(&self, name: &Url, fetcher: &Fetcher) -> Result<Resolved> {
        let pointer = on_shelf(&format!("{}.current", name.path()))?;
        Ok(Resolved::Locations(
            match fetcher.get(&pointer, 256).await? {
                Some(file) => vec![on_shelf(decode(&file, redacted(&pointer))?.trim())?],
                None => Vec::new(),
            },
        ))
    }
}

fn on_shelf(name: &str) -> Result<Url> {
    let url = Url::parse(&format!("shelf://store/{}", escape(name)));
    url.map_err(|error| Error::new(ErrorKind::Usage, name, error, "rename it"))
}

struct KeyService(PathBuf);

#[async_trait]
impl KeyProvider for KeyService {
    async fn open_slot(&self, request: &KeyRequest<'_>) -> Result<Option<IndexKey>> {
        ReaderKey::read(&self.0)?.open_slot(request).await
    }
}

fn opener(config: &Config, shelf: PathBuf, key: PathBuf) -> Result<Opener> {
    let mut opener = config.opener()?;
    opener.remote.add_transport("shelf", Shelf(shelf));
    opener.schemes.add("product", Products);
    opener.keys.add_provider(KeyService(key));
    Ok(opener)
}

/// Runs each plugin's `Runnable`.
fn host(config: &Config, opener: Opener) -> Result<(), Box<dyn StdError>> {
    let vm = start_jvm(
        &JavaHome::find(config.java_home.as_deref())?,
        &config.jvm_option,
    )?;
    let host = PluginHost::builder(opener).build(&vm)?;
    for plugin in host.load_all(&config.required_locations()?)? {
        plugin.call("java.lang.Runnable", |env, task| {
            env.call_method(task, jni_str!("run"), jni_sig!(() -> ()), &[])
                .map(drop)
        })?;
    }
    Ok(())
}

fn run() -> Result<u8, Box<dyn StdError>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [mode, config, shelf, key] = &arguments[..] else {
        return Err("usage: custom-providers run|host CONFIG SHELF KEY".into());
    };
    let config = Config::read(config.as_ref())?;
    let opener = opener(
        &config,
        std::path::absolute(shelf)?,
        std::path::absolute(key)?,
    )?;
    if mode == "host" {
        return host(&config, opener).map(|()| 0);
    }
    Ok(Launcher::new(config, opener).run()?)
}

fn main() -> ExitCode {
    run().map(ExitCode::from).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

#[cfg(test)]
#[tokio::test]
async fn the_shelf_keeps_the_contract() {
    let folder = tempfile::tempdir().unwrap();
    let (shelf, [url, absent]) = (
        Shelf(folder.path().into()),
        ["a", "b"].map(|it| on_shelf(it).unwrap()),
    );
    let publish = async |bytes: &[u8]| fs::write(folder.path().join("a"), bytes).unwrap();
    classvault_providers::transport::contract::check(&shelf, &url, &absent, publish)
        .await
        .unwrap();
}
