//! Our errors as Java's exceptions, and back.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};

use classvault::{Error, ErrorKind, Setting};
use jni::errors::Result;
use jni::objects::{JObject, JThrowable};
use jni::refs::Weak;
use jni::strings::JNIString;
use jni::{Env, jni_sig, jni_str};
use parking_lot::Mutex;

/// Other threads may fail this often while a failure is on its way out of `main`.
const MOST_REMEMBERED: usize = 256;
/// Chains of causes can be circular.
const MOST_CAUSES: usize = 100;

/// The latest `SourceException`s, each with the error that it stands for.
static THROWN: Mutex<VecDeque<(Weak<JObject<'static>>, Error)>> = Mutex::new(VecDeque::new());
static IS_JAVA_LIBRARY: AtomicBool = AtomicBool::new(false);

/// From now on, [`message_of`] is for a program that uses `classvault.jar`.
pub(crate) fn name_builder_methods() {
    IS_JAVA_LIBRARY.store(true, Ordering::Relaxed);
}

/// An exception's message. In `classvault.jar` it names the builder's methods that the remedy needs.
pub(crate) fn message_of(error: &Error) -> String {
    let is_library = IS_JAVA_LIBRARY.load(Ordering::Relaxed);
    error.worded(|setting| match setting {
        // That is the publisher's setting, wherever the vault runs.
        Setting::NoCodeSigners => Some(format!("pack --{}", setting.key())),
        _ => builder_method(setting).filter(|_| is_library),
    })
}

/// Where one method takes several settings, the call names the one that is meant.
fn builder_method(setting: Setting) -> Option<String> {
    let name = camel_case(setting);
    Some(match setting {
        Setting::ClassPath | Setting::RecordProfile => return None,
        Setting::Main => "mainClass(…)".into(),
        Setting::SignKey | Setting::SignCert => format!("signWith({name})"),
        Setting::SignCommand => format!("signWithCommand({name})"),
        Setting::Keystore | Setting::Alias => format!("signWithKeystore({name})"),
        _ => name + "(…)",
    })
}

fn camel_case(setting: Setting) -> String {
    let mut parts = setting.key().split('-');
    let mut name = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let mut letters = if part == "dir" { "directory" } else { part }.chars();
        name.extend(letters.next().map(|first| first.to_ascii_uppercase()));
        name.extend(letters);
    }
    name
}

/// The constant of Java's `PluginException.Reason`.
pub(crate) fn reason_of(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::Usage => "USAGE",
        ErrorKind::Io | ErrorKind::Unreachable | ErrorKind::Replaced => "UNAVAILABLE",
        ErrorKind::Untrusted => "UNTRUSTED",
        ErrorKind::WrongKey => "WRONG_KEY",
        ErrorKind::Rollback | ErrorKind::Expired => "STALE",
        ErrorKind::Prohibited => "PROHIBITED",
        ErrorKind::Linkage(_) | ErrorKind::ClassNotFound => "UNFIT",
        _ => "DAMAGED",
    }
}

/// Never throws `ClassNotFoundException`: other loaders would take it for absence and go on, and
/// the JVM would fail that call site for good.
pub(super) fn throw(env: &mut Env<'_>, error: Error) -> Result<()> {
    let message = message_of(&error);
    if let ErrorKind::Linkage(linkage) = error.kind() {
        let class = env.find_class(JNIString::new(format!("java/lang/{}", linkage.java_name())))?;
        return env.throw_new(&class, JNIString::new(message));
    }
    let (reason, message) = (env.new_string(reason_of(&error))?, env.new_string(message)?);
    let class = env.find_class(jni_str!("dev/classvault/SourceException"))?;
    let arguments = [(&reason).into(), (&message).into()];
    let cause = env.new_object(&class, jni_sig!((JString, JString) -> ()), &arguments)?;
    let signature = jni_sig!(() -> java.lang.RuntimeException);
    let unchecked = env.call_method(&cause, jni_str!("unchecked"), signature, &[])?;
    let unchecked = env.cast_local::<JThrowable>(unchecked.l()?)?;
    let cause = env.new_weak_ref(&cause)?;
    let mut thrown = THROWN.lock();
    thrown.truncate(MOST_REMEMBERED - 1);
    thrown.push_front((cause, error));
    env.throw(unchecked)
}

/// If the pending exception or one of its causes is one that we threw, clears it and gives its error.
pub(crate) fn take_failure(env: &mut Env<'_>) -> Result<Option<Error>> {
    let Some(pending) = env.exception_occurred() else {
        return Ok(None);
    };
    env.exception_clear();
    if let Ok(Some(error)) = find_among_causes(env, &pending) {
        return Ok(Some(error));
    }
    // An application's own `getCause` may have thrown.
    env.exception_clear();
    env.throw(pending).map(|()| None)
}

fn find_among_causes(env: &mut Env<'_>, outermost: &JThrowable<'_>) -> Result<Option<Error>> {
    let mut cause = env.new_local_ref(outermost)?;
    for _ in 0..MOST_CAUSES {
        for (ours, error) in THROWN.lock().iter() {
            if env.is_same_object(ours, &cause)? {
                return Ok(Some(error.clone()));
            }
        }
        let next = cause.get_cause(env)?;
        if next.is_null() {
            break;
        }
        env.delete_local_ref(std::mem::replace(&mut cause, next));
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_is_named_as_a_method_that_a_builder_has() {
        let builders = concat!(
            include_str!("../../java/dev/classvault/LoaderSettings.java"),
            include_str!("../../java/dev/classvault/Packer.java")
        );
        for call in Setting::ALL.iter().copied().filter_map(builder_method) {
            let method = format!(" {}(", call.split('(').next().unwrap());
            let declares = |line: &str| line.contains("public ") && line.contains(&method);
            assert!(builders.lines().any(declares), "{call}");
        }
    }
}
