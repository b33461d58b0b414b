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
    /// All class names in one string, since an allocation for each would double their memory.
    names: String,
    /// Each class name with each root that holds it, in order of name and then of root.
    classes: Vec<ClassCopy>,
    /// For each package, the first class that each root adds to it.
    packages: HashMap<String, Vec<ClassCopy>>,
    has_duplicates: bool,
}

/// A class name, as a place in [`Inventory::names`], and the position of a root that holds it.
#[derive(Clone, Copy)]
struct ClassCopy {
    start: usize,
    length: u32,
    root: u32,
}

impl ClassCopy {
    fn name(self, names: &str) -> &str {
        &names[self.start..][..self.length as usize]
    }

    fn root(self) -> usize {
        self.root as usize
    }
}

impl<'a> Inventory<'a> {
    pub async fn take(loader: &'a ClassLoader, subjects: usize) -> Result<Self> {
        let (mut names, mut classes) = (String::new(), Vec::new());
        for (position, root) in (0..).zip(loader.class_path().roots()) {
            let mut add = |path: &str| {
                if let Some(name) = class_at(path) {
                    classes.push(ClassCopy {
                        start: names.len(),
                        length: name.len() as u32,
                        root: position,
                    });
                    names.push_str(&name);
                }
            };
            let is_listed = root
                .source
                .paths()
                .map(|paths| paths.for_each(&mut add))
                .is_some();
            if !is_listed {
                root.source
                    .entries()
                    .await?
                    .iter()
                    .for_each(|entry| add(&entry.path));
            }
        }
        let key = |copy: &ClassCopy| (copy.name(&names), copy.root);
        classes.sort_unstable_by_key(key);
        classes.dedup_by_key(|copy| key(copy));
        let (mut packages, mut has_duplicates) =
            (HashMap::<String, Vec<ClassCopy>>::default(), false);
        for copies in classes.chunk_by(|a, b| a.name(&names) == b.name(&names)) {
            let copy = copies[0];
            let firsts = packages
                .entry(package_of(copy.name(&names)).to_owned())
                .or_default();
            if let Err(slot) = firsts.binary_search_by_key(&copy.root, |first| first.root) {
                firsts.insert(slot, copy);
            }
            has_duplicates |= copies.len() > 1;
        }
        Ok(Self {
            loader,
            subjects,
            names,
            classes,
            packages,
            has_duplicates,
        })
    }

    /// The names in the checked roots, in order.
    pub fn subject_classes(&self) -> Vec<&str> {
        let checked = self
            .classes
            .iter()
            .filter(|copy| copy.root() < self.subjects);
        let mut names: Vec<_> = checked.map(|copy| copy.name(&self.names)).collect();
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
            .filter(|firsts| firsts[0].root() < self.subjects)
        {
            if let [only] = firsts[..]
                && !may_be_partly_signed[only.root()]
            {
                continue;
            }
            for name in firsts.iter().map(|first| first.name(&self.names)) {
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
        for position in self
            .copies(class.name())
            .iter()
            .map(|copy| copy.root())
            .filter(|root| Some(*root) != own_root)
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
        let name = |copy: &ClassCopy| self.loader.class_path().roots()[copy.root()].name.clone();
        if problem.location.is_none() {
            problem.location = self.copies(&problem.class).first().map(name);
        }
        if problem.supplier.is_none() {
            let neighbour = || {
                self.packages
                    .get(package_of(&problem.target))
                    .map(|firsts| &firsts[0])
            };
            problem.supplier = self
                .copies(&problem.target)
                .first()
                .or_else(neighbour)
                .map(name);
        }
    }

    fn copies(&self, class: &str) -> &[ClassCopy] {
        let from = &self.classes[self
            .classes
            .partition_point(|copy| copy.name(&self.names) < class)..];
        &from[..from
            .iter()
            .take_while(|copy| copy.name(&self.names) == class)
            .count()]
    }
}

/// The name under which a loader could find this entry as a class.
fn class_at(path: &str) -> Option<String> {
    let name = unversioned(path).strip_suffix(".class")?;
    let is_class =
        !name.starts_with("META-INF/") && !name.contains('.') && !name.ends_with("module-info");
    is_class.then(|| binary_name(name))
}
