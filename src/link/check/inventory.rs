//! Which roots of a class path hold each class and package.

use std::sync::Arc;

use foldhash::HashMap;

use super::problem::{Problem, problem_loading};
use crate::link::Failure;
use crate::name::{binary_name, class_file_path, package_of, unversioned};
use crate::security::SignaturePart;
use crate::{Class, ClassLoader, ErrorKind, Result};

pub struct Inventory<'a> {
    loader: &'a ClassLoader,
    /// The roots before this position are checked.
    subjects: usize,
    /// Each class name with each root that holds it, in order of name and then of root.
    classes: Vec<(String, usize)>,
    /// For each package, the first class that each root adds to it, as places in `classes`.
    packages: HashMap<String, Vec<usize>>,
    has_duplicates: bool,
}

impl<'a> Inventory<'a> {
    pub async fn take(loader: &'a ClassLoader, subjects: usize) -> Result<Self> {
        let mut classes = Vec::new();
        for (position, root) in loader.class_path().roots().iter().enumerate() {
            let known = root
                .source
                .paths()
                .map(|paths| paths.filter_map(class_at).collect());
            let names: Vec<_> = match known {
                Some(names) => names,
                None => root
                    .source
                    .entries()
                    .await?
                    .iter()
                    .filter_map(|entry| class_at(&entry.path))
                    .collect(),
            };
            classes.extend(names.into_iter().map(|name| (name, position)));
        }
        classes.sort_unstable();
        classes.dedup();
        let mut packages = HashMap::<String, Vec<usize>>::default();
        let mut place = 0;
        for copies in classes.chunk_by(|a, b| a.0 == b.0) {
            let (name, root) = &copies[0];
            let firsts = packages.entry(package_of(name).to_owned()).or_default();
            if let Err(slot) = firsts.binary_search_by_key(root, |first| classes[*first].1) {
                firsts.insert(slot, place);
            }
            place += copies.len();
        }
        Ok(Self {
            has_duplicates: classes.windows(2).any(|pair| pair[0].0 == pair[1].0),
            loader,
            subjects,
            classes,
            packages,
        })
    }

    /// The names in the checked roots, in order.
    pub fn subject_classes(&self) -> Vec<&str> {
        let checked = self
            .classes
            .iter()
            .filter(|(_, root)| *root < self.subjects);
        let mut names: Vec<_> = checked.map(|(name, _)| name.as_str()).collect();
        names.dedup();
        names
    }

    /// Admits one class from each root of each checked package, in class path order. That finds
    /// packages that are split between signers or against a seal, and settles which side is refused
    /// before any workers race.
    pub async fn define_packages(&self) -> Result<Vec<Problem>> {
        let is_signature_file = |path: &str| SignaturePart::of(path).is_some();
        let roots = self.loader.class_path().roots().iter();
        let may_be_partly_signed: Vec<_> = roots
            .map(|root| {
                root.source
                    .paths()
                    .is_none_or(|mut paths| paths.any(is_signature_file))
            })
            .collect();
        let mut problems = Vec::new();
        for firsts in self
            .packages
            .values()
            .filter(|firsts| self.classes[firsts[0]].1 < self.subjects)
        {
            if let [only] = firsts[..]
                && !may_be_partly_signed[self.classes[only].1]
            {
                continue;
            }
            for (name, _) in firsts.iter().map(|first| &self.classes[*first]) {
                if let Err(error) = self.loader.gate().find(name).await
                    && let fault = Failure::at_gate(name, error).into_fault()?
                    && fault.kind == ErrorKind::Prohibited
                {
                    problems.push(problem_loading(name, &fault));
                }
            }
        }
        Ok(problems)
    }

    /// A problem for each copy of a class that is hidden by it and has other bytes.
    pub async fn differing_copies(&self, class: &Arc<Class>) -> Result<Vec<Problem>> {
        let (class_path, mut problems) = (self.loader.class_path(), Vec::new());
        let own_root = class.root.filter(|_| class.is_defined_by(self.loader));
        if own_root.is_some() && !self.has_duplicates {
            return Ok(problems);
        }
        for &(_, position) in self
            .copies(class.name())
            .iter()
            .filter(|(_, root)| Some(*root) != own_root)
        {
            let root = &class_path.roots()[position];
            if let Some(entry) = class_path
                .find_in(position, &class_file_path(class.name()))
                .await?
                && let Some(copy) = root.source.read(&entry.path).await?
                && copy.bytes() != class.bytes()
            {
                let supplier = class.root_name();
                let winner = supplier.as_deref().unwrap_or("the loader");
                let cause = format!(
                    "{winner} hides a different class of the same name in {}",
                    root.name
                );
                problems.push(Problem {
                    supplier,
                    location: Some(root.name.clone()),
                    ..Problem::new(class.name(), Problem::DUPLICATE_CLASS, cause)
                });
            }
        }
        Ok(problems)
    }

    /// Names the roots that a problem could not learn from loaded classes.
    pub fn locate(&self, problem: &mut Problem) {
        let name =
            |(_, root): &(String, usize)| self.loader.class_path().roots()[*root].name.clone();
        if problem.location.is_none() {
            problem.location = self.copies(&problem.class).first().map(name);
        }
        if problem.supplier.is_none() {
            let neighbour = || {
                self.packages
                    .get(package_of(&problem.target))
                    .map(|firsts| &self.classes[firsts[0]])
            };
            problem.supplier = self
                .copies(&problem.target)
                .first()
                .or_else(neighbour)
                .map(name);
        }
    }

    fn copies(&self, class: &str) -> &[(String, usize)] {
        let from = &self.classes[self
            .classes
            .partition_point(|(name, _)| name.as_str() < class)..];
        &from[..from.iter().take_while(|(name, _)| name == class).count()]
    }
}

/// The name under which a loader could find this entry as a class.
fn class_at(path: &str) -> Option<String> {
    let name = unversioned(path).strip_suffix(".class")?;
    let is_class =
        !name.starts_with("META-INF/") && !name.contains('.') && !name.ends_with("module-info");
    is_class.then(|| binary_name(name))
}
