//! Delegation and definition for a Java loader.

use std::sync::Arc;
use std::time::Instant;

use classvault::name::package_of;
use classvault::{Admitted, Found, PACKAGE_ATTRIBUTES, ProtectionDomain, Step};
use foldhash::HashSet;
use jni::objects::{JObject, JString};
use jni::{Env, jni_sig, jni_str};
use parking_lot::Mutex;

use super::values::{string_of, strings};
use super::{Mount, Outcome, signers};

/// The domains and packages that the Java loader has been told of. No lock is held while it is
/// told, since Java may load classes meanwhile; it ignores what it hears twice.
#[derive(Default)]
pub(super) struct Announced {
    /// By their index in Java, each with whether Java has it yet.
    domains: Mutex<Vec<(Arc<ProtectionDomain>, bool)>>,
    packages: Mutex<HashSet<Box<str>>>,
}

/// One call of a Java loader for one class. Results are null for absence.
pub(crate) struct Request<'a, 'local> {
    env: &'a mut Env<'local>,
    mount: &'a Mount,
    /// A `SourceLoader`, or the `GatedRoots` that stand for the JDK's loader.
    loader: &'a JObject<'local>,
    name: String,
}

impl<'a, 'local> Request<'a, 'local> {
    pub(super) fn new(
        env: &'a mut Env<'local>,
        mount: &'a Mount,
        loader: &'a JObject<'local>,
        java_name: &JString<'_>,
    ) -> Outcome<Self> {
        let name = string_of(env, java_name)?;
        Ok(Self::named(env, mount, loader, name))
    }

    pub(crate) fn named(
        env: &'a mut Env<'local>,
        mount: &'a Mount,
        loader: &'a JObject<'local>,
        name: String,
    ) -> Self {
        Self {
            env,
            mount,
            loader,
            name,
        }
    }

    pub(super) fn load(&mut self, java_name: &JString<'_>) -> Outcome<JObject<'local>> {
        let mount = self.mount;
        for step in mount.routes.steps(package_of(&self.name)) {
            let class = match step {
                Step::Own => self.find(java_name)?,
                other => self.delegate(other, java_name)?,
            };
            if !class.is_null() {
                return Ok(class);
            }
        }
        Ok(JObject::null())
    }

    pub(super) fn find(&mut self, java_name: &JString<'_>) -> Outcome<JObject<'local>> {
        match self.admit()? {
            Some((class, domain)) => self.define(java_name, &class, domain),
            None => Ok(JObject::null()),
        }
    }

    /// The class, once Java has its package, and the index in Java of its domain.
    pub(crate) fn admit(&mut self) -> Outcome<Option<(Admitted, i32)>> {
        let start = Instant::now();
        let found = self.mount.wait(self.mount.gate.find(&self.name));
        self.mount.counters.searched(start);
        let Some(Found { root, item }) = found? else {
            return Ok(None);
        };
        let domain = self.announce_domain(root as i32, item.domain())?;
        self.announce_package(root as i32, &item)?;
        Ok(Some((item, domain)))
    }

    fn delegate(
        &mut self,
        step: Step<'_, usize>,
        java_name: &JString<'_>,
    ) -> Outcome<JObject<'local>> {
        let start = Instant::now();
        let class = ask(self.env, self.loader, step, java_name);
        self.mount.counters.delegated(start);
        class
    }

    fn define(
        &mut self,
        java_name: &JString<'_>,
        item: &Admitted,
        domain: i32,
    ) -> Outcome<JObject<'local>> {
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
        let arguments = [java_name.into(), (&buffer).into(), domain.into()];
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
            let grant = &self.mount.gate.class_path().roots()[root as usize].grant;
            let (signers, permissions) =
                signers::describe_domain(self.env, domain.code_source().signers(), grant)?;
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

/// Asks a loader's parent, one of its peers or the JDK. Absence is null.
pub(super) fn ask<'local>(
    env: &mut Env<'local>,
    loader: &JObject<'_>,
    step: Step<'_, usize>,
    name: &JString<'_>,
) -> Outcome<JObject<'local>> {
    let arguments = [step_number(step).into(), name.into()];
    let signature = jni_sig!((jint, JString) -> JClass);
    Ok(env
        .call_method(loader, jni_str!("fromOther"), signature, &arguments)?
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
