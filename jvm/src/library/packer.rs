//! The native method behind `Packer`.

use std::path::Path;

use classvault::{Error, ErrorKind, Result};
use classvault_providers::keys::{Passphrase, ReaderPublicKey, SigningIdentity};
use classvault_providers::open::Opener;
use classvault_providers::pack::{self, Choices, Inputs};
use classvault_providers::vault::Readers;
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
    let remedy = "give one of readers, a passphrase file and no encryption";
    let readers = readers(settings)?.ok_or_else(|| unclear("needs one kind of reader", remedy))?;
    let locations = settings.locations()?;
    if locations.is_empty() {
        return Err(unclear("has no inputs", "add a JAR or a directory"));
    }
    let inputs = block_on(Inputs::open(&Opener::default(), &locations, &identity))?;
    inputs.check_excludes(SECRETS.into_iter().filter_map(|key| settings.path(key)))?;
    pack::check_output(output, &inputs)?;

    let mut writer = inputs.into_writer(&identity, readers);
    let choices = Choices {
        name: settings.parsed("name")?,
        serial: settings.parsed("serial")?,
        expires: settings.parsed("expires")?,
        main_class: settings.parsed("main")?,
        profile: settings.path("profile").map(Into::into),
    };
    block_on(choices.apply(&mut writer))?;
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
            let password = Passphrase::read(password)?;
            SigningIdentity::from_keystore(keystore, &password, settings.last("alias"))
        }
        _ => return Ok(None),
    };
    identity.map(Some)
}

/// None unless exactly one kind is given.
fn readers(settings: &Settings) -> Result<Option<Readers>> {
    let keys = settings
        .all("reader")
        .map(|path| ReaderPublicKey::read(path.as_ref()));
    let keys = keys.collect::<Result<Vec<_>>>()?;
    let mut kinds = Vec::from_iter((!keys.is_empty()).then_some(Readers::Keys(keys)));
    kinds.extend(settings.passphrase()?.map(Readers::Passphrase));
    kinds.extend(settings.last("no-encrypt").map(|_| Readers::Anybody));
    Ok(kinds.pop().filter(|_| kinds.is_empty()))
}
