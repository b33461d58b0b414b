//! Signers as Java's `CodeSigner`s.

use classvault::security::{Certificate, Grant, Signer, Signers};
use jni::errors::Result;
use jni::objects::{JObject, JObjectArray};
use jni::{Env, jni_sig, jni_str};

use super::values::{array, strings};

/// A `CodeSigner[]`, or null for no signers, as the JDK has it.
pub(super) fn to_java<'local>(
    env: &mut Env<'local>,
    signers: &Signers,
) -> Result<JObjectArray<'local>> {
    if signers.is_empty() {
        return Ok(JObjectArray::default());
    }
    array(
        env,
        jni_str!("java/security/CodeSigner"),
        signers.iter(),
        code_signer,
    )
}

/// The signers that a root's classes report, and a class, name and actions for each permission.
pub(crate) fn describe_domain<'local>(
    env: &mut Env<'local>,
    signers: &Signers,
    grant: &Grant,
) -> Result<(JObjectArray<'local>, JObjectArray<'local>)> {
    let signers = match grant.reports_signers() {
        true => to_java(env, signers)?,
        false => JObjectArray::default(),
    };
    let permissions = grant.permissions().iter();
    let parts = permissions.flat_map(|it| [Some(&it.class), it.name.as_ref(), it.actions.as_ref()]);
    Ok((signers, strings(env, parts.collect::<Vec<_>>())?))
}

fn code_signer<'local>(env: &mut Env<'local>, signer: &Signer) -> Result<JObject<'local>> {
    let chain = encodings(env, signer.chain())?;
    let stamp = signer.timestamp();
    let millis = stamp.map_or(0, |it| it.time().as_millisecond());
    let authority = encodings(env, stamp.map_or(&[], |it| it.chain()))?;
    let class = env.find_class(jni_str!("dev/classvault/internal/LazyCertPath"))?;
    env.call_static_method(
        &class,
        jni_str!("signer"),
        jni_sig!((jbyte[][], jlong, jbyte[][]) -> java.security.CodeSigner),
        &[(&chain).into(), millis.into(), (&authority).into()],
    )?
    .l()
}

fn encodings<'local>(env: &mut Env<'local>, chain: &[Certificate]) -> Result<JObjectArray<'local>> {
    array(env, jni_str!("[B"), chain, |env, certificate| {
        env.byte_array_from_slice(certificate.der()).map(Into::into)
    })
}
