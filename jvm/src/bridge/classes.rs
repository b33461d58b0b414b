//! Delegation and definition for a Java loader.

use std::sync::Arc;
use std::time::Instant;

use classvault::name::package_of;
use classvault::{Admitted, Found, PACKAGE_ATTRIBUTES, ProtectionDomain, Step};
use foldhash::HashSet;
use jni::objects::{JObject, JString};
use jni::strings::JNIString;
use jni::{Env, jni_sig, jni_str};
use parking_lot::Mutex;

use super::values::{string_of, strings};
use super::{Mount, Outcome, signers};
use crate::vm;

/// The domains and packages that the Java loader has been told of. No lock is held while it is
/// told, since Java may load classes meanwhile; it ignores what it hears twice.
#[derive(Default)]
pub(super) struct Announced {
    /// By their index in Java, each with whether Java has it yet.
    domains: Mutex<Vec<(Arc<ProtectionDomain>, bool)>>,
    packages: Mutex<HashSet<Box<str>>>,
}

/// One call of a Java loader for one class. Results are null for absence.
pub(super) struct Request<'a, 'local> {
    env: &'a mut Env<'local>,
    mount: &'a Mount,
    loader: &'a JObject<'local>,
    java_name: &'a JString<'local>,
    name: String,
}

impl<'a, 'local> Request<'a, 'local> {
    pub(super) fn new(
        env: &'a mut Env<'local>,
        mount: &'a Mount,
        loader: &'a JObject<'local>,
        java_name: &'a JString<'local>,
    ) -> Outcome<Self> {
        Ok(Self {
            name: string_of(env, java_name)?,
            env,
            mount,
            loader,
            java_name,
        })
    }

