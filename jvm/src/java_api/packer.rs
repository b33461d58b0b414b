//! The native method behind `Packer`.

use std::path::Path;

use classvault::{Error, ErrorKind, Result};
use classvault_providers::keys::{Passphrase, SigningIdentity};
use classvault_providers::open::Opener;
use classvault_providers::pack::{Choices, Inputs, choose_readers};
use jni::objects::{JClass, JObjectArray, JString};
use jni::{Env, NativeMethod, native_method};
use pollster::block_on;

use super::settings::Settings;
use crate::bridge::{Outcome, Throw, string_of};

/// The settings that name a secret.
const SECRETS: [&str; 4] = [
    "sign-key",
    "keystore",
    "keystore-password-file",
    "passphrase-file",
];

pub(super) const METHODS: &[NativeMethod] = static_methods! {
    fn write_vault(settings: JString[], output: JString) -> [void];
};

fn write_vault<'local>(
    env: &mut Env<'local>,
    _: JClass<'local>,
    settings: JObjectArray<'local, JString<'local>>,
    output: JString<'local>,
) -> Outcome<()> {
    let settings = Settings::new(env, &settings)?;
    Ok(write(&settings, string_of(env, &output)?.as_ref())?)
}

fn write(settings: &Settings, output: &Path) -> Result<()> {
    let unclear = |cause, remedy| Error::new(ErrorKind::Usage, output.display(), cause, remedy);
    let identity = identity(settings)?;
    let identity = identity.ok_or_else(|| {
        unclear(
            "needs one signer",
            "give a key with its certificate, or a keystore with its password file",
        )
    })?;
    let readers = choose_readers(
        output,
        &Vec::from_iter(settings.all("reader")),
        settings.passphrase()?,
        settings.last("no-encrypt").is_some(),
        "give one of readers, a passphrase file and no encryption",
    )?;
    let locations = settings.locations()?;
    if locations.is_empty() {
        return Err(unclear("has no inputs", "add a JAR or a directory"));
    }
    let inputs = block_on(Inputs::open(&Opener::default(), &locations, &identity))?;
    let secrets = SECRETS.into_iter().filter_map(|key| settings.path(key));
    inputs.check_harmless(output, secrets)?;
    let choices = Choices {
        name: settings.parsed("name")?,
        serial: settings.parsed("serial")?,
        expires: settings.parsed("expires")?,
        main_class: settings.parsed("main")?,
        profile: settings.path("profile").map(Into::into),
    };
    let writer = block_on(inputs.into_writer(&identity, readers, choices))?;
    writer.write(output, |_, _| ()).map(drop)
}

/// None unless exactly one is given.
fn identity(settings: &Settings) -> Result<Option<SigningIdentity>> {
    let both = |one, other| settings.path(one).zip(settings.path(other));
    let identity = match (
        both("sign-key", "sign-cert"),
        both("keystore", "keystore-password-file"),
    ) {
        (Some((key, certificate)), None) => SigningIdentity::from_files(key, certificate),
        (None, Some((keystore, password))) => {
            let password = || Passphrase::read(password);
            SigningIdentity::from_keystore(keystore, password, settings.last("alias"))
        }
        _ => return Ok(None),
    };
    identity.map(Some)
}
