//! Which class each name means in a loader, and the constraints that tie loaders (JVMS 5.3.4).

use std::sync::{Arc, Weak};

use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};

use super::class_loader::Shared;
use super::{Class, ClassLoader};
use crate::link::{Fault, LinkageError};

/// Held while a name is recorded or constrained, since either step reads several loaders.
static BINDING: Mutex<()> = Mutex::new(());

/// The keys are names as class files write them.
#[derive(Default)]
pub(super) struct Namespace {
    classes: RwLock<HashMap<Box<[u8]>, Arc<Class>>>,
    /// For a name that means nothing here yet, the loaders with which it has to agree.
    partners: Mutex<HashMap<Box<[u8]>, Partners>>,
}

type Partners = Vec<Weak<Shared>>;

impl Namespace {
    #[inline]
    pub fn get(&self, name: &[u8]) -> Option<Arc<Class>> {
        self.classes.read().get(name).cloned()
    }
}

impl ClassLoader {
    /// Every class that it has recorded.
    pub(crate) fn recorded_classes(&self) -> Vec<Arc<Class>> {
        self.0.namespace.classes.read().values().cloned().collect()
    }

    /// Unloads the classes that nobody holds or refers to, and that its class path can supply again.
    pub(crate) fn unload_unused(&self) {
        let _binding = BINDING.lock();
        let is_spare = |class: &mut Class| class.root.is_some() && !class.state.is_in_use();
        let mut classes = self.0.namespace.classes.write();
        classes.retain(|_, class| !Arc::get_mut(class).is_some_and(is_spare));
    }

    /// Records a class under its name, unless another task was first, and gives the one that stands.
    pub(super) fn record(&self, class: Arc<Class>) -> Result<Arc<Class>, Arc<Fault>> {
        let _binding = BINDING.lock();
        let name = class.internal_name();
        if let Some(standing) = self.initiated(name) {
            return Ok(standing);
        }
        if self.0.namespace.partners.lock().contains_key(name) {
            require_same(Some(&class), self.required_meaning(name).as_ref())?;
        }
        if class.is_defined_by(self) {
            self.0.counters.defined();
        }
        self.0
            .namespace
            .classes
            .write()
            .insert(name.into(), class.clone());
        Ok(class)
    }

    /// Requires that a name means the same class here and in `other`, now and from now on.
    pub(crate) fn constrain(&self, other: &Self, name: &[u8]) -> Result<(), Arc<Fault>> {
        let _binding = BINDING.lock();
        require_same(
            self.required_meaning(name).as_ref(),
            other.required_meaning(name).as_ref(),
        )?;
        for (loader, partner) in [(self, other), (other, self)] {
            if loader.initiated(name).is_none() {
                let mut all = loader.0.namespace.partners.lock();
                let (partners, partner) = (
                    all.entry(name.into()).or_default(),
                    Arc::downgrade(&partner.0),
                );
                partners.retain(|known| known.strong_count() > 0 && !known.ptr_eq(&partner));
                partners.push(partner);
            }
        }
        Ok(())
    }

    /// The class that the name means here, or in any loader to which constraints tie this one.
    fn required_meaning(&self, name: &[u8]) -> Option<Arc<Class>> {
        let (mut tied, mut next) = (vec![self.clone()], 0);
        while let Some(loader) = tied.get(next).cloned() {
            if let Some(class) = loader.initiated(name) {
                return Some(class);
            }
            let partners = loader.0.namespace.partners.lock();
            for partner in partners
                .get(name)
                .into_iter()
                .flatten()
                .filter_map(Weak::upgrade)
                .map(Self)
            {
                if !tied.contains(&partner) {
                    tied.push(partner);
                }
            }
            next += 1;
        }
        None
    }
}

fn require_same(one: Option<&Arc<Class>>, other: Option<&Arc<Class>>) -> Result<(), Arc<Fault>> {
    let Some((one, other)) = one
        .zip(other)
        .filter(|(one, other)| !Arc::ptr_eq(one, other))
    else {
        return Ok(());
    };
    let [first, second] = [one, other].map(|class| {
        class
            .loader()
            .map(|loader| loader.name().to_owned())
            .unwrap_or_default()
    });
    let cause = format_args!(
        "loader constraint violated: loaders {first} and {second} each define their own {}",
        one.name()
    );
    Err(Fault::of(LinkageError::General, one, cause))
}
