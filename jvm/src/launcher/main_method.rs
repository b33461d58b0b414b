//! Finding and calling `main`, through the same JDK class as the `java` command.

use std::ffi::OsString;
use std::path::Path;

use classvault::{Error, ErrorKind, Manifest, Setting};
use jni::errors::Result;
use jni::objects::{JClass, JObject, JString};
use jni::strings::JNIStr;
use jni::{Env, jni_sig, jni_str};

use super::application::Start;
use super::java_command::MOUNT;
use super::options::Options;
use crate::bridge::{Outcome, array, string_of};

const HELPER: &JNIStr = jni_str!("sun/launcher/LauncherHelper");
/// `LauncherHelper.LM_CLASS`.
const LAUNCH_BY_CLASS: i32 = 1;
/// `LauncherHelper.LM_MODULE`.
const LAUNCH_BY_MODULE: i32 = 3;
/// Manifest attributes that permit something, each with its first Java version and its method.
const FOR_UNNAMED_MODULES: [(&str, u16, &JNIStr); 2] = [
    (
        "Enable-Native-Access",
        22,
        jni_str!("addEnableNativeAccessToAllUnnamed"),
    ),
    (
        "Enable-Final-Field-Mutation",
        26,
        jni_str!("addEnableFinalMutationToAllUnnamed"),
    ),
];

/// Prints what `-XshowSettings` and `-showversion` ask for.
pub(super) fn show(env: &mut Env<'_>, options: &Options, java_version: u16) -> Result<()> {
    if let Some(option) = &options.settings {
        let option = env.new_string(option)?;
        // To standard error, with no sizes but those that the JVM reports.
        let none = 0_i64.into();
        let arguments = [true.into(), (&option).into(), none, none, none, true.into()];
        let (signature, count) = match java_version {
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
        if java_version == 8 {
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

/// Applies the attributes that `java -jar` honours in this version of Java.
pub(super) fn apply_manifest(
    env: &mut Env<'_>,
    manifest: &Manifest,
    java_version: u16,
) -> Result<()> {
    for (attribute, open) in [("Add-Exports", false), ("Add-Opens", true)] {
        if let Some(packages) = manifest.main().get(attribute).filter(|_| java_version >= 9) {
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
    for (attribute, since, method) in FOR_UNNAMED_MODULES {
        let value = manifest.main().get(attribute);
        if java_version >= since && value == Some("ALL-UNNAMED") {
            let modules = jni_str!("jdk/internal/module/Modules");
            env.call_static_method(modules, method, jni_sig!(() -> ()), &[])?;
        }
    }
    Ok(())
}

/// Starts the `Launcher-Agent-Class` of a JAR, as `java -jar` does.
pub(super) fn start_agent(env: &mut Env<'_>, jar: &Path) -> Result<()> {
    let path = env.new_string(jar.to_string_lossy())?;
    let class = env.find_class(jni_str!("sun/instrument/InstrumentationImpl"))?;
    env.call_static_method(
        &class,
        jni_str!("loadAgent"),
        jni_sig!((JString) -> ()),
        &[(&path).into()],
    )?;
    Ok(())
}

/// Calls `main` straight from native code, so that stack traces end with it as under `java`.
pub(super) fn run(
    env: &mut Env<'_>,
    loader: &JObject<'_>,
    start: &Start,
    arguments: &[OsString],
    java_version: u16,
) -> Outcome<()> {
    // Given a name, the jni crate would go through the context loader, which is slower.
    let helper = env.find_class(HELPER)?;
    let (mode, what) = match (&start.main_module, &*start.main_class) {
        (Some(module), "") => (LAUNCH_BY_MODULE, module.clone()),
        (Some(module), class) => (LAUNCH_BY_MODULE, format!("{module}/{class}")),
        (None, class) => (LAUNCH_BY_CLASS, class.to_owned()),
    };
    if !start.main_class.is_empty() {
        load(env, loader, &start.main_class, java_version)?;
    }
    let what = env.new_string(what)?;
    let class = env.call_static_method(
        &helper,
        jni_str!("checkAndLoadMain"),
        jni_sig!((jboolean, jint, JString) -> JClass),
        &[true.into(), mode.into(), (&what).into()],
    )?;
    let class = env.cast_local::<JClass>(class.l()?)?;
    let arguments = array(
        env,
        jni_str!("java/lang/String"),
        arguments,
        |env, argument| {
            if let Some(text) = crate::os::argument_text(argument) {
                return env.new_string(text).map(Into::into);
            }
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
    let (is_static, has_no_parameter) = kind_of_main(env, &helper, java_version)?;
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
fn load(env: &mut Env<'_>, loader: &JObject<'_>, name: &str, java_version: u16) -> Outcome<()> {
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
        if let Some(needed) = java_version_of(name).filter(|needed| *needed > java_version) {
            let cause = format!("needs Java {needed}, and this is Java {java_version}");
            let remedy = format!("name a JDK {needed} or later, or set JAVA_HOME to one");
            let error = Error::new(ErrorKind::Usage, name, cause, remedy);
            return Err(error.with_setting(Setting::JavaHome).into());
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
    Ok(())
}

/// The Java version that one of the application's classes was compiled for (JVMS 4.1).
fn java_version_of(name: &str) -> Option<u16> {
    let class = pollster::block_on(MOUNT.get()?.gate.find(name)).ok()??;
    let major = class.item.bytes().get(6..8)?.try_into().ok()?;
    u16::from_be_bytes(major).checked_sub(44)
}

/// Whether the `main` that the helper chose is static, and whether it has no parameter.
fn kind_of_main(env: &mut Env<'_>, helper: &JClass<'_>, java_version: u16) -> Result<(bool, bool)> {
    match java_version {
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
