//! JARs and directories as class path roots, with what their manifests name.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use classvault::limits::jar::MAX_CLASS_PATH_ROOTS;
use classvault::security::Trust;
use classvault::text::shown;
use classvault::{ClassSource, Error, ErrorKind, Result, Root, Url};
use foldhash::HashSet;
use rayon::prelude::*;

use super::elements;
use crate::directory::{Directory, is_absence, without_secrets};
use crate::jar::Jar;
use crate::location::{file_url, local_path};
use crate::transport::{LocalFile, ReadAt};

/// From this many files on, opening them on several threads repays starting those.
const PARALLEL_FROM: usize = 8;

/// What decides whether a JAR or directory is admitted.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// The signers whose code may run.
    pub trust: &'a Trust,
    /// Whether code that nobody vouches for is admitted where trust is otherwise required.
    pub allow_unsigned: bool,
}

/// What a source must show. It passes from a JAR to those that its `Class-Path` names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Demand {
    /// Nothing, as under `java -cp`. Signatures that are present are checked.
    Nothing,
    /// A trusted signer or a pin.
    Trust,
}

/// A root, and the locations that its manifest names.
pub(super) struct Opened {
    pub root: Root,
    pub names: Vec<Url>,
}

impl Rules<'_> {
    /// Opens a class path as `java -cp` does. No trust is required of it.
    pub async fn class_path(&self, paths: &OsStr) -> Result<Vec<Root>> {
        let paths = elements::of_class_path(paths);
        let locations = paths.iter().map(|path| file_url(path));
        let locations = locations.collect::<Result<_>>()?;
        self.follow(None, locations, Demand::Nothing).await
    }

    /// Admits a JAR, followed by what its `Class-Path` names. The file's location is the one that
    /// the user gave, with its `#sha256=` pin if it has one.
    pub async fn jar(&self, file: Arc<dyn ReadAt>) -> Result<Vec<Root>> {
        let demand = self.demand(file.location());
        let Opened { root, names } = self.admit_jar(file, demand).await?;
        self.follow(Some(root), names, demand).await
    }

    /// Admits a directory.
    pub async fn directory(&self, location: &Url) -> Result<Vec<Root>> {
        let demand = self.demand(location);
        Ok(vec![self.admit_directory(location, demand).await?])
    }

    fn demand(&self, location: &Url) -> Demand {
        if location.scheme() == "file" && location.fragment().is_none() && self.trust.is_empty() {
            Demand::Nothing
        } else {
            Demand::Trust
        }
    }

    /// Opens `locations` in order, each followed at once by those that it names, and each once.
    async fn follow(
        &self,
        first: Option<Root>,
        locations: Vec<Url>,
        demand: Demand,
    ) -> Result<Vec<Root>> {
        let mut roots = Vec::from_iter(first);
        let mut seen: HashSet<_> = roots
            .iter()
            .map(|root| identity(root.source.location()))
            .collect();
        let mut budget = MAX_CLASS_PATH_ROOTS;
        let mut pending = vec![self.open_ahead(locations, demand).into_iter()];
        while let Some(list) = pending.last_mut() {
            let Some((location, ahead)) = list.next() else {
                pending.pop();
                continue;
            };
            if !seen.insert(identity(&location)) {
                continue;
            }
            let opened = match ahead {
                Some(opened) => opened,
                None => self.open_named(&location, demand).await,
            };
            let Some(Opened { root, mut names }) = opened? else {
                continue;
            };
            names.retain(|name| !seen.contains(&identity(name)));
            budget = budget
                .checked_sub(names.len())
                .ok_or_else(|| too_many(&location))?;
            roots.push(root);
            pending.push(self.open_ahead(names, demand).into_iter());
        }
        Ok(roots)
    }

    /// Opens a long list of local files in parallel. The others are left for their turn.
    fn open_ahead(&self, locations: Vec<Url>, demand: Demand) -> Vec<(Url, Ahead)> {
        if locations.len() < PARALLEL_FROM || locations.iter().any(|url| url.scheme() != "file") {
            return locations.into_iter().map(|url| (url, None)).collect();
        }
        let open = |location| {
            let opened = pollster::block_on(self.open_named(&location, demand));
            (location, Some(opened))
        };
        locations.into_par_iter().map(open).collect()
    }

    /// Opens one element of a class path. As in the JDK, a final slash makes it a directory, and
    /// one that does not exist is left out.
    async fn open_named(&self, location: &Url, demand: Demand) -> Result<Option<Opened>> {
        let Some(path) = local_path(location) else {
            return Ok(None);
        };
        let metadata = match fs::metadata(&path) {
            Err(error) if is_absence(&error) => return Ok(None),
            found => found.map_err(|error| Error::io(&path, error))?,
        };
        if location.path().ends_with('/') {
            let root = self.admit_directory(location, demand).await?;
            let names = Vec::new();
            return Ok(Some(Opened { root, names }));
        }
        if !metadata.is_file() {
            return Ok(None);
        }
        let file = File::open(&path).map_err(|error| Error::io(&path, error))?;
        let file = Arc::new(LocalFile::new(file, &path, location.clone())?);
        match self.admit_jar(file.clone(), demand).await {
            // Build tools put POMs and native libraries on class paths, and `java` ignores them.
            Err(_) if demand == Demand::Nothing && !is_meant_as_jar(&path, &*file).await? => {
                Ok(None)
            }
            opened => opened.map(Some),
        }
    }

    async fn admit_jar(&self, file: Arc<dyn ReadAt>, demand: Demand) -> Result<Opened> {
        let location = file.location().clone();
        self.check(&location, demand)?;
        let jar = Jar::open(file).await?;
        let manifest = jar.manifest().await?;
        Ok(Opened {
            names: manifest.map_or_else(Vec::new, |it| elements::of_manifest(&location, &it)),
            root: Root {
                plain_file: demand == Demand::Nothing,
                ..Root::new(Arc::new(jar))
            },
        })
    }

    async fn admit_directory(&self, location: &Url, demand: Demand) -> Result<Root> {
        self.check(location, demand)?;
        let path = local_path(location).unwrap_or_default();
        Ok(Root {
            plain_file: true,
            ..Root::new(Arc::new(Directory::open(&path)?))
        })
    }

    fn check(&self, location: &Url, demand: Demand) -> Result<()> {
        if demand == Demand::Nothing {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::Untrusted,
            shown(location),
            "has no trusted signer",
            "pack it into a vault",
        ))
    }
}

type Ahead = Option<Result<Option<Opened>>>;

/// What makes two locations the same root. Links are resolved, since they can form endless paths.
fn identity(location: &Url) -> Url {
    let real = local_path(location).and_then(|path| file_url(&path).ok());
    let is_same_kind = |real: &Url| real.path().ends_with('/') == location.path().ends_with('/');
    real.filter(is_same_kind)
        .unwrap_or_else(|| without_secrets(location))
}

async fn is_meant_as_jar(path: &Path, file: &dyn ReadAt) -> Result<bool> {
    let extension = path.extension().unwrap_or_default();
    Ok(extension.eq_ignore_ascii_case("jar") || file.read_at(0..file.size().min(2)).await? == "PK")
}

fn too_many(location: &Url) -> Error {
    Error::new(
        ErrorKind::OverLimit,
        shown(location),
        format_args!("its Class-Path leads to more than {MAX_CLASS_PATH_ROOTS} JARs"),
        "shorten the Class-Path attributes",
    )
}
