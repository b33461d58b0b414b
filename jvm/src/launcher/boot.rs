//! When the JVM boots, and which one. It boots beside the application's opening, unless the first
//! location is a vault with a say in that.

use std::cell::Cell;
use std::ffi::OsString;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use classvault::text::redacted;
use classvault::{Error, ErrorKind, Result, Setting};
use classvault_providers::config::Config;
use classvault_providers::jdk::JavaHome;
use classvault_providers::open::{Artifact, Deployment};
use classvault_providers::remote::Remote;
use classvault_providers::vault::{Role, Vault};

/// Interrupts an opening once its first header shows that the JVM need not wait.
#[derive(Default)]
pub(super) struct HeaderWatch(Cell<bool>);

impl HeaderWatch {
    pub(super) fn see(&self, artifact: &Artifact) -> impl Future<Output = ()> + use<> {
        let has_say = matches!(artifact, Artifact::Vault(it, _) if it.header().affects_boot);
        let mut is_news = !has_say && !self.0.replace(true);
        poll_fn(move |context| {
            if !std::mem::take(&mut is_news) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
    }

    /// Runs `opening` until that interruption, or else to its end.
    pub(super) async fn run<F: Future>(&self, mut opening: Pin<&mut F>) -> Option<F::Output> {
        poll_fn(|context| match opening.as_mut().poll(context) {
            Poll::Pending if self.0.get() => Poll::Ready(None),
            polled => polled.map(Some),
        })
        .await
    }
}

/// The vault that has a say in how the JVM boots.
pub(super) fn deciding_vault(deployment: &Deployment) -> Option<&Vault> {
    let first = deployment.parts.first()?.vault.as_ref();
    first.filter(|vault| vault.release().header().affects_boot)
}

/// The Java that the user named, or else the vault's own, or else the installed one.
pub(super) fn java_home(
    config: &Config,
    vault: Option<&Vault>,
    remote: &Remote,
) -> Result<JavaHome> {
    match vault.and_then(|vault| vault.members_in_role(Role::Runtime).next()) {
        // It stays in use until the process ends.
        Some(member) if config.java_home.is_none() => {
            Ok(Box::leak(Box::new(remote.unpack_runtime(member)?))
                .home
                .clone())
        }
        _ => JavaHome::find(config.java_home.as_deref()),
    }
}

/// The vault's options and then the user's, since of two the later counts. HotSpot refuses two
/// garbage collectors, so there the vault's is left out.
pub(super) fn jvm_options(vault: Option<&Vault>, users: &[OsString]) -> Vec<OsString> {
    let collectors = [
        "ConcMarkSweep",
        "Epsilon",
        "G1",
        "Parallel",
        "Serial",
        "Shenandoah",
        "Z",
    ];
    let is_collector = |option: &str| {
        let name = option.strip_prefix("-XX:+Use");
        name.and_then(|it| it.strip_suffix("GC"))
            .is_some_and(|it| collectors.contains(&it))
    };
    let has_chosen = users.iter().filter_map(|it| it.to_str()).any(is_collector);
    let signed = vault.iter().flat_map(|vault| &vault.launch().jvm_options);
    let signed = signed.filter(|option| !(has_chosen && is_collector(option)));
    signed
        .map(Into::into)
        .chain(users.iter().cloned())
        .collect()
}

/// The options that keep the JVM's memory to itself.
pub(super) fn without_dumps_and_attach(java: &JavaHome) -> [OsString; 3] {
    let no_core = match java.java_version() {
        8 => "-XX:-CreateMinidumpOnCrash",
        _ => "-XX:-CreateCoredumpOnCrash",
    };
    [
        "-XX:+DisableAttachMechanism",
        "-XX:-HeapDumpOnOutOfMemoryError",
        no_core,
    ]
    .map(Into::into)
}

/// Refuses a Java that is older than any of the vaults allows.
pub(super) fn check_java_version(deployment: &Deployment, java: &JavaHome) -> Result<()> {
    let (version, path) = (java.java_version(), java.path().display());
    for vault in deployment.parts.iter().flat_map(|part| &part.vault) {
        let lowest = vault.launch().min_java_version.unwrap_or_default();
        if lowest > version.into() {
            return Err(Error::new(
                ErrorKind::Usage,
                redacted(vault.release().signed_header().location()),
                format_args!("needs Java {lowest} or later, and {path} is Java {version}"),
                "install a later one, and set JAVA_HOME to it",
            )
            .with_setting(Setting::JavaHome));
        }
    }
    Ok(())
}

/// The JVM is booting already, and should have waited for this vault.
pub(super) fn booted_too_early(vault: &Vault) -> Error {
    Error::new(
        ErrorKind::Replaced,
        redacted(vault.release().signed_header().location()),
        "has become a release that says how the JVM boots, while it was booting",
        "start again",
    )
}
