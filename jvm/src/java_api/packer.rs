//! The native method behind `Packer`.

use std::cell::RefCell;
use std::path::PathBuf;

use classvault::{Error, ErrorKind, Result};
use classvault_providers::keys::ReaderKey;
use classvault_providers::open::Opener;
use classvault_providers::pack::{LeftOut, PackConfig, PackContext, pack};
use jni::objects::{JClass, JObjectArray, JString};
use jni::{Env, NativeMethod, native_method};
use serde::Deserialize;

use super::settings::string_array;
use crate::bridge::{Outcome, Throw, string_of};

pub(super) const METHODS: &[NativeMethod] = static_methods! {
    fn write_vault(settings: JString) -> [JString[]];
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    pack: PackConfig,
    #[serde(default)]
    access: Access,
}

/// What opens the inputs.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Access {
    trust: Vec<PathBuf>,
    key: Vec<PathBuf>,
}

fn write_vault<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    settings: JString<'local>,
) -> Outcome<JObjectArray<'local, JString<'local>>> {
    let notices = write(&string_of(env, &settings)?)?;
    string_array(env, &notices)
}

/// Gives a line for each `Class-Path` item that was left out.
fn write(json: &str) -> Result<Vec<String>> {
    let Settings {
        pack: config,
        access,
    } = serde_json::from_str(json).map_err(|error| {
        let remedy = "give a value in its range";
        Error::new(ErrorKind::Usage, "the packer's settings", &error, remedy).caused_by(error)
    })?;
    let mut opener = Opener::default();
    for path in &access.trust {
        opener.trust.add_file(path)?;
    }
    for path in &access.key {
        opener.keys.add_key(ReaderKey::read(path)?);
    }
    let notices = RefCell::new(Vec::new());
    let left_out = |item: &LeftOut| notices.borrow_mut().push(item.to_string());
    let mut context = PackContext::new(&opener, &left_out);
    context.secret_files = access.key.iter().map(PathBuf::as_path).collect();
    pack(&config, &context)?;
    Ok(notices.take())
}
