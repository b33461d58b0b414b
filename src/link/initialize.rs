//! The order of initialisation (JVMS 5.5). Running `<clinit>` is a JVM's work.

use std::sync::Arc;

use foldhash::HashSet;

use super::LinkageError;
use crate::classfile::Access;
use crate::{Class, Error, ErrorKind, Result};

impl Class {
    /// The classes that a JVM initialises when it initialises this one, in order: its superclass,
    /// then its interfaces that have default methods, then the class. An interface stands alone.
    pub fn initialization_order(self: &Arc<Self>) -> Vec<Arc<Self>> {
        if self.is_interface() {
            return vec![self.clone()];
        }
        let (mut order, mut visited) = (Vec::new(), HashSet::default());
        for class in self.lineage().collect::<Vec<_>>().into_iter().rev() {
            add_interfaces(class, &mut order, &mut visited);
            order.push(class.clone());
        }
        order
    }

    /// Links the class, and calls `run` for each class in its
    /// [`initialization_order`](Self::initialization_order) that nobody has run yet.
    ///
    /// Each class is run once, and racing tasks wait for it. If `run` fails, so does this call, and
    /// each later one that needs that class fails with `NoClassDefFoundError`.
    pub async fn initialize(
        self: &Arc<Self>,
        mut run: impl FnMut(&Arc<Self>) -> Result<()>,
    ) -> Result<()> {
        self.link().await?;
        for class in self.initialization_order() {
            let mut ran_here = false;
            let once = class.state.initialization.get_or_init(|| async {
                ran_here = true;
                run(&class)
            });
            match once.await {
                Ok(()) => {}
                Err(error) if ran_here => return Err(error.clone()),
                Err(error) => {
                    return Err(Error::new(
                        ErrorKind::Linkage(LinkageError::NoClassDefFound),
                        self.name(),
                        format_args!("{} failed to initialise: {}", class.name(), error.reason()),
                        "mend that, and load the class in a new loader",
                    ));
                }
            }
        }
        Ok(())
    }
}

fn add_interfaces(class: &Class, order: &mut Vec<Arc<Class>>, visited: &mut HashSet<*const Class>) {
    for interface in class.interfaces() {
        if visited.insert(Arc::as_ptr(interface)) {
            add_interfaces(interface, order, visited);
            if interface
                .methods()
                .any(|method| !method.access().has_any(Access::ABSTRACT | Access::STATIC))
            {
                order.push(interface.clone());
            }
        }
    }
}
