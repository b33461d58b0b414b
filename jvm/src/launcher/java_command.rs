//! Booting the JVM while the application opens, and running it to its end.

use std::ffi::OsString;
use std::sync::{Arc, OnceLock, mpsc};
use std::thread;

use classvault::{Error, ErrorKind, Result, Stats};
use classvault_providers::jdk::JavaHome;
use jni::objects::JObject;
use jni::refs::Global;
use jni::vm::{AttachConfig, AttachmentExceptionPolicy};
use jni::{Env, sys};
use parking_lot::Mutex;

use super::application::{Application, Mounts, Prepared, Start};
use super::options::{self, Options};
use super::{image_resources, jvmti_agent, main_method, system_loader};
use crate::bridge::{Fault, Glue, Mount, Outcome, take_failure};
use crate::{os, vm};

type Loader = Global<JObject<'static>>;
pub(super) type ExitHook = Box<dyn FnOnce(Stats) + Send>;

/// The JVM's exit hook takes no argument of ours, and a process has only one JVM.
static ON_EXIT: Mutex<Option<ExitHook>> = Mutex::new(None);
pub(super) static MOUNT: OnceLock<Arc<Mount>> = OnceLock::new();

/// What the `java` command would be given, but for the application.
pub(super) struct JavaCommand {
    /// The JDK or JRE.
    pub java_home: JavaHome,
    /// Options as the `java` command takes them, such as `-Xmx1g`.
    pub options: Vec<OsString>,
    /// The application's arguments.
    pub arguments: Vec<OsString>,
    /// What `jps` and `jcmd` call the application.
    pub title: String,
    /// Whether the application may come from an encrypted vault. HotSpot then
    /// writes no `hsperfdata` file, which would get the vault's names, and so `jps` misses it.
    pub may_decrypt: bool,
    /// Whether the application is open already, as it is if it has a say in how the JVM boots.
    pub is_open: bool,
    /// Runs when an application that has started ends, by returning, `System.exit` or a signal.
    pub on_exit: Option<ExitHook>,
}

impl JavaCommand {
    /// Boots the JVM on a new thread while `open` runs on this one.
    pub fn run(mut self, open: impl FnOnce() -> Result<Application>) -> Result<u8> {
        *ON_EXIT.lock() = self.on_exit.take();
        let mut options = Options::of(&self)?;
        let on_first_thread = os::take_desktop_options(&mut options.for_jvm);
        vm::require_hotspot(&self.java_home)?;
        let (java_version, given) = (self.java_home.java_version(), options.clone());
        options.announce_memory_tracking(java_version);
        let java_home = self.java_home.clone();
        let (sender, receiver) = mpsc::channel();
        let stack_size = options::stack_size(&options.for_jvm);
        let run = move || {
            let code = self.run_jvm(options, &receiver);
            exited(0);
            code
        };
        let main = os::MainThread::start(stack_size, on_first_thread, run).map_err(|error| {
            Error::new(
                ErrorKind::Usage,
                "the JVM's main thread",
                error,
                "check the -Xss option",
            )
        })?;

        match open().and_then(|application| application.prepare(&java_home, &given)) {
            Ok((prepared, read_ahead)) => {
                // The receiver is gone only if the JVM did not start, which is reported below.
                let _ = sender.send(Ok(prepared));
                // On a thread of its own, so that a short program need not wait for it.
                let _ = thread::Builder::new()
                    .name("classvault-ahead".into())
                    .spawn(move || {
                        image_resources::index(&java_home);
                        read_ahead();
                    });
            }
            Err(error) => drop(sender.send(Err(error))),
        }
        main.finish()
    }

