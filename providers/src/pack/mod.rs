//! From a publisher's settings to a vault. The command line, Java and Maven all call [`pack`].

mod config;
mod expiry;
mod inputs;
mod launch;
mod modules;
mod name;
mod readers;
mod serial;
mod signing;
mod train;
mod tree;

use std::path::Path;
use std::process::Command;

use classvault::name::{binary_name, class_file_path};
use classvault::{ClassPath, Error, ErrorKind, Result, Setting};
use pollster::block_on;

use crate::jdk::JavaHome;
use crate::keys::{PackingSecret, Passphrase, SigningKey};
use crate::open::Opener;
use crate::vault::{Extension, Handover, Packed, Readers, Role, VaultWriter};
use crate::{atomic, location, profile};
use inputs::Inputs;
use serial::Earlier;

pub use config::PackConfig;
pub use expiry::parse_expiry;
pub use inputs::LeftOut;
pub use name::without_version;

/// What a front end brings to [`pack`], beside plain settings.
pub struct PackContext<'a> {
    /// Opens the inputs.
    pub opener: &'a Opener,
    /// The passphrase, if the front end has it already. A pipe gives it only once.
    pub passphrase: Option<Passphrase>,
    /// Gets the password of a keystore or key file, or a token's PIN, where no file holds it.
    pub keystore_password: &'a dyn Fn(&Path) -> Result<Passphrase>,
    /// The front end's own files that hold a secret, and so must not be packed.
    pub secret_files: Vec<&'a Path>,
    /// Is told of each thing that is left out, before anything is written.
    pub left_out: &'a dyn Fn(&LeftOut),
    /// Gets the bytes of content that are done, and their total.
    pub progress: &'a dyn Fn(u64, u64),
    /// The process of a training run, which does what `classvault run --config` does with this file.
    pub launcher: &'a dyn Fn(&Path, &JavaHome) -> Command,
}

impl<'a> PackContext<'a> {
    /// A context with no secrets of its own, which shows no progress. It trains with the
    /// `classvault` on the `PATH`.
    pub fn new(opener: &'a Opener, left_out: &'a dyn Fn(&LeftOut)) -> Self {
        Self {
            opener,
            passphrase: None,
            keystore_password: &|keystore| {
                let error = usage(keystore, "needs its password", "give it");
                Err(error.with_setting(Setting::KeystorePasswordFile))
            },
            secret_files: Vec::new(),
            left_out,
            progress: &|_, _| (),
            launcher: &|config, _| Self::run_command("classvault".as_ref(), config),
        }
    }

    /// The [launcher](Self::launcher) that is a `classvault` executable.
    pub fn run_command(executable: &Path, config: &Path) -> Command {
        let mut command = Command::new(executable);
        command.args(["run", "--config"]).arg(config);
        command
    }
}

/// What [`pack`] wrote.
#[derive(Debug, Clone)]
pub struct PackReport {
    /// The vault's name.
    pub name: String,
    /// The number of the release.
    pub serial: u64,
    /// The number of members.
    pub members: usize,
    /// Its entries and size.
    pub packed: Packed,
    /// What the publisher should know about it, a line each.
    pub notices: Vec<String>,
}

/// Writes a vault, whole or not at all, blocking on all cores. It replaces no file but an earlier
/// release.
pub fn pack(config: &PackConfig, context: &PackContext<'_>) -> Result<PackReport> {
    let output = &config.output;
    atomic::check_folder(output)?;
    let identity = config.signing().open(output, context.keystore_password)?;
    let handovers = Handover::read_all(&config.handover)?;
    let passphrase = match (&context.passphrase, &config.passphrase_file) {
        (None, Some(path)) => Some(Passphrase::read(path)?),
        (given, _) => given.clone(),
    };
    let mut opener = context.opener.clone();
    if let Some(passphrase) = &passphrase {
        opener.keys.set_passphrase(passphrase.clone());
    }
    let locations: Vec<_> = config
        .input
        .iter()
        .map(location::parse)
        .collect::<Result<_>>()?;
    let own_keys = identity
        .chain()
        .iter()
        .take(1)
        .chain(handovers.iter().map(Handover::predecessor));
    let mut inputs = block_on(Inputs::open(&opener, &locations, own_keys))?;
    let readers = config.readers(passphrase, inputs.has_vault())?;
    if locations.is_empty() && config.module_path.is_empty() {
        return Err(usage(output, "has no inputs", "add a JAR or a directory"));
    }
    block_on(lay_out(config, &opener, &mut inputs))?;
    launch::add_runtimes(config, &mut inputs.members)?;
    let secrets = config.secret_files();
    let secrets = secrets
        .iter()
        .map(AsRef::as_ref)
        .chain(context.secret_files.iter().copied());
    inputs.check_harmless(output, secrets)?;
    inputs.left_out.iter().for_each(context.left_out);

    let mut writer = writer(config, &inputs, &*identity, readers, &handovers)?;
    if let Some(class) = writer
        .main_class
        .as_ref()
        .filter(|it| held_class(it, &inputs).is_err())
    {
        (context.left_out)(&LeftOut {
            jar: inputs
                .members
                .first()
                .map(|it| it.root.name.clone())
                .unwrap_or_default(),
            what: "its main class",
            item: class.clone(),
            reason: "it is in none of the inputs; add the JAR that has it",
        });
    }
    let trained = config
        .train
        .then(|| train::train(config, context, &mut writer))
        .transpose()?;
    if let Some(url) = &config.timestamp {
        writer.attachments = signing::timestamp(url, &opener.remote)?;
    }
    let notices = [
        trained.as_ref().and_then(|it| it.notice.clone()),
        signing::advice(&identity.chain()[0], config.timestamp.is_some()),
        readers::dropped(inputs.first_vault(), &writer.readers),
    ];
    let packed = writer.write(output, context.progress)?;
    Ok(PackReport {
        name: writer.name,
        serial: writer.serial,
        members: writer.members.len(),
        packed,
        notices: notices.into_iter().flatten().collect(),
    })
}

