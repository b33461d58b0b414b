//! A child process does not see the overlay. So where its command names one of the overlay's files,
//! it gets a path under `/proc` that leads to the file in this process's memory.
#![expect(unsafe_code, reason = "wraps one of the JDK's native methods")]

use std::ffi::c_void;
use std::sync::OnceLock;

use jni::errors::{Result, ThrowRuntimeExAndDefault};
use jni::objects::{JByteArray, JObject};
use jni::sys::{JNIEnv, jboolean, jint, jobject};
use jni::{Env, EnvUnowned, NativeMethod, jni_sig, jni_str, native_method};
use libloading::os::unix::{Library, RTLD_LAZY};

use super::tree::{self, Node};
use super::{OVERLAY, real};
use crate::bridge::{Outcome, Throw, register};
use crate::vm;

type ForkAndExec = unsafe extern "system" fn(
    *mut JNIEnv,
    jobject,
    jint,
    jobject,
    jobject,
    jobject,
    jint,
    jobject,
    jint,
    jobject,
    jobject,
    jboolean,
) -> jint;

static ORIGINAL: OnceLock<ForkAndExec> = OnceLock::new();

/// Wraps the method through which Java starts every process. HotSpot prints a warning unless a
/// class of the boot loader asks for that, so the call goes through `GlueLoader`.
pub(in crate::launcher) fn pass_files_to_children(
    env: &mut Env<'_>,
    glue: &JObject<'_>,
) -> Result<()> {
    if OVERLAY.get().is_some() {
        let class = env.get_object_class(glue)?;
        register(
            env,
            &class,
            &[native_method! { error_policy = Throw, fn wrap_fork_and_exec() }],
        )?;
        env.call_method(
            glue,
            jni_str!("passFilesToChildren"),
            jni_sig!(() -> ()),
            &[],
        )?;
    }
    Ok(())
}

fn wrap_fork_and_exec(env: &mut Env<'_>, _: JObject<'_>) -> Outcome<()> {
    // SAFETY: the JVM has loaded this library, so none of its code runs now.
    let library = unsafe { Library::open(Some("libjava.so"), RTLD_LAZY | libc::RTLD_NOLOAD) };
    for name in ["ProcessImpl", "UNIXProcess"] {
        let symbol = format!("Java_java_lang_{name}_forkAndExec");
        // SAFETY: the registration below fails unless the method has this type.
        let found = library
            .iter()
            .find_map(|it| unsafe { it.get::<ForkAndExec>(symbol.as_bytes()) }.ok());
        let Some(original) = found else { continue };
        ORIGINAL.get_or_init(|| *original);
        let class = vm::boot_class(
            env,
            &jni::strings::JNIString::new(format!("java/lang/{name}")),
        )?;
        // SAFETY: the function's type agrees with the signature.
        let wrapper = unsafe {
            let signature = jni_str!("(I[B[B[BI[BI[B[IZ)I");
            NativeMethod::from_raw_parts(
                jni_str!("forkAndExec"),
                signature,
                fork_and_exec as *mut c_void,
            )
        };
        // With another signature, a child is told that the file does not exist.
        if class.is_null() || register(env, &class, &[wrapper]).is_err() {
            env.exception_clear();
        }
    }
    Ok(())
}

unsafe extern "system" fn fork_and_exec(
    raw: *mut JNIEnv,
    this: jobject,
    mode: jint,
    helper: jobject,
    program: jobject,
    arguments: jobject,
    argument_count: jint,
    variables: jobject,
    variable_count: jint,
    folder: jobject,
    descriptors: jobject,
    joins_streams: jboolean,
) -> jint {
    // SAFETY: the JVM passes its environment and byte arrays, of which the folder may be null. The
    // new arrays are local references of this call.
    unsafe {
        let translated = EnvUnowned::from_raw(raw).with_env(|env| {
            let read = |array: jobject| match array.is_null() {
                true => Ok(Vec::new()),
                false => env.convert_byte_array(JByteArray::from_raw(env, array)),
            };
            let (folder, texts) = (read(folder)?, [read(program)?, read(arguments)?]);
            let folder = folder.strip_suffix(&[0]).unwrap_or_default();
            if let Some((path, Node::Folder(_))) = tree::find(folder) {
                real::create_folders(path);
            }
            let [program, arguments] =
                texts.map(|text| env.byte_array_from_slice(&translate(&text, folder)));
            Result::Ok(Some((program?.into_raw(), arguments?.into_raw())))
        });
        match (
            translated.resolve::<ThrowRuntimeExAndDefault>(),
            ORIGINAL.get(),
        ) {
            (Some((program, arguments)), Some(original)) => original(
                raw,
                this,
                mode,
                helper,
                program,
                arguments,
                argument_count,
                variables,
                variable_count,
                folder,
                descriptors,
                joins_streams,
            ),
            _ => -1,
        }
    }
}

/// Replaces the paths in C strings, which may stand alone, in a list or after an option.
fn translate(texts: &[u8], folder: &[u8]) -> Vec<u8> {
    let mut translated = Vec::with_capacity(texts.len());
    for piece in texts.split_inclusive(|byte| b"\0:=".contains(byte)) {
        let (word, separator) = piece.split_at(piece.len() - 1);
        // A bare name is as likely to be a command or any other word.
        let is_path = word.contains(&b'/') || word.ends_with(b".jar");
        let path = match word.starts_with(b"/") || folder.is_empty() {
            true => word.to_vec(),
            false => [folder, b"/", word].concat(),
        };
        let file = match tree::find(&path).filter(|_| is_path) {
            Some((_, Node::File(file))) => Some(file),
            Some((_, Node::Folder(folder))) => folder.as_jar.as_ref(),
            None => None,
        };
        let lasting = file.and_then(|file| file.lasting_path());
        translated.extend(lasting.as_ref().map_or(word, |path| path.as_bytes()));
        translated.extend(separator);
    }
    translated
}
