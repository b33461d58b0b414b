//! Resolves one class, field, method or descriptor, and checks that the instruction can use it.

use std::sync::Arc;

use super::{Keep, Request, Resolver};
use crate::Class;
use crate::classfile::opcode::*;
use crate::classfile::{Access, Constant, MemberKind, MemberRef, descriptor, major_version};
use crate::link::LinkageError::{self, *};
use crate::link::access::{require_class_access, require_member_access};
use crate::link::declaration::{CONSTRUCTOR, OBJECT, Signature};
use crate::link::lookup::{MemberOf, show_qualified};
use crate::link::reference::Target;
use crate::link::{Failure, Fault, constraints};

type Resolved<T> = Result<T, Failure>;

impl Resolver<'_> {
    /// A constant of the wrong kind gives no target here; the verifier reports it.
    pub(super) async fn target(&mut self, request: Request) -> Resolved<Option<Target>> {
        let is_kept = self.keep == Keep::Everything;
        match self.pool.get(request.index) {
            Some(Constant::Class(_)) => {
                let Some(class) = self.class_at(request.index).await? else {
                    return Ok(None);
                };
                if request.opcode == NEW && class.access().has(Access::ABSTRACT) {
                    let cause = format_args!("{} is abstract, but is instantiated", class.name());
                    return Err(Fault::of(Instantiation, class, cause).into());
                }
                Ok(is_kept.then(|| Target::class(class)))
            }
            Some(Constant::Utf8(descriptor)) if request.opcode == LDC => {
                self.types_in(descriptor).await.map(|()| None)
            }
            _ => match self.pool.member(request.index) {
                Some(member) => self.member(member, request).await,
                None => Ok(None),
            },
        }
    }

    /// The class that a class constant names, itself or as the element of an array.
    async fn class_at(&mut self, index: u16) -> Resolved<Option<&Arc<Class>>> {
        let name = self.pool.class_name(index).and_then(|name| match name {
            [b'[', ..] => descriptor::class_name(name),
            _ => Some(name),
        });
        let Some(name) = name else {
            return Ok(None);
        };
        if self.classes[usize::from(index)].is_none() {
            self.classes[usize::from(index)] = Some(self.accessible(name).await?);
        }
        Ok(self.classes[usize::from(index)].as_ref())
    }

    async fn accessible(&self, name: &[u8]) -> Resolved<Arc<Class>> {
        let class = self.loader.initiate(name).await?;
        require_class_access(self.class, self.loader, &class)?;
        Ok(class)
    }

    /// Making a `MethodType` resolves every class in it, which a plain call does not.
    async fn types_in(&self, descriptor: &[u8]) -> Resolved<()> {
        for name in descriptor::class_names(descriptor).filter(|name| *name != OBJECT) {
            self.accessible(name).await?;
        }
        Ok(())
    }

    async fn member(
        &mut self,
        wanted: MemberRef<'_>,
        request: Request,
    ) -> Resolved<Option<Target>> {
        self.class_at(wanted.class).await?;
        let is_array = self
            .pool
            .class_name(wanted.class)
            .is_some_and(|name| name.starts_with(b"["));
        let named = match &self.classes[usize::from(wanted.class)] {
            Some(class) if !is_array => class,
            _ => &self.accessible(OBJECT).await?,
        };
        let signature = Signature::new(wanted.name, wanted.descriptor);
        self.budget
            .spend(named.search_cost(signature))
            .map_err(|limit| limit.error(self.class.name()))?;
        let member = match polymorphic_method(named, wanted) {
            Some(method) => self.types_in(wanted.descriptor).await.map(|()| method)?,
            None => find(named, wanted.kind, signature)?,
        };
        // An array's `clone` is public, unlike the one of `Object` that stands in for it.
        if !(is_array && wanted.name == b"clone") {
            require_member_access(self.class, self.loader, named, member).await?;
        }
        constraints::impose(self.class, member).await?;
        match self.misuse(named, member, request) {
            Some((error, cause)) => {
                Err(Fault::of(error, member.class, format_args!("{member} {cause}")).into())
            }
            None => Ok((self.keep == Keep::Everything).then(|| Target::member(member))),
        }
    }

    /// The linking exceptions of the instruction itself (JVMS 6.5).
    fn misuse(
        &self,
        named: &Arc<Class>,
        member: MemberOf<'_>,
        request: Request,
    ) -> Option<(LinkageError, &'static str)> {
        let (access, user) = (member.access(), self.class);
        let may_write_final = || {
            Arc::ptr_eq(member.class, user)
                && (request.is_licensed || user.declaration.major_version < major_version(9))
        };
        let is_static = access.has(Access::STATIC);
        Some(match request.opcode {
            GETSTATIC | PUTSTATIC | INVOKESTATIC if !is_static => {
                (IncompatibleClassChange, "is not static")
            }
            GETFIELD..=INVOKESPECIAL | INVOKEINTERFACE if is_static => {
                (IncompatibleClassChange, "is static")
            }
            PUTSTATIC | PUTFIELD if access.has(Access::FINAL) && !may_write_final() => {
                (IllegalAccess, "is final, but is assigned")
            }
            INVOKESPECIAL
                if !request.is_licensed
                    && self
                        .special_target(named, member)
                        .access()
                        .has(Access::ABSTRACT) =>
            {
                (AbstractMethod, "is abstract, but is called through super")
            }
            _ => return None,
        })
    }

    /// A call through `super` searches from the direct superclass, whichever superclass it names.
    fn special_target<'c>(&'c self, named: &Arc<Class>, resolved: MemberOf<'c>) -> MemberOf<'c> {
        let superclass = self
            .class
            .superclass()
            .filter(|superclass| resolved.is_virtual() && superclass.is_subclass_of(named));
        superclass
            .and_then(|superclass| superclass.find_method(resolved.signature()))
            .unwrap_or(resolved)
    }
}

fn find<'c>(
    named: &'c Arc<Class>,
    kind: MemberKind,
    signature: Signature<'_>,
) -> Result<MemberOf<'c>, Arc<Fault>> {
    let (found, error, noun) = match (kind, named.is_interface()) {
        (MemberKind::Field, _) => (named.find_field(signature), NoSuchField, "field"),
        (MemberKind::Method, false) if signature.name == CONSTRUCTOR => (
            named.declared_method(signature),
            NoSuchMethod,
            "constructor",
        ),
        (MemberKind::Method, false) | (MemberKind::InterfaceMethod, true) => {
            (named.find_method(signature), NoSuchMethod, "method")
        }
        (_, is_interface) => {
            let [actual, expected] = if is_interface {
                ["an interface", "a class"]
            } else {
                ["a class", "an interface"]
            };
            let cause = format_args!("{} is {actual}, but is called as {expected}", named.name());
            return Err(Fault::of(IncompatibleClassChange, named, cause));
        }
    };
    found.ok_or_else(|| {
        Fault::of(
            error,
            named,
            format_args!("{noun} {} is missing", show_qualified(named, signature)),
        )
    })
}

/// The methods of `MethodHandle` and `VarHandle` that accept any descriptor (JVMS 2.9.3).
fn polymorphic_method<'c>(named: &'c Arc<Class>, wanted: MemberRef<'_>) -> Option<MemberOf<'c>> {
    let is_handle = matches!(
        named.internal_name(),
        b"java/lang/invoke/MethodHandle" | b"java/lang/invoke/VarHandle"
    );
    if !is_handle || wanted.kind != MemberKind::Method {
        return None;
    }
    named.methods().find(|method| {
        method.signature().name == wanted.name
            && method.access().has(Access::NATIVE | Access::VARARGS)
    })
}
