use classvault::Result;
use classvault::text::Printable;
use classvault_providers::config::{Config, Secrets};
use classvault_providers::remote::{self, CachedItem, CachedRuntime, RemoteOptions, Usage};
use indicatif::HumanBytes;

use crate::options::network::CacheDir;
use crate::output::{counted, print};

/// List or empty the cache of downloads
#[derive(clap::Args)]
pub struct Cache {
    #[command(subcommand)]
    action: Action,

    #[command(flatten)]
    folder: CacheDir,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Show the cached vaults, JARs and Java runtimes, the most recently used first
    List,
    /// Remove every download and Java runtime that no process is using. Seen releases stay remembered
    Clean,
}

impl Cache {
    pub fn run(self) -> Result<()> {
        let config = Config {
            cache_dir: self.folder.cache_dir,
            ..Config::default()
        };
        let options = config.remote_options(&Secrets::default(), RemoteOptions::default())?;
        let cache = remote::Cache::new(&options);
        let folder = cache
            .root()
            .map_or("no folder".into(), |root| root.to_string_lossy());
        let amount = |Usage { files, bytes }| {
            format!(
                "{} in {}",
                HumanBytes(bytes),
                counted(files, "file", "files")
            )
        };
        let summary = match self.action {
            Action::List => {
                cache
                    .list()?
                    .iter()
                    .try_for_each(|item| print(Printable(&row(item))))?;
                for runtime in cache.runtimes()? {
                    print(Printable(&runtime_row(&runtime)))?;
                }
                format!("{folder}: {}", amount(cache.usage()?))
            }
            Action::Clean => {
                let cleaned = cache.clean()?;
                let in_use = Some(cleaned.in_use).filter(|usage| usage.files > 0);
                let kept = in_use.map(|usage| format!("; kept {} in use", amount(usage)));
                format!(
                    "{folder}: removed {}{}",
                    amount(cleaned.removed),
                    kept.unwrap_or_default()
                )
            }
        };
        print(Printable(&summary))
    }
}

fn row(item: &CachedItem) -> String {
    let what = match &item.vault {
        Some((name, serial)) => format!("vault {name}, serial {serial}"),
        None => "JAR".to_owned(),
    };
    let share = match item.cached {
        cached if cached == item.size => "complete".to_owned(),
        cached => format!("{}% cached", cached * 100 / item.size),
    };
    format!("{}  {what}, {}, {share}", item.url, HumanBytes(item.size))
}

fn runtime_row(runtime: &CachedRuntime) -> String {
    let version = runtime.java_version.map(|it| format!("Java {it} runtime"));
    format!(
        "{}  {}, {}",
        runtime.folder.display(),
        version.as_deref().unwrap_or("part of a Java runtime"),
        HumanBytes(runtime.usage.bytes)
    )
}
