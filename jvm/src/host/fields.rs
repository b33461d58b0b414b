//! The JDK's private fields, through which Java's `Pins` finds what holds a loader.

use jni::errors::{Error, Result};
use jni::objects::{JClass, JObject};
use jni::signature::RuntimeFieldSignature;
use jni::strings::JNIString;
use jni::{Env, JValue};

/// Null if this JDK has no such field. The owner of a static field is its class.
pub(super) fn read<'local>(
    env: &mut Env<'local>,
    owner: JObject<'local>,
    name: &str,
    descriptor: &str,
) -> Result<JObject<'local>> {
    let (name, descriptor) = (
        JNIString::new(name),
        RuntimeFieldSignature::from_str(descriptor)?,
    );
    let value = match env.as_cast::<JClass>(&owner) {
        Ok(class) => env.get_static_field(&*class, &name, descriptor.field_signature()),
        Err(_) => env.get_field(&owner, &name, descriptor.field_signature()),
    };
    match value {
        Err(Error::FieldNotFound { .. }) => {
            env.exception_clear();
            Ok(JObject::null())
        }
        value => value?.l(),
    }
}

pub(super) fn clear(
    env: &mut Env<'_>,
    owner: &JObject<'_>,
    name: &str,
    descriptor: &str,
) -> Result<()> {
    let descriptor = RuntimeFieldSignature::from_str(descriptor)?;
    let null = JObject::null();
    env.set_field(
        owner,
        JNIString::new(name),
        descriptor.field_signature(),
        JValue::Object(&null),
    )
}
