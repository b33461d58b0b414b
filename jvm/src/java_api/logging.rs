//! The libraries' log, passed on to Java's.
//!
//! A line can arise while a class is being loaded, and a Java logger may itself load classes. So
//! the lines cross on a thread of their own, which ends when there are none.

use std::sync::OnceLock;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread;
use std::time::Duration;

use classvault::text::Printable;
use jni::objects::JClass;
use jni::refs::Weak;
use jni::{Env, JavaVM, jni_sig, jni_str};
use log::{Level, LevelFilter, Metadata, Record};
use parking_lot::Mutex;

/// Longer than the default interval between polls.
const IDLE_TIME: Duration = Duration::from_secs(5);
/// How long a notice holds up its thread, so that it is out before a program ends over its cause.
const NOTICE_WAIT: Duration = Duration::from_secs(1);

/// Whether it is a notice, its text, and what to drop once Java has it.
type Line = (bool, String, Sender<()>);

struct JavaLog {
    vm: JavaVM,
    /// Weak, so that a web application with this library can be undeployed.
    class: Weak<JClass<'static>>,
    lines: Mutex<Option<Sender<Line>>>,
}

static LOG: OnceLock<JavaLog> = OnceLock::new();

pub(super) fn install(env: &mut Env<'_>) -> jni::errors::Result<()> {
    let class = env.find_class(jni_str!("dev/classvault/internal/Log"))?;
    let (vm, class) = (env.get_java_vm()?, env.new_weak_ref(&class)?);
    let lines = Mutex::new(None);
    if log::set_logger(LOG.get_or_init(|| JavaLog { vm, class, lines })).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
    Ok(())
}

impl log::Log for JavaLog {
    /// Starting Java's logging takes longer than opening a local vault, and other crates' lines
    /// could hold secrets.
    fn enabled(&self, line: &Metadata<'_>) -> bool {
        line.target().starts_with("classvault_providers::remote")
    }

    fn log(&self, record: &Record<'_>) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let (is_notice, (passed, waiting)) = (record.level() <= Level::Warn, mpsc::channel());
        let text = Printable(&record.args().to_string()).to_string();
        let mut lines = self.lines.lock();
        if lines.is_none() {
            let (sender, receiver) = mpsc::channel();
            let thread = thread::Builder::new().name("classvault-log".into());
            let spawned = thread.spawn(|| LOG.get().map(|log| log.pass_on(receiver)));
            *lines = spawned.ok().map(|_| sender);
        }
        let _ = lines.as_ref().map(|it| it.send((is_notice, text, passed)));
        drop(lines);
        if is_notice {
            let _ = waiting.recv_timeout(NOTICE_WAIT);
        }
    }

    fn flush(&self) {}
}

impl JavaLog {
    fn pass_on(&self, receiver: Receiver<Line>) {
        let last = || {
            let mut lines = self.lines.lock();
            receiver.try_recv().inspect_err(|_| *lines = None).ok()
        };
        while let Some((is_notice, text, _passed)) =
            receiver.recv_timeout(IDLE_TIME).ok().or_else(last)
        {
            // There is nowhere left to report a failure.
            let _ = self.vm.attach_current_thread_for_scope(|env| {
                let Some(class) = self.class.upgrade_local(env)? else {
                    return Ok(());
                };
                let (text, signature) =
                    (env.new_string(&text)?, jni_sig!((jboolean, JString) -> ()));
                let arguments = [is_notice.into(), (&text).into()];
                env.call_static_method(&class, jni_str!("write"), signature, &arguments)
                    .map(drop)
            });
        }
    }
}