    pub(super) fn load(&mut self) -> Outcome<JObject<'local>> {
        let (mount, package) = (self.mount, package_of(&self.name));
        let parent_comes_last = match &mount.jdk_parent {
            Some(parent) => !parent.has_package(self.env, package)?,
            None => false,
        };
        for step in mount.routes.steps(package) {
            let class = match step {
                Step::Own => self.find()?,
                Step::Parent if parent_comes_last => self.ask_boot_loader()?,
                Step::Parent => self.ask_parent(false)?,
                Step::Jdk | Step::Peer(_) => self.ask_other(step)?,
            };
            if !class.is_null() {
                return Ok(class);
            }
        }
        match &mount.jdk_parent {
            Some(parent) if parent_comes_last && parent.has_agent_jars(self.env)? => {
                self.ask_parent(true)
            }
            _ => Ok(JObject::null()),
        }
    }

    pub(super) fn find(&mut self) -> Outcome<JObject<'local>> {
        let start = Instant::now();
        let found = self.mount.wait(self.mount.gate.find(&self.name));
        self.mount.counters.searched(start);
        match found? {
            Some(found) => self.define(&found),
            None => Ok(JObject::null()),
        }
    }

    fn ask_parent(&mut self, is_last: bool) -> Outcome<JObject<'local>> {
        let start = Instant::now();
        let class = from_parent(self.env, self.loader, self.java_name, is_last);
        self.mount.counters.delegated(start);
        class
    }

    /// Only Java's `RoutedLoader` has routes with these steps.
    fn ask_other(&mut self, step: Step<'_, usize>) -> Outcome<JObject<'local>> {
        let start = Instant::now();
        let class = self.env.call_method(
            self.loader,
            jni_str!("fromOther"),
            jni_sig!((jint, JString) -> JClass),
            &[step_number(step).into(), self.java_name.into()],
        );
        self.mount.counters.delegated(start);
        Ok(class?.l()?)
    }

    fn ask_boot_loader(&mut self) -> Outcome<JObject<'local>> {
        // The JVM would take these for an internal name and an array, which `loadClass` does not.
        if self.name.contains(['/', '[']) {
            return Ok(JObject::null());
        }
        let start = Instant::now();
        let class = vm::boot_class(self.env, &JNIString::new(self.name.replace('.', "/")));
        self.mount.counters.delegated(start);
        Ok(class?.into())
    }

    fn define(&mut self, Found { root, item }: &Found<Admitted>) -> Outcome<JObject<'local>> {
        let root = *root as i32;
        let domain = self.announce_domain(root, item.domain())?;
        self.announce_package(root, item)?;
        let bytes = item.bytes();
        #[expect(
            unsafe_code,
            reason = "lends the bytes to the JVM without a copy in its heap"
        )]
        // SAFETY: `bytes` outlives the call below. `define` gives the buffer only to
        // `ClassLoader.defineClass`, which neither writes to it nor keeps it.
        let buffer = unsafe {
            self.env
                .new_direct_byte_buffer(bytes.as_ptr().cast_mut(), bytes.len())
        }?;
        let arguments = [self.java_name.into(), (&buffer).into(), domain.into()];
        let class = self.env.call_method(
            self.loader,
            jni_str!("define"),
            jni_sig!((JString, java.nio.ByteBuffer, jint) -> JClass),
            &arguments,
        )?;
        self.mount.counters.defined();
        Ok(class.l()?)
    }

    /// Gives the domain's index in Java.
    fn announce_domain(&mut self, root: i32, domain: &Arc<ProtectionDomain>) -> Outcome<i32> {
        let all = &self.mount.announced.domains;
        let mut domains = all.lock();
        let index = domains
            .iter()
            .position(|(known, _)| Arc::ptr_eq(known, domain))
            .unwrap_or_else(|| {
                domains.push((domain.clone(), false));
                domains.len() - 1
            });
        if !domains[index].1 {
            drop(domains);
            let signers = signers::to_java(self.env, domain.code_source().signers())?;
            let parts = domain
                .permissions()
                .iter()
                .flat_map(|p| [Some(&p.class), p.name.as_ref(), p.actions.as_ref()]);
            let permissions = strings(self.env, parts.collect::<Vec<_>>())?;
            self.env.call_method(
                self.loader,
                jni_str!("addDomain"),
                jni_sig!((jint, jint, java.security.CodeSigner[], JString[]) -> ()),
                &[
                    (index as i32).into(),
                    root.into(),
                    (&signers).into(),
                    (&permissions).into(),
                ],
            )?;
            all.lock()[index].1 = true;
        }
        Ok(index as i32)
    }

    fn announce_package(&mut self, root: i32, class: &Admitted) -> Outcome<()> {
        let (package, announced) = (class.package(), &self.mount.announced.packages);
        if package.name().is_empty() || announced.lock().contains(package.name()) {
            return Ok(());
        }
        let name = self.env.new_string(package.name())?;
        let attributes = strings(
            self.env,
            PACKAGE_ATTRIBUTES.map(|key| package.attribute(key)),
        )?;
        // The gate admits a class to a sealed package only from the root that sealed it.
        let sealing_root = if package.sealed_to().is_some() {
            root
        } else {
            -1
        };
        let arguments = [(&name).into(), (&attributes).into(), sealing_root.into()];
        self.env.call_method(
            self.loader,
            jni_str!("addPackage"),
            jni_sig!((JString, JString[], jint) -> ()),
            &arguments,
        )?;
        announced.lock().insert(package.name().into());
        Ok(())
    }
}

/// Asks a loader's parent. Absence is null, or with `is_last` the parent's own exception.
pub(super) fn from_parent<'local>(
    env: &mut Env<'local>,
    loader: &JObject<'_>,
    name: &JString<'_>,
    is_last: bool,
) -> Outcome<JObject<'local>> {
    let arguments = [name.into(), is_last.into()];
    Ok(env
        .call_method(
            loader,
            jni_str!("fromParent"),
            jni_sig!((JString, jboolean) -> JClass),
            &arguments,
        )?
        .l()?)
}

/// A step as Java's `RoutedLoader` writes it.
pub(crate) fn step_number(step: Step<'_, usize>) -> i32 {
    match step {
        Step::Jdk => -1,
        Step::Parent => -2,
        Step::Own => -3,
        Step::Peer(index) => *index as i32,
    }
}
