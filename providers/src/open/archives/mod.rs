//! JARs and directories as class path roots, with what their manifests name.

mod admission;
mod pin;

use std::fs::{self, File};
use std::path::Path;
use std::sync::Arc;

use classvault::limits::jar::MAX_CLASS_PATH_ROOTS;
use classvault::security::{Grant, Trust};
use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Root, Url};
use foldhash::{HashMap, HashSet};
use futures_util::{StreamExt, stream};
use rayon::prelude::*;

use super::Artifact;
use super::elements::too_many;
use crate::directory::is_absence;
use crate::jar::expected::tampered;
use crate::location::{file_url, local_path, without_secrets};
use crate::remote::{Purpose, Remote, Update};
use crate::transport::{LocalFile, ReadAt};
use admission::{OpenArchive, TrustRequirement};

/// How many remote JARs are fetched at once, and how many local ones repay starting threads.
const AT_ONCE: usize = 8;

/// What decides whether a JAR or directory is admitted.
#[derive(Clone, Copy)]
pub struct Rules<'a> {
    /// The signers whose code may run.
    pub trust: &'a Trust,
    /// Whether code that nobody vouches for is admitted where trust is otherwise required.
    pub allow_unsigned: bool,
    /// How to fetch remote directories, and what a remote JAR's `Class-Path` names.
    pub remote: &'a Remote,
}

impl Rules<'_> {
    /// Opens a class path as `java -cp` does. No trust is required of it.
    pub async fn class_path(&self, locations: Vec<Url>) -> Result<Vec<Root>> {
        self.follow(None, locations, TrustRequirement::Nothing)
            .await
    }

    /// Admits a JAR, followed by what its `Class-Path` names. The file's location is the one that
    /// the user gave, with its `#sha256=` pin if it has one.
    pub async fn jar(&self, file: Arc<dyn ReadAt>) -> Result<Vec<Root>> {
        let requirement = self.requirement(file.location());
        let opened = self.admit_jar(file, requirement).await?;
        let (root, names) = opened.settle(&Grant::default())?;
        self.follow(Some(root), names, requirement).await
    }

    /// Admits a directory.
    pub async fn directory(&self, location: &Url) -> Result<Vec<Root>> {
        let requirement = self.requirement(location);
        Ok(vec![
            self.admit_directory(location, requirement).await?.root,
        ])
    }

    /// Opens `locations` in order, each followed at once by those that it names, and each once.
    async fn follow(
        &self,
        first: Option<Root>,
        mut locations: Vec<Url>,
        requirement: TrustRequirement,
    ) -> Result<Vec<Root>> {
        let mut roots = Vec::from_iter(first);
        let first = roots.iter().map(|root| identity(root.source.location()));
        let mut added: HashSet<_> = first.collect();
        let mut requested = HashSet::default();
        let mut waiting = HashMap::default();
        let mut order = Vec::new();
        loop {
            let mut fresh = locations.clone();
            fresh.retain(|url| {
                requested.insert(url.clone())
                    && (added.is_empty() || !added.contains(&identity(url)))
            });
            if let Some(last) = fresh
                .last()
                .filter(|_| requested.len() > MAX_CLASS_PATH_ROOTS)
            {
                return Err(too_many(last));
            }
            let opened = self.open_all(&fresh, requirement).await;
            waiting.extend(fresh.into_iter().zip(opened));
            // The last root is the one that names them, if any does.
            let namer = roots.len().checked_sub(1);
            order.extend(locations.drain(..).rev().map(|url| (url, namer)));
            let Some((next, namer)) = order.pop() else {
                return Ok(roots);
            };
            if let Some(opened) = waiting.remove(&next).transpose()?.flatten()
                && added.insert(identity(&next))
            {
                let grant = namer.map(|at| roots[at].grant.clone());
                let (root, names) = opened.settle(&grant.unwrap_or_default())?;
                roots.push(root);
                locations = names;
            }
        }
    }

    async fn open_all(
        &self,
        locations: &[Url],
        requirement: TrustRequirement,
    ) -> Vec<Result<Option<OpenArchive>>> {
        let openings = Vec::from_iter(
            locations
                .iter()
                .map(|url| self.open_named(url, requirement)),
        );
        if locations.len() >= AT_ONCE && locations.iter().all(|url| url.scheme() == "file") {
            return openings.into_par_iter().map(pollster::block_on).collect();
        }
        stream::iter(openings).buffered(AT_ONCE).collect().await
    }

    /// Opens one element of a class path. As in the JDK, a final slash makes it a directory, and
    /// one that does not exist is left out, unless a pin says that it must.
    async fn open_named(
        &self,
        location: &Url,
        requirement: TrustRequirement,
    ) -> Result<Option<OpenArchive>> {
        let opened = match local_path(location) {
            Some(path) => self.open_local(&path, location, requirement).await?,
            None => self.open_remote(location, requirement).await?,
        };
        if opened.is_none()
            && requirement == TrustRequirement::Trust
            && location.fragment().is_some()
        {
            return Err(tampered(
                redacted(location),
                "is pinned in a Class-Path, but missing",
            ));
        }
        Ok(opened)
    }

    async fn open_remote(
        &self,
        location: &Url,
        requirement: TrustRequirement,
    ) -> Result<Option<OpenArchive>> {
        if location.path().ends_with('/') {
            return self.admit_directory(location, requirement).await.map(Some);
        }
        self.remote.has_transport(location)?;
        let open = async |artifact| match artifact {
            Artifact::Jar(file) => self.admit_jar(file, requirement).await.map(Some),
            _ => Err(Error::new(
                ErrorKind::Usage,
                redacted(location),
                "is a vault, and a Class-Path can name only JARs and directories",
                "give it as a location of its own",
            )),
        };
        let update = Update {
            remote: self.remote,
            location,
            scheme: None,
            trust: self.trust,
            purpose: Purpose::Start,
            absent: Some(|| None),
            open,
        };
        Ok(update.run().await?.0)
    }

    async fn open_local(
        &self,
        path: &Path,
        location: &Url,
        requirement: TrustRequirement,
    ) -> Result<Option<OpenArchive>> {
        let metadata = match fs::metadata(path) {
            Err(error) if is_absence(&error) => return Ok(None),
            found => found.map_err(|error| Error::io(path, error))?,
        };
        if location.path().ends_with('/') {
            return self.admit_directory(location, requirement).await.map(Some);
        }
        if !metadata.is_file() {
            return Ok(None);
        }
        let file = File::open(path).map_err(|error| Error::io(path, error))?;
        let file = Arc::new(LocalFile::new(file, path, location.clone())?);
        match self.admit_jar(file.clone(), requirement).await {
            // Build tools put POMs and native libraries on class paths, and `java` ignores them.
            Err(_)
                if requirement != TrustRequirement::Trust
                    && !is_meant_as_jar(path, &*file).await? =>
            {
                Ok(None)
            }
            opened => opened.map(Some),
        }
    }
}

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
