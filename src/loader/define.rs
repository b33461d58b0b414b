//! From admitted bytes to a class (JVMS 5.3.5).

use std::sync::Arc;
use std::time::Instant;

use super::class_loader::Lookup;
use super::{Class, ClassLoader, Home};
use crate::limits::class::MAX_HIERARCHY_DEPTH;
use crate::link::{self, Failure, Fault, LinkState, LinkageError, Supertypes};
use crate::{Admitted, Error, ErrorKind, Found};

/// The classes whose definition waits on the one being loaded, innermost first.
pub(super) struct Subtypes<'a> {
    loader: &'a ClassLoader,
    name: &'a str,
    outer: Option<&'a Subtypes<'a>>,
}

impl ClassLoader {
    /// Defines the class from this loader's own sources. Racing tasks share one fetch and one class.
    pub(super) async fn find(&self, name: &str, subtypes: Option<&Subtypes<'_>>) -> Lookup {
        let share = self.0.fetches.join(name);
        let mut fetched = share.fetched.lock().await;
        if let Some(class) = self.find_loaded_class(name) {
            return Ok(Some(class));
        }
        if fetched.is_none() {
            let start = Instant::now();
            let found = self.0.gate.find(name).await;
            self.0.counters.searched(start);
            *fetched = found.map_err(|error| Failure::at_gate(name, error))?;
        }
        let Some(Found { root, item }) = fetched.clone() else {
            return Ok(None);
        };
        drop(fetched);
        let class = self.derive(item, Some(root), subtypes).await?;
        Ok(Some(self.record(class)?))
    }

    /// Defines a class whose name must be new to this loader.
    pub(super) async fn define_once(&self, admitted: Admitted) -> Result<Arc<Class>, Failure> {
        let class = self.derive(admitted, None, None).await?;
        if Arc::ptr_eq(&self.record(class.clone())?, &class) {
            return Ok(class);
        }
        Err(Failure::Abort(Error::new(
            ErrorKind::Linkage(LinkageError::General),
            class.name(),
            format_args!("loader {} has defined it already", self.name()),
            "define the new version in a new loader",
        )))
    }

    async fn derive(
        &self,
        admitted: Admitted,
        root: Option<usize>,
        outer: Option<&Subtypes<'_>>,
    ) -> Result<Arc<Class>, Failure> {
        let (name, bytes) = (admitted.name(), admitted.bytes());
        let waiting = || std::iter::successors(outer, |subtype| subtype.outer);
        if waiting().any(|subtype| subtype.name == name && subtype.loader == self) {
            let cause = format_args!("class {name} is its own supertype");
            return Err(Fault::new(LinkageError::ClassCircularity, name, cause).into());
        }
        if let Some(outermost) = waiting().nth(MAX_HIERARCHY_DEPTH - 1) {
            return Err(Supertypes::TOO_DEEP.error(outermost.name).into());
        }
        let declaration = link::check_format(name, bytes, self.release())?;
        let (mut superclass, mut interfaces) = (None, Vec::new());
        if self.0.sees_jdk {
            let subtypes = Some(&Subtypes {
                loader: self,
                name,
                outer,
            });
            for interface in &declaration.interfaces {
                interfaces.push(self.initiate_for(interface.within(bytes), subtypes).await?);
            }
            if let Some(name) = declaration.superclass {
                superclass = Some(self.initiate_for(name.within(bytes), subtypes).await?);
            }
        }
        let home = match (&self.0.modules, root) {
            (Some(modules), Some(root)) => {
                modules
                    .home(&self.class_path().roots()[root], admitted.package())
                    .await?
            }
            _ => Home::ClassPath,
        };
        let class = Arc::new(Class {
            supertypes: Supertypes::new(superclass, interfaces)
                .map_err(|limit| limit.error(name))?,
            admitted,
            loader: Arc::downgrade(&self.0),
            root,
            home,
            declaration,
            state: LinkState::default(),
        });
        link::check_supertypes(&class, self)?;
        Ok(class)
    }
}
