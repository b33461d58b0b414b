use std::ffi::OsString;
use std::path::{Path, PathBuf};

use classvault::text::{Printable, redacted};
use classvault::{Error, ErrorKind, Result, Url};
use classvault_launcher::{Blueprint, LauncherFile, Settings};
use classvault_providers::config::{Config, Secrets};
use classvault_providers::location::local_path;
use classvault_providers::open::{Artifact, Opener};
use classvault_providers::remote::RemoteOptions;
use classvault_providers::vault::{Platform, Role, Vault};
use indicatif::HumanBytes;
use pollster::block_on;

use crate::options::Access;
use crate::output::{notice, print};

/// Make an application's own executable, which can only run it
#[derive(clap::Args)]
pub struct Launcher {
    /// The vault's URL, or its path. Without --embed, a local vault must lie beside the launcher
    #[arg(required_unless_present = "config")]
    location: Option<OsString>,

    /// The executable to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,

    /// Put the vault into the executable
    #[arg(long)]
    embed: bool,

    /// The platform, such as x86_64-pc-windows-gnu [default: this one]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,

    /// Let users attach agents and debuggers, and give any JVM option, although it carries a key
    #[arg(long)]
    allow_agents: bool,

    /// Show progress and errors on the screen when there is no terminal, and open no console
    #[arg(long)]
    desktop: bool,

    /// What its messages call the application [default: the output's name]
    #[arg(long)]
    name: Option<String>,

    #[command(flatten)]
    access: Access,
}

impl Launcher {
    pub fn run(self) -> Result<()> {
        let config = self.access.config_for(self.location.as_slice())?;
        let location = config.required_locations()?.remove(0);
        let (program, platform) = program(self.target.as_deref())?;
        self.check_output()?;
        let stem = self.output.file_stem().unwrap_or_default().display();
        let name = self.name.clone().unwrap_or_else(|| stem.to_string());
        let mut settings = Settings::new(name, config)?;
        (settings.allow_agents, settings.desktop) = (self.allow_agents, self.desktop);

        // With what the launcher will have, and nothing from this machine's environment.
        let opener = Config::opener_with(
            settings.config(),
            settings.add_secrets(Secrets::default())?,
            RemoteOptions::default(),
        )?;
        let artifact = self.fetch(&opener, &location)?;
        let vault = match &artifact {
            Some(Artifact::Vault(release, store)) => Some((&**release, store)),
            None => None,
            Some(_) => {
                return Err(usage(
                    redacted(&location),
                    "is not a vault",
                    "pack it first",
                ));
            }
        };
        let mut notes = vec![platform.to_string()];
        if let Some((release, store)) = vault {
            if settings.carries_key() || !release.header().is_encrypted() {
                let opened = block_on(Vault::open(release.clone(), store.clone(), &opener.keys))?;
                notes.push(java_note(&opened, &platform).into());
            } else {
                notes.push("needs the customer's key".into());
            }
        }
        let beside = local_path(&location).filter(|_| !self.embed);
        let beside = beside.as_deref().and_then(Path::file_name);
        notes.extend(beside.map(|name| format!("needs {} beside it", name.display())));
        notes.extend(settings.carries_key().then(|| "carries a key".into()));
        let blueprint = Blueprint {
            program: &program,
            settings: &settings,
            vault: vault
                .filter(|_| self.embed)
                .map(|(release, store)| (release, &**store)),
        };
        let size = HumanBytes(blueprint.write(&self.output)?);
        let line = format!("{}: {size}, {}", self.output.display(), notes.join(", "));
        print(Printable(&line))
    }

    /// A launcher may be made before its first release is published.
    fn fetch(&self, opener: &Opener, location: &Url) -> Result<Option<Artifact>> {
        let fetched = if self.embed {
            block_on(opener.fetch_uncached(location))
        } else {
            block_on(opener.fetch_lazily(location))
        };
        let is_absence =
            |error: &Error| matches!(error.kind(), ErrorKind::Io | ErrorKind::Unreachable);
        match fetched {
            Err(error)
                if is_absence(&error)
                    && !self.embed
                    && location.scheme() != "file"
                    && !opener.trust.is_empty() =>
            {
                let (url, reason) = (redacted(location), Printable(error.reason()));
                notice(format_args!(
                    "{url}: {reason}; so the trust and key were not tried on it"
                ));
                Ok(None)
            }
            fetched => fetched?.verified(|it| opener.verify(it)).map(Some),
        }
    }

    fn check_output(&self) -> Result<()> {
        let is_launcher = |path: &Path| matches!(LauncherFile::read(path), Ok(Some(_)));
        let data = self.output.with_added_extension("data");
        if self.output.exists() && !is_launcher(&self.output) && !is_launcher(&data) {
            let cause = "exists, and is not a launcher";
            return Err(usage(self.output.display(), cause, "choose another output"));
        }
        Ok(())
    }
}

fn java_note(vault: &Vault, platform: &Platform) -> &'static str {
    let mut placements = vault.members().iter().map(|member| &member.placement);
    if placements.any(|it| it.role == Role::Runtime && it.is_for(platform)) {
        "brings its own Java"
    } else {
        "needs an installed Java"
    }
}

/// The program for a target, which lies beside this one.
fn program(target: Option<&str>) -> Result<(PathBuf, Platform)> {
    let own = std::env::current_exe().and_then(|path| path.canonicalize());
    let own = own.map_err(|error| Error::io("classvault", error))?;
    let platform = target.map_or(Ok(Platform::current()), platform_of)?;
    let is_windows = platform.to_string().starts_with("windows");
    let suffix = if is_windows { ".exe" } else { "" };
    let path = own.with_file_name(match target.filter(|_| platform != Platform::current()) {
        Some(triple) => format!("classvault-launcher-{triple}{suffix}"),
        None => format!("classvault-launcher{suffix}"),
    });
    if !path.is_file() {
        let remedy = "use the release archive, which has one for each platform";
        return Err(Error::new(
            ErrorKind::Io,
            path.display(),
            "does not exist",
            remedy,
        ));
    }
    Ok((path, platform))
}

fn platform_of(triple: &str) -> Result<Platform> {
    match triple.split('-').collect::<Vec<_>>()[..] {
        [processor, "unknown", "linux", "gnu"] => format!("linux-{processor}").parse(),
        [processor, "unknown", "linux", "musl"] => format!("linux-{processor}-musl").parse(),
        [processor, "pc", "windows", "gnu" | "msvc"] => format!("windows-{processor}").parse(),
        [processor, "apple", "darwin"] => format!("macos-{processor}").parse(),
        _ => {
            let remedy = "write it as in aarch64-unknown-linux-gnu or x86_64-pc-windows-gnu";
            Err(usage(triple, "is not a target", remedy))
        }
    }
}

fn usage(origin: impl std::fmt::Display, cause: &str, remedy: &str) -> Error {
    Error::new(ErrorKind::Usage, origin, cause, remedy)
}
