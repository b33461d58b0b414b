//! A Java program that hosts plugins, and does what a test tells it.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use classvault_test_support::{Run, Running, Sandbox, class_path};

use crate::fixture::{Files, LIBRARY, example_key};

/// The process of `java/host/Driver.java`, which lists the commands.
pub struct Host(pub Running);

impl Host {
    /// A host with the example keys, and these options for its builder.
    pub fn start(sandbox: &Sandbox, options: &str) -> Self {
        Self::start_with(Self::java(sandbox, ""), options)
    }

    /// As [`start`](Self::start), with a command that ends where the driver's options begin.
    pub fn start_with(mut java: Command, options: &str) -> Self {
        for (key, file) in [("trust=", "signer.crt"), ("key=", "reader.key")] {
            java.arg(OsString::from_iter([
                key.into(),
                example_key(file).into_os_string(),
            ]));
        }
        Self(java.args(options.split_whitespace()).start())
    }

    /// The command for a host with these JVM options, whose classes are in the folder `host`.
    pub fn java(sandbox: &Sandbox, options: &str) -> Command {
        Self::program(sandbox, options, "host.Driver")
    }

    /// As [`java`](Self::java), for any main class in that folder.
    pub fn program(sandbox: &Sandbox, options: &str, main: &str) -> Command {
        fs::create_dir_all(sandbox.path("tmp")).unwrap();
        let mut java = sandbox.tool("java", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        if sandbox.jdk.release >= 24 {
            java.arg("--enable-native-access=ALL-UNNAMED");
        }
        java.args(["-Djava.io.tmpdir=tmp", "-cp"]);
        java.arg(class_path([&*LIBRARY, &Self::classes(sandbox)]));
        java.args(options.split_whitespace()).arg(main);
        java
    }

    pub fn classes(sandbox: &Sandbox) -> PathBuf {
        let classes = Files::default().classes("api/").classes("host/");
        classes.unpack(sandbox, "host")
    }

    #[track_caller]
    pub fn ask(&mut self, command: &str) -> String {
        self.0.send(command);
        self.0.line()
    }

    /// Expects exactly this answer.
    #[track_caller]
    pub fn says(&mut self, command: &str, answer: &str) {
        assert_eq!(self.ask(command), answer, "to {command:?}");
    }

    /// Expects an answer that starts with `reason` and has `cause`.
    #[track_caller]
    pub fn refuses(&mut self, command: &str, reason: &str, cause: &str) {
        let answer = self.ask(command);
        assert!(
            answer.starts_with(reason) && answer.contains(cause),
            "{answer}"
        );
    }

    /// Drops the notes and events so far.
    pub fn forget(&mut self) {
        self.ask("notes");
        self.ask("events");
    }

    /// Expects the JVM to end by itself and in silence, though the host may be open.
    #[track_caller]
    pub fn ends(mut self) {
        let outcome = self.0.finish();
        assert_eq!(
            (outcome.code, &*outcome.stdout, &*outcome.stderr),
            (Some(0), "", "")
        );
    }
}