/// Adds the modules and the tree's files, and gives each member its place.
async fn lay_out(config: &PackConfig, opener: &Opener, inputs: &mut Inputs) -> Result<()> {
    let members = &mut inputs.members;
    members.extend(modules::open(config, opener).await?);
    tree::place(members, config.tree.as_deref())?;
    match &config.tree {
        Some(folder) => {
            members.retain(|member| member.placement.role != Role::Files);
            members.push(tree::rest(folder, members).await?);
            inputs.left_out.retain(|it| it.reason != inputs::IS_FOLDER);
        }
        None => inputs.left_out.extend(tree::unpacked_libraries(members)),
    }
    Ok(())
}

/// A writer with the first input's settings, where `config` has none.
fn writer<'a>(
    config: &PackConfig,
    inputs: &Inputs,
    identity: &'a dyn SigningKey,
    readers: Readers,
    handovers: &[Handover],
) -> Result<VaultWriter<'a>> {
    let replaced = serial::replaced(&config.output)?;
    let main = config.main.as_deref().map(|name| held_class(name, inputs));
    let main_member = main.transpose()?.map(|(_, member)| member);
    let first = inputs.members.first();
    let first = first.map_or("", |member| without_version(&member.root.name));
    // Clients know a vault by its name, so one that was named after the first input stays so.
    let has_first_name = replaced
        .as_ref()
        .is_some_and(|it| it.header().name == first);
    let main_member = main_member.filter(|_| !has_first_name);
    let name = main_member.as_deref().map_or(first, without_version);
    let mut writer = VaultWriter::new(name, Vec::new(), identity, readers);
    writer.members.clone_from(&inputs.members);
    let mut earlier = Earlier {
        replaced: replaced.as_ref().map(|it| it.header().serial),
        input: None,
    };
    if let Some(vault) = inputs.first_vault() {
        let header = vault.release().header();
        earlier.input = Some(header.serial);
        writer.name.clone_from(&header.name);
        writer.expires = header.expires;
        writer.profile = vault.profile();
        writer.launch = vault.launch().clone();
        writer.header_extensions.clone_from(&header.extensions);
        writer.index_extensions = vault.extensions_when_packed_again();
    }
    writer.name = config.name.clone().unwrap_or(writer.name);
    writer.serial = earlier.next(config.serial, writer.serial, &config.output)?;
    let expires = config.expires.as_deref().map(parse_expiry);
    writer.expires = expires.transpose()?.or(writer.expires);
    let secret = config.packing_secret.as_deref().map(PackingSecret::read);
    writer.packing_secret = secret.transpose()?;
    let input = inputs.first_vault().map(|it| it.release().signed_header());
    let lineage = signing::lineage(
        &identity.chain()[0],
        &writer.name,
        handovers,
        input.into_iter().chain(&replaced),
    )?;
    writer
        .header_extensions
        .retain(|it| it.kind != Extension::HANDOVERS);
    writer.header_extensions.extend(lineage.to_extension());
    readers::revoke(config, &mut writer)?;
    if let Some(path) = &config.profile {
        writer.profile = profile::read(path)?;
    }
    launch::set_jvm(config, &mut writer.launch)?;
    writer.launch.no_code_signers |= config.no_code_signers;
    let mut main = config.main.as_deref();
    if let Some(module) = &config.module {
        let (name, class) = module
            .split_once('/')
            .map_or((&**module, None), |it| (it.0, Some(it.1)));
        block_on(modules::check_main(name, &inputs.members))?;
        writer.launch.main_module = Some(name.to_owned());
        main = class.or(main);
    }
    writer.main_class = match main {
        Some(name) => Some(held_class(name, inputs)?.0),
        None if config.module.is_some() => None,
        None => inputs.main_class(),
    };
    Ok(writer)
}

/// The binary name of a class that one of the inputs holds, and the name of that member.
fn held_class(name: &str, inputs: &Inputs) -> Result<(String, String)> {
    let class = binary_name(name);
    let code = inputs
        .members
        .iter()
        .filter(|member| matches!(member.placement.role, Role::ClassPath | Role::ModulePath));
    let class_path = ClassPath::new(code.map(|member| member.root.clone()).collect(), u16::MAX);
    let Some(found) = block_on(class_path.find(&class_file_path(&class), 1))?.pop() else {
        let cause = "the main class is in none of the inputs";
        let remedy = "check its name, package included";
        return Err(Error::new(ErrorKind::Usage, class, cause, remedy));
    };
    Ok((class, class_path.roots()[found.root].name.clone()))
}

fn usage(path: &Path, cause: &str, remedy: &str) -> Error {
    Error::new(ErrorKind::Usage, path.display(), cause, remedy)
}
