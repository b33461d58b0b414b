//! Checks a generation against the host and its suppliers, before any of its code runs. Rust's own
//! loaders stand in for the JVM's, with the same routes.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use classvault::link::{Check, LinkageError, Problem};
use classvault::name::{binary_name, class_file_path, directory_of};
use classvault::text::redacted;
use classvault::{ClassLoader, Error, ErrorKind, Routes, Url};
use classvault_providers::jdk::JavaHome;
use classvault_providers::memory::MemorySource;
use foldhash::{HashMap, HashSet};
use pollster::block_on;

use super::Generation;
use super::context::{HostClasses, HostContext};
use super::error::Result;
use super::generation::API_PACKAGE;
use super::modules::Modules;
use super::pf4j::Pf4j;
use super::services::{self, LIFECYCLE};
use crate::bridge::CLASSES;

/// The loaders around the plugins. Most first loads need none, so they are made on first need.
pub(super) struct Linker {
    context: Arc<HostContext>,
    /// Patterns of the classes whose problems do not count.
    ignored: Vec<String>,
    loaders: OnceLock<Result<Loaders>>,
    jdk_packages: OnceLock<Result<HashSet<String>>>,
}

struct Loaders {
    jdk: ClassLoader,
    library: ClassLoader,
    host: ClassLoader,
}

/// The stand-ins of the generations that one change has looked at, by their mounts' numbers.
pub(super) type StandIns = HashMap<i64, ClassLoader>;

impl Linker {
    pub fn new(context: Arc<HostContext>, ignored: Vec<String>) -> Self {
        Self {
            context,
            ignored,
            loaders: OnceLock::new(),
            jdk_packages: OnceLock::new(),
        }
    }

    /// Refuses a generation whose providers reach a link error. One that the serving generation has
    /// too does not count: libraries are full of paths to optional classes that are never taken.
    pub fn check(
        &self,
        generation: &Generation,
        serving: Option<&Generation>,
        requested: &BTreeSet<String>,
        stand_ins: &mut StandIns,
    ) -> Result<()> {
        let mut problems = self.problems(generation, requested, stand_ins)?;
        if let Some(serving) = serving.filter(|_| !problems.is_empty()) {
            let known = self.problems(serving, requested, stand_ins)?;
            let gist = |it: &Problem| (it.class.clone(), it.cause.clone());
            let known: HashSet<_> = known.iter().map(gist).collect();
            problems.retain(|problem| !known.contains(&gist(problem)));
        }
        let cause = match &problems[..] {
            [] => return Ok(()),
            [only] => format!("does not link: {only}"),
            [first, rest @ ..] => format!("does not link: {first}, and {} more", rest.len()),
        };
        Err(Error::new(
            ErrorKind::Linkage(LinkageError::General),
            redacted(generation.plugin.location()),
            cause,
            "build it against this host and the plugins that it imports from",
        )
        .into())
    }

    pub fn is_in_jdk(&self, package: &str) -> Result<bool> {
        let list = || {
            let mut packages = HashSet::default();
            let loaders = std::iter::successors(Some(&self.loaders()?.jdk), |it| it.parent());
            for root in loaders.flat_map(|loader| loader.class_path().roots()) {
                let entries = block_on(root.source.entries())?;
                let classes = entries.iter().filter(|it| it.path.ends_with(".class"));
                packages.extend(classes.map(|it| binary_name(directory_of(&it.path))));
            }
            Ok(packages)
        };
        let packages = self.jdk_packages.get_or_init(list);
        Ok(packages.as_ref().map_err(Clone::clone)?.contains(package))
    }

    fn problems(
        &self,
        generation: &Generation,
        requested: &BTreeSet<String>,
        stand_ins: &mut StandIns,
    ) -> Result<Vec<Problem>> {
        let (loader, plugin) = (self.stand_in(generation, stand_ins)?, &generation.plugin);
        let mut providers = block_on(Check::new(&loader).only_first(1).service_providers())?;
        let module = plugin.modules.as_ref().and_then(Modules::own);
        providers.extend(
            module
                .iter()
                .flat_map(|it| &it.provides)
                .flat_map(|it| it.1.clone()),
        );
        providers.extend(plugin.pf4j.iter().flat_map(Pf4j::entry_points));
        for service in requested.iter().map(String::as_str).chain([LIFECYCLE]) {
            let modular = generation.modular_version();
            providers.extend(block_on(services::providers(
                &plugin.roots,
                service,
                modular,
            ))?);
        }
        let check = Check::new(&loader).ignore(Problem::DUPLICATE_CLASS);
        let check = self.ignored.iter().fold(check, Check::ignore);
        Ok(block_on(check.reachable_from(&providers))?)
    }

    fn stand_in(&self, generation: &Generation, made: &mut StandIns) -> Result<ClassLoader> {
        if let Some(loader) = made.get(&generation.id) {
            return Ok(loader.clone());
        }
        let loaders = self.loaders()?;
        let mut peers = vec![loaders.library.clone()];
        for supplier in &generation.suppliers {
            peers.push(self.stand_in(supplier, made)?);
        }
        let loader = ClassLoader::builder(generation.name())
            .parent(loaders.host.clone())
            .delegation(generation.routes.map(|&peer| peers[peer].clone()))
            .roots(generation.plugin.roots.clone())
            .build();
        made.insert(generation.id, loader.clone());
        Ok(loader)
    }

    fn loaders(&self) -> Result<&Loaders> {
        let make = || {
            let home = JavaHome::find(Some(&self.context.java_home()?))?;
            let jdk = block_on(home.platform_loader())?;
            let location = |name| Url::parse(&format!("jvm:/{name}")).expect("a fixed URL");
            let classes = CLASSES
                .iter()
                .map(|(name, it)| (class_file_path(name), *it));
            let library = ClassLoader::builder("classvault")
                .parent(jdk.clone())
                .source(MemorySource::new(location("classvault"), classes))
                .build();
            let host = ClassLoader::builder("host")
                .parent(jdk.clone())
                .delegation(Routes::default().import(API_PACKAGE, library.clone()))
                .source(HostClasses(location("host"), self.context.clone()))
                .build();
            Ok(Loaders { jdk, library, host })
        };
        self.loaders
            .get_or_init(make)
            .as_ref()
            .map_err(Clone::clone)
    }
}
