//! Access control (JVMS 5.4.4).

use std::sync::Arc;

use super::lookup::MemberOf;
use super::{Failure, Fault, LinkageError};
use crate::classfile::Access;
use crate::loader::Home;
use crate::{Class, ClassLoader, Result};

/// Requires that `user`, which `loader` defines, may name `target`.
pub(super) fn require_class_access(
    user: &Class,
    loader: &ClassLoader,
    target: &Class,
) -> Result<(), Arc<Fault>> {
    let package = target.package().name();
    let cause = match &target.home {
        _ if user.shares_package(target) => return Ok(()),
        _ if !target.access().has(Access::PUBLIC) => {
            format!("class {} is package-private", target.name())
        }
        // The JDK's modules export to each other what they need.
        Home::Concealed(module) if !user.is_in_jdk() && !loader.has_added_export(package) => {
            format!("module {module} does not export {package}")
        }
        _ => return Ok(()),
    };
    Err(Fault::of(LinkageError::IllegalAccess, target, cause))
}

/// Requires that `user` may use a member that it names through the class `named`.
pub(super) async fn require_member_access(
    user: &Arc<Class>,
    loader: &ClassLoader,
    named: &Arc<Class>,
    member: MemberOf<'_>,
) -> Result<(), Failure> {
    let (access, owner) = (member.access(), member.class);
    if access.has(Access::PUBLIC) || Arc::ptr_eq(user, owner) {
        return Ok(());
    }
    let (is_allowed, visibility) = if access.has(Access::PRIVATE) {
        let are_nestmates = user.shares_package(owner)
            && nest_host(user, loader).await? == nest_host(owner, loader).await?;
        (are_nestmates, "private")
    } else if access.has(Access::PROTECTED) {
        let is_related = || {
            access.has(Access::STATIC) || user.is_subclass_of(named) || named.is_subclass_of(user)
        };
        let inherits = !user.is_interface() && user.is_subclass_of(owner) && is_related();
        (inherits || user.shares_package(owner), "protected")
    } else {
        (user.shares_package(owner), "package-private")
    };
    if is_allowed {
        return Ok(());
    }
    Err(Fault::of(
        LinkageError::IllegalAccess,
        owner,
        format_args!("{member} is {visibility}"),
    )
    .into())
}

/// A class whose claim to a host is not borne out is its own host.
async fn nest_host(class: &Arc<Class>, loader: &ClassLoader) -> Result<Arc<Class>> {
    if let Some(claimed) = class.declaration.kin.nest_host
        && let Some(host) = loader.try_initiate(claimed.within(class.bytes())).await?
        && host.shares_package(class)
        && host.lists(&host.declaration.kin.nest_members, class)
    {
        return Ok(host);
    }
    Ok(class.clone())
}
