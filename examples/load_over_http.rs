//! Loads a class from a URL, with no JVM running.
//!
//!     cargo run --bin load-over-http -- URL CLASS [CERTIFICATE]...
//!
//! The URL is that of a signed JAR or unencrypted vault, or ends with a `#sha256=` pin.

use std::process::ExitCode;

use classvault::{ClassLoader, Result};
use classvault_providers::jdk::JavaHome;
use classvault_providers::location;
use classvault_providers::open::Opener;
use classvault_providers::remote::{FetchMode, Remote, RemoteOptions};

async fn load(url: &str, name: &str, certificates: &[String]) -> Result<()> {
    let remote = Remote::new(RemoteOptions {
        fetch: FetchMode::Lazy,
        ..RemoteOptions::default()
    });
    let mut opener = Opener {
        remote,
        ..Opener::default()
    };
    for certificate in certificates {
        opener.trust.add_file(certificate.as_ref())?;
    }
    let loader = ClassLoader::builder("application")
        .parent(JavaHome::find(None)?.platform_loader().await?)
        .roots(opener.open(&location::parse(url)?).await?.roots)
        .build();
    let class = loader.load_class(name, true).await?;
    println!("{} is {}", class.name(), class.signers());
    Ok(())
}

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [url, name, certificates @ ..] = &arguments[..] else {
        eprintln!("usage: load-over-http URL CLASS [CERTIFICATE]...");
        return ExitCode::FAILURE;
    };
    if let Err(error) = pollster::block_on(load(url, name, certificates)) {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
