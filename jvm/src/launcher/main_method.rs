//! Finding and calling `main`, through the same JDK class as the `java` command.

use std::ffi::OsString;

use classvault::{Error, ErrorKind, Manifest};
use jni::errors::Result;
use jni::objects::{JClass, JObject, JString};
use jni::strings::JNIStr;
use jni::{Env, jni_sig, jni_str};

use super::options::Options;
use crate::bridge::{Outcome, array, string_of};

const HELPER: &JNIStr = jni_str!("sun/launcher/LauncherHelper");
/// `LauncherHelper.LM_CLASS`.
const LAUNCH_BY_CLASS: i32 = 1;
/// Chains of causes can be circular.
const MOST_CAUSES: usize = 100;

/// Prints what `-XshowSettings` and `-showversion` ask for.
pub(super) fn show(env: &mut Env<'_>, options: &Options, release: u16) -> Result<()> {
    if let Some(option) = &options.settings {
        let option = env.new_string(option)?;
        // To standard error, with no sizes but those that the JVM reports.
        let none = 0_i64.into();
        let arguments = [true.into(), (&option).into(), none, none, none, true.into()];
        let (signature, count) = match release {
            8 => (
                jni_sig!((jboolean, JString, jlong, jlong, jlong, jboolean) -> ()),
                6,
            ),
            _ => (jni_sig!((jboolean, JString, jlong, jlong, jlong) -> ()), 5),
        };
        env.call_static_method(
            HELPER,
            jni_str!("showSettings"),
            signature,
            &arguments[..count],
        )?;
    }
    if let Some(to_stdout) = options.version_to_stdout {
        if release == 8 {
            let class = jni_str!("sun/misc/Version");
            env.call_static_method(class, jni_str!("println"), jni_sig!(() -> ()), &[])?;
        } else {
            let (class, print) = (jni_str!("java/lang/VersionProps"), jni_str!("print"));
            env.call_static_method(
                class,
                print,
                jni_sig!((jboolean) -> ()),
                &[(!to_stdout).into()],
            )?;
        }
    }
    Ok(())
}

/// Applies the attributes that `java -jar` honours in this release.
pub(super) fn apply_manifest(env: &mut Env<'_>, manifest: &Manifest, release: u16) -> Result<()> {
    for (attribute, open) in [("Add-Exports", false), ("Add-Opens", true)] {
        if let Some(packages) = manifest.main().get(attribute).filter(|_| release >= 9) {
            let packages = env.new_string(packages)?;
            let arguments = [(&packages).into(), open.into()];
            env.call_static_method(
                HELPER,
                jni_str!("addExportsOrOpens"),
                jni_sig!((JString, jboolean) -> ()),
                &arguments,
            )?;
        }
    }
    if release >= 22
        && manifest
            .main()
            .get("Enable-Native-Access")
            .is_some_and(|value| value == "ALL-UNNAMED")
    {
        env.call_static_method(
            jni_str!("jdk/internal/module/Modules"),
            jni_str!("addEnableNativeAccessToAllUnnamed"),
            jni_sig!(() -> ()),
            &[],
        )?;
    }
    Ok(())
}

/// Calls `main` straight from native code, so that stack traces end with it as under `java`.
pub(super) fn run(
    env: &mut Env<'_>,
    loader: &JObject<'_>,
    name: &str,
    arguments: &[OsString],
    release: u16,
) -> Outcome<()> {
    // Given a name, the jni crate would go through the context loader, which is slower.
    let helper = env.find_class(HELPER)?;
    let class = load(env, &helper, loader, name)?;
    let arguments = array(
        env,
        jni_str!("java/lang/String"),
        arguments,
        |env, argument| {
            let bytes = env.byte_array_from_slice(argument.as_encoded_bytes())?;
            let signature = jni_sig!((jboolean, jbyte[]) -> JString);
            env.call_static_method(
                &helper,
                jni_str!("makePlatformString"),
                signature,
                &[true.into(), (&bytes).into()],
            )?
            .l()
        },
    )?;
    let (is_static, has_no_parameter) = kind_of_main(env, &helper, release)?;
    let (signature, arguments) = if has_no_parameter {
        (jni_sig!(() -> ()), &[][..])
    } else {
        (jni_sig!((JString[]) -> ()), &[(&arguments).into()][..])
    };
    if is_static {
        env.call_static_method(&class, jni_str!("main"), signature, arguments)?;
    } else {
        let instance = env.new_object(&class, jni_sig!(() -> ()), &[])?;
        env.call_method(&instance, jni_str!("main"), signature, arguments)?;
    }
    Ok(())
}

