//! Calls that find no method to run (JVMS 5.4.6), which a JVM notices only when it makes them.

use std::sync::Arc;

use crate::classfile::Access;
use crate::link::declaration::{CONSTRUCTOR, Signature};
use crate::link::lookup::{MemberOf, most_specific};
use crate::link::{Fault, Finding, LinkageError};
use crate::{Class, ClassLoader, Result};

/// The interface calls in `class` whose receiver is of a final class without that interface.
pub async fn misdirected_calls(class: &Arc<Class>, loader: &ClassLoader) -> Result<Vec<Finding>> {
    let mut found = Vec::new();
    for call in &class.verdict().await?.interface_calls {
        if let Some(receiver) = loader.try_initiate(&call.receiver).await?
            && receiver.access().has(Access::FINAL)
            && let Some(interface) = loader.try_initiate(&call.interface).await?
            && interface.is_interface()
            && !receiver.all_interfaces().contains(&interface)
        {
            let cause = format_args!(
                "{} does not implement {}",
                receiver.name(),
                interface.name()
            );
            let fault = Fault::of(LinkageError::IncompatibleClassChange, &receiver, cause);
            found.push(Finding {
                site: Some(call.site),
                fault,
            });
        }
    }
    Ok(found)
}

/// The methods that cannot be called on an instance of `class` in a JVM of this release.
pub fn unselectable_methods(class: &Arc<Class>, release: u16) -> Vec<(Signature<'_>, Finding)> {
    let has_constructor = class
        .methods()
        .any(|method| method.signature().name == CONSTRUCTOR);
    if class.access().has(Access::ABSTRACT) || !has_constructor {
        return Vec::new();
    }
    let mut found = Vec::new();
    let declaring = class
        .lineage()
        .filter(|each| each.declaration.methods.any_access.has(Access::ABSTRACT));
    for method in declaring
        .flat_map(|each| each.methods())
        .filter(|method| is_abstract(*method))
    {
        if select_in_classes(class, method)
            .is_none_or(|selected| Arc::ptr_eq(selected.class, method.class))
        {
            found.push(unimplemented(method));
        }
    }
    let mut left_to_defaults = Vec::new();
    for method in class
        .all_interfaces()
        .iter()
        .flat_map(|each| each.methods())
        .filter(|method| method.is_virtual())
    {
        match select_in_classes(class, method) {
            None => left_to_defaults.push(method),
            Some(selected) if selected.access().has(Access::PUBLIC) => {}
            Some(selected) => {
                found.push(finding(
                    selected,
                    LinkageError::IllegalAccess,
                    "implements an interface's method, but is not public",
                ));
            }
        }
    }
    left_to_defaults.sort_by_key(|method| method.signature());
    for candidates in left_to_defaults.chunk_by(|a, b| a.signature() == b.signature()) {
        let specific = most_specific(candidates.to_vec());
        let mut defaults = specific.iter().filter(|method| !is_abstract(**method));
        match (defaults.next(), defaults.next()) {
            (None, _) => found.push(unimplemented(specific[0])),
            (Some(_), None) => {}
            (Some(first), Some(second)) => {
                // HotSpot follows the JVMS here since Java 25.
                let error = if release < 25 {
                    LinkageError::AbstractMethod
                } else {
                    LinkageError::IncompatibleClassChange
                };
                found.push(finding(
                    *first,
                    error,
                    &format!("conflicts with the default in {}", second.class.name()),
                ));
            }
        }
    }
    found
}

/// The nearest method of `class` or a superclass that is or overrides `inherited`.
fn select_in_classes<'c>(class: &'c Arc<Class>, inherited: MemberOf<'_>) -> Option<MemberOf<'c>> {
    let mut declared = class
        .lineage()
        .filter_map(|each| each.declared_method(inherited.signature()));
    declared.find(|method| method.is_virtual() && inherited.can_be_overridden_in(method.class))
}

fn is_abstract(method: MemberOf<'_>) -> bool {
    method.access().has(Access::ABSTRACT)
}

fn unimplemented(method: MemberOf<'_>) -> (Signature<'_>, Finding) {
    finding(method, LinkageError::AbstractMethod, "is not implemented")
}

fn finding<'c>(method: MemberOf<'c>, error: LinkageError, cause: &str) -> (Signature<'c>, Finding) {
    let fault = Fault::of(error, method.class, format_args!("{method} {cause}"));
    (method.signature(), Finding { site: None, fault })
}
