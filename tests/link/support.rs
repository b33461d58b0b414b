//! What the tests of this suite share.

use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use classvault::link::LinkageError;
use classvault::name::class_file_path;
use classvault::{
    ClassLoader, ClassLoaderBuilder, ClassSource, Content, Error, ErrorKind, Result, Url,
    async_trait,
};
use classvault_providers::jdk::JavaHome;
use classvault_providers::memory::MemorySource;
use classvault_test_support::{Jdk, Run, empty_class};
use pollster::block_on;
use serde_json::Value;

pub fn is_full_size() -> bool {
    std::env::var_os("CLASSVAULT_TEST_FULL").is_some()
}

pub fn platform_loader(jdk: &Jdk) -> ClassLoader {
    block_on(JavaHome::find(Some(&jdk.home)).unwrap().platform_loader()).unwrap()
}

/// A loader whose parent is the standard JDK.
pub fn loader(name: &str) -> ClassLoaderBuilder {
    ClassLoader::builder(name).parent(platform_loader(&Jdk::standard()))
}

/// A source of empty classes, each given with its superclass.
pub fn empty_classes<N: AsRef<str>>(classes: impl IntoIterator<Item = (N, N)>) -> MemorySource {
    let files = classes.into_iter().map(|(name, superclass)| {
        (
            class_file_path(name.as_ref()),
            empty_class(name.as_ref(), superclass.as_ref()),
        )
    });
    MemorySource::new(Url::parse("memory:classes").unwrap(), files)
}

/// Runs a `check` command with `--json`, and gives the problems.
#[track_caller]
pub fn problems(check: &mut Command) -> Vec<Value> {
    let outcome = check.arg("--json").outcome();
    assert_eq!(outcome.stderr, "");
    let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
    let problems = report["problems"].as_array().unwrap().clone();
    assert_eq!(outcome.code, Some(i32::from(!problems.is_empty())));
    problems
}

/// A text field of a problem.
pub fn text<'a>(problem: &'a Value, field: &str) -> &'a str {
    problem[field]
        .as_str()
        .unwrap_or_else(|| panic!("no {field} in {problem}"))
}

#[track_caller]
pub fn assert_linkage<T: std::fmt::Debug>(
    result: Result<T>,
    expected: LinkageError,
    message: &str,
) {
    let error = result.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Linkage(expected), "{error}");
    assert!(error.to_string().contains(message), "{error}");
}

/// A source that makes every read wait, as a network does, and counts them.
pub struct Slow<S> {
    source: S,
    pub reads: Arc<AtomicUsize>,
    pub is_down: Arc<Mutex<bool>>,
}

impl<S> Slow<S> {
    pub fn new(source: S) -> Self {
        Self {
            source,
            reads: Arc::default(),
            is_down: Arc::default(),
        }
    }
}

#[async_trait]
impl<S: ClassSource> ClassSource for Slow<S> {
    fn location(&self) -> &Url {
        self.source.location()
    }

    async fn read(&self, path: &str) -> Result<Option<Content>> {
        self.reads.fetch_add(1, Relaxed);
        let (sender, receiver) = tokio::sync::oneshot::channel();
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(2));
            sender.send(())
        });
        receiver.await.unwrap();
        if *self.is_down.lock().unwrap() {
            return Err(Error::new(
                ErrorKind::Unreachable,
                path,
                "is down",
                "try again",
            ));
        }
        self.source.read(path).await
    }
}