/// Loads the class ourselves first, because the helper would print a refusal as a JNI error.
fn load<'local>(
    env: &mut Env<'local>,
    helper: &JClass<'_>,
    loader: &JObject<'_>,
    name: &str,
) -> Outcome<JClass<'local>> {
    let java_name = env.new_string(name)?;
    let loaded = env.call_method(
        loader,
        jni_str!("loadClass"),
        jni_sig!((JString) -> JClass),
        &[(&java_name).into()],
    );
    if let Some(thrown) = env.exception_occurred() {
        env.exception_clear();
        if env.is_instance_of(&thrown, jni_str!("java/lang/ClassNotFoundException"))? {
            return Err(Error::new(
                ErrorKind::ClassNotFound,
                name,
                "the main class is not in the application",
                "check its name, package included",
            )
            .into());
        }
        if env.is_instance_of(&thrown, jni_str!("java/lang/ClassFormatError"))?
            || env.is_instance_of(&thrown, jni_str!("java/lang/NoClassDefFoundError"))?
        {
            let text = env
                .call_method(&thrown, jni_str!("toString"), jni_sig!(() -> JString), &[])?
                .l()?;
            let text = env.cast_local::<JString>(text)?;
            let cause = format!(
                "the main class cannot be defined: {}",
                string_of(env, &text)?
            );
            return Err(Error::new(
                ErrorKind::Damaged,
                name,
                cause,
                "check that the application is complete and built for this JVM",
            )
            .into());
        }
        env.throw(thrown)?;
    }
    loaded?;
    let arguments = [true.into(), LAUNCH_BY_CLASS.into(), (&java_name).into()];
    let class = env.call_static_method(
        helper,
        jni_str!("checkAndLoadMain"),
        jni_sig!((jboolean, jint, JString) -> JClass),
        &arguments,
    )?;
    Ok(env.cast_local::<JClass>(class.l()?)?)
}

/// Whether the `main` that the helper chose is static, and whether it has no parameter.
fn kind_of_main(env: &mut Env<'_>, helper: &JClass<'_>, release: u16) -> Result<(bool, bool)> {
    match release {
        ..=20 => Ok((true, false)),
        21 => {
            let bits = env
                .get_static_field(helper, jni_str!("mainType"), jni_sig!(jint))?
                .i()?;
            // `MAIN_NONSTATIC` is 2 and `MAIN_WITHOUT_ARGS` is 1.
            Ok((bits & 2 == 0, bits & 1 != 0))
        }
        22.. => {
            let mut flag = |name| env.get_static_field(helper, name, jni_sig!(jboolean))?.z();
            Ok((
                flag(jni_str!("isStaticMain"))?,
                flag(jni_str!("noArgMain"))?,
            ))
        }
    }
}

/// Clears the pending exception if it, or one of its causes, is `failure` as it was thrown.
pub(super) fn take_if_caused_by(env: &mut Env<'_>, failure: &Error) -> Result<bool> {
    let Some(thrown) = env.exception_occurred() else {
        return Ok(false);
    };
    env.exception_clear();
    let expected = failure.to_string();
    let mut cause = env.new_local_ref(&thrown)?;
    for _ in 0..MOST_CAUSES {
        let message = cause.get_message(env)?;
        if !message.is_null() && string_of(env, &message)? == expected {
            return Ok(true);
        }
        cause = cause.get_cause(env)?;
        if cause.is_null() {
            break;
        }
    }
    env.throw(thrown).map(|()| false)
}
