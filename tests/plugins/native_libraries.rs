//! JNI libraries inside a plugin.

use std::fs;

use classvault_providers::vault::Platform;
use classvault_test_support::{Jdk, Run, Sandbox};

use crate::fixture::Files;
use crate::host::Host;

/// Rust's own linker is a C compiler, so this needs no other tool.
fn release(sandbox: &Sandbox, answer: u64, options: &[&str]) -> Vec<u8> {
    sandbox.write(
        "answer.c",
        format!("int Java_jni_Answer_answer(void) {{ return {answer}; }}"),
    );
    let mut compile = sandbox.command("cc");
    compile
        .args(["-shared", "-fPIC", "answer.c", "-o", "built"])
        .args(options)
        .succeeds();
    let path = format!("META-INF/native/{}/libanswer.so", Platform::current());
    Files::of("jni.Answer")
        .file(&path, sandbox.read("built"))
        .vault("answer", answer)
}

fn copies(host: &Host) -> usize {
    let open = fs::read_dir(format!("/proc/{}/fd", host.0.id()))
        .unwrap()
        .flatten();
    let targets = open.filter_map(|it| fs::read_link(it.path()).ok());
    targets
        .filter(|it| {
            it.to_string_lossy()
                .starts_with("/memfd:classvault-library")
        })
        .count()
}

#[test]
fn each_generation_runs_its_own_library_from_memory_and_frees_it() {
    let builder = Sandbox::default();
    // The system never unloads the first, so its path must not come to mean another.
    let first = release(&builder, 1, &["-Wl,-z,nodelete"]);
    let later = [2, 3, 4].map(|answer| (answer, release(&builder, answer, &[])));
    for jdk in Jdk::all() {
        let sandbox = Sandbox::on(jdk);
        sandbox.write("a.vault", &first);
        let mut host = Host::start(&sandbox, "");
        host.says("load a.vault", "answer");
        host.says("greet", "1");
        for (answer, vault) in &later {
            sandbox.write("a.vault", vault);
            host.says("platform swap 1", &answer.to_string());
            host.says("retained 0", "");
        }
        host.says("platform swap 1", "4");
        // The first, the one that serves, and the one that has just stopped. JDK 8 unloads later.
        assert!((3..=4).contains(&copies(&host)), "{}", copies(&host));
        assert_eq!(fs::read_dir(sandbox.path("tmp")).unwrap().count(), 0);
        host.ends();
    }
}

#[test]
fn a_plugin_that_lacks_its_library_is_refused() {
    let sandbox = Sandbox::default();
    sandbox.write("a.vault", Files::of("jni.Answer").vault("answer", 1));
    Host::start(&sandbox, "").refuses("load a.vault", "THREW", "no answer in java.library.path");
}