    fn run_jvm(
        &self,
        mut options: Options,
        application: &mpsc::Receiver<Result<Prepared>>,
    ) -> Result<u8> {
        let java_version = self.java_home.java_version();
        // The sender is gone only if `open` has panicked, and then nobody reads this error.
        let receive = || {
            application
                .recv()
                .unwrap_or_else(|error| Err(self.unusable(error)))
        };
        let library = vm::load_library(&self.java_home)?;
        let mut prepared = self.is_open.then(receive).transpose()?;
        if let Some((mounts, start)) = &prepared {
            start.add_modules(mounts, &mut options.for_jvm);
            if let Some(trained) = &mounts.trained {
                trained.add_options(&mut options.for_jvm, java_version);
            }
        }
        let mut receive = || prepared.take().map_or_else(receive, Ok);
        let mut installed_early = None;
        if options.runs_early && jvmti_agent::is_available() {
            let (mounts, start) = receive()?;
            let (sender, loader) = mpsc::channel();
            jvmti_agent::schedule(move |env| {
                let installed =
                    Glue::install(env).and_then(|glue| install(env, &glue, mounts, java_version));
                // The JVM goes on booting, and must not find an exception pending.
                env.exception_describe();
                let _ = sender.send(installed);
            });
            options.for_jvm.insert(0, jvmti_agent::OPTION.into());
            installed_early = Some((loader, start));
        }

        let vm = vm::create(library, &self.java_home, &options.for_jvm, exited)?;
        // What `main` throws stays pending, so that the thread's end reports it as `java` would.
        let config = || AttachConfig::new().exceptions_policy(AttachmentExceptionPolicy::Ignore);
        let outcome = vm.attach_current_thread_with_config(config, None, |env| {
            let (loader, start) = match installed_early {
                Some((loader, start)) => (
                    loader.try_recv().map_err(|error| self.unusable(error))??,
                    start,
                ),
                None => {
                    let glue = Glue::install(env)?;
                    let (mounts, start) = receive()?;
                    (install(env, &glue, mounts, java_version)?, start)
                }
            };
            main_method::show(env, &options, java_version)?;
            self.run_main(env, &loader, start)
        });
        vm::destroy(vm);
        match outcome {
            Ok(()) => Ok(0),
            Err(Fault::Ours(error)) => Err(error),
            Err(Fault::Jni(jni::errors::Error::JavaException)) => Ok(1),
            Err(Fault::StackFull) => Err(self.unusable("the main thread has no stack")),
            Err(Fault::Jni(error)) => Err(self.unusable(error)),
        }
    }

    fn run_main(&self, env: &mut Env<'_>, loader: &Loader, start: Start) -> Outcome<()> {
        let java_version = self.java_home.java_version();
        if let Some(manifest) = &start.manifest {
            main_method::apply_manifest(env, manifest, java_version)?;
        }
        if let Some(jar) = &start.own_agent {
            main_method::start_agent(env, jar)?;
        }
        let outcome = main_method::run(env, loader, &start, &self.arguments, java_version);
        take_failure(env)?.map_or(outcome, |failure| Err(failure.into()))
    }

    fn unusable(&self, error: impl std::fmt::Display) -> Error {
        Error::new(
            ErrorKind::Io,
            self.java_home.path().display(),
            format_args!("this JVM does not work as OpenJDK does: {error}"),
            "use OpenJDK 8 or later",
        )
    }
}

fn install<'local>(
    env: &mut Env<'local>,
    glue: &Glue<'local>,
    mounts: Mounts,
    java_version: u16,
) -> jni::errors::Result<Loader> {
    let (mount, loader) = system_loader::install(env, glue, mounts, java_version)?;
    MOUNT.get_or_init(|| mount);
    env.new_global_ref(loader)
}

/// The JVM calls this with its other threads stopped, so the hook must not call Java.
extern "system" fn exited(_code: sys::jint) {
    if let (Some(mount), Some(hook)) = (MOUNT.get(), ON_EXIT.lock().take()) {
        let stats = mount.counters.stats();
        // A panic has printed its message, and must not unwind into the JVM.
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| hook(stats)));
    }
}
