//! The native method behind `Packer`.

use std::cell::RefCell;
use std::path::Path;
use std::process::Command;

use classvault::Result;
use classvault_providers::jdk::JavaHome;
use classvault_providers::pack::{LeftOut, PackContext, pack};
use jni::objects::{JClass, JObjectArray, JString};
use jni::{Env, NativeMethod, native_method};

use super::config::BuilderSettings;
use crate::bridge::{Outcome, Throw, string_array, string_of};

pub(super) const METHODS: &[NativeMethod] = static_methods! {
    fn write_vault(settings: JString) -> [JString[]];
};

fn write_vault<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    settings: JString<'local>,
) -> Outcome<JObjectArray<'local, JString<'local>>> {
    let notices = write(&string_of(env, &settings)?)?;
    string_array(env, &notices)
}

/// Gives the notices, a line each.
fn write(json: &str) -> Result<Vec<String>> {
    let settings = BuilderSettings::parse(json)?;
    let (mut access, mut config) = (settings.config()?, settings.pack);
    config.passphrase_file = config.passphrase_file.or(access.passphrase_file.take());
    access.locations = config.input.iter().map(Into::into).collect();
    let opener = access.opener()?;
    let notices = RefCell::new(Vec::new());
    let left_out = |item: &LeftOut| notices.borrow_mut().push(item.to_string());
    let library = settings.native_library.unwrap_or_default();
    let launcher = |config: &Path, java: &JavaHome| preloaded_java(&library, config, java);
    let mut context = PackContext::new(&opener, &left_out);
    context.secret_files = access.secret_files().collect();
    context.launcher = &launcher;
    let report = pack(&config, &context)?;
    Ok([notices.take(), report.notices].concat())
}

/// The JAR has no executable, so its library takes over a `java` process. `LD_PRELOAD` ends a path
/// at a space or a colon, which a descriptor's does not have.
fn preloaded_java(library: &Path, config: &Path, java: &JavaHome) -> Command {
    let mut command = Command::new("/bin/sh");
    let script = r#"exec 9<"$0" && LD_PRELOAD="/proc/self/fd/9:${LD_PRELOAD:-}" exec "$1" "$2""#;
    command.args(["-c", script]).arg(library);
    command.arg(java.path().join("bin/java")).arg(config);
    command
}
