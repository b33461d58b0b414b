//! Where two loaders must agree on what a name means (JVMS 5.3.4, 5.4.2).

use std::sync::Arc;

use super::lookup::MemberOf;
use super::{Failure, Finding};
use crate::classfile::descriptor;
use crate::{Class, Result};

/// Ties the loaders of `user` and of a member for each class in the member's descriptor.
///
/// A JVM notices a violation only once both loaders have loaded the name. This loads it at once, so
/// that the answer does not depend on what has run before.
pub(super) async fn impose(user: &Class, member: MemberOf<'_>) -> Result<(), Failure> {
    if user.shares_loader(member.class) {
        return Ok(());
    }
    // Only the JDK defines classes in `java.`, so all loaders agree on those.
    let names = descriptor::class_names(member.signature().descriptor);
    for name in names.filter(|name| !name.starts_with(b"java/")) {
        let loaders = [user.linking_loader()?, member.class.linking_loader()?];
        for loader in &loaders {
            loader.try_initiate(name).await?;
        }
        loaders[0].constrain(&loaders[1], name)?;
    }
    Ok(())
}

/// Imposes the constraints between each inherited method and the one that `class` selects for it.
pub(super) async fn impose_on_overrides(class: &Arc<Class>) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    for (selected, inherited) in overrides_across_loaders(class) {
        if let Err(failure) = impose(selected.class, inherited).await {
            let site = Arc::ptr_eq(selected.class, class).then_some((selected.position, 0));
            findings.push(Finding {
                site,
                fault: failure.into_fault()?,
            });
        }
    }
    Ok(findings)
}

fn overrides_across_loaders(class: &Arc<Class>) -> Vec<(MemberOf<'_>, MemberOf<'_>)> {
    let mut pairs = Vec::new();
    for supertype in class
        .ancestry()
        .filter(|supertype| !supertype.shares_loader(class))
    {
        for own in class.methods().filter(|method| method.is_virtual()) {
            let inherited = supertype.declared_method(own.signature());
            pairs.extend(
                inherited
                    .filter(|method| method.can_be_overridden_in(class))
                    .map(|method| (own, method)),
            );
        }
    }
    // A superclass's method may also implement an interface that the superclass never saw.
    if !class.is_interface() && !class.interfaces().is_empty() {
        let required = class
            .all_interfaces()
            .iter()
            .flat_map(|interface| interface.methods());
        for method in required.filter(|method| method.is_virtual()) {
            let is_inherited =
                |found: &MemberOf<'_>| found.is_virtual() && !Arc::ptr_eq(found.class, class);
            let selected = class
                .find_class_method(method.signature())
                .filter(is_inherited);
            pairs.extend(selected.map(|selected| (selected, method)));
        }
    }
    pairs.retain(|(selected, inherited)| !selected.class.shares_loader(inherited.class));
    pairs
}
