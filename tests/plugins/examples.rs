//! The example hosts, run by their one command, and the code in the manual.

use std::fs;
use std::process::Command;

use classvault_test_support::manual::Reader;
use classvault_test_support::{Run, Sandbox, class_path, executable, project};

use crate::fixture::{LIBRARY, example_key, manual};

fn shows_a_live_swap(language: &str) {
    let sandbox = Sandbox::default();
    let mut run = sandbox.command(project("examples/plugins/run"));
    run.env("CLASSVAULT_BUILT", executable().parent().unwrap());
    let output = run
        .env("CLASSVAULT_JAR", &*LIBRARY)
        .arg(language)
        .succeeds();
    let mut lines: Vec<_> = output.lines().collect();
    lines.dedup();
    let at = |line| lines.iter().position(|it| *it == line).expect(&output);
    assert!(at("Hello, world") < at("SWAPPED greeter"), "{output}");
    assert!(at("Hello, world") < at("Bonjour, world"), "{output}");
}

#[test]
fn the_java_example_shows_a_live_swap() {
    shows_a_live_swap("java");
}

#[test]
fn the_rust_example_shows_a_live_swap() {
    let mut build = Command::new(env!("CARGO"));
    build.args(["build", "--quiet", "--example", "plugin_host"]);
    build.current_dir(project("")).succeeds();
    shows_a_live_swap("rust");
}

#[test]
fn the_guides_host_gets_the_second_release() {
    let sandbox = Sandbox::default();
    sandbox.write("classvault.jar", fs::read(&*LIBRARY).unwrap());
    sandbox.classvault("keygen keys").succeeds();
    let mut reader = Reader::new(&sandbox);
    // A host that never gets the plugin then fails the test, and does not hang it.
    reader.replacing("while (true)", "for (int i = 0; i < 120; i++)");
    let output = reader.follow("docs/guides/plugin-and-host.md");
    assert!(output.contains("\nHello, world\n"), "{output}");
    let host = reader.background.last_mut().unwrap();
    assert!((0..100).any(|_| host.line() == "Bonjour, world"));
}

#[test]
fn the_java_in_the_manual_runs() {
    let sandbox = Sandbox::default();
    let blocks = manual("java").concat();
    let program = format!(
        "import dev.classvault.*; import example.Greeter; import java.net.URI;
         import java.nio.file.*; import java.util.List;
         class Manual {{ public static void main(String[] args) throws Exception {{
             Path certificate = Paths.get(args[0]), readerKey = Paths.get(args[1]);
             URI uri = Paths.get(\"greeter.vault\").toUri();
             {blocks}
         }} }}"
    );
    sandbox.write("host/Manual.java", program);
    let example = |path| fs::read(project("examples/plugins").join(path)).unwrap();
    sandbox.write("host/Greeter.java", example("api/example/Greeter.java"));
    sandbox.write("host/Polite.java", example("release-1/greeter/Polite.java"));
    sandbox.compile(
        &sandbox.path("host"),
        8,
        std::slice::from_ref(&LIBRARY),
        "classes",
    );
    fs::create_dir(sandbox.path("plugin")).unwrap();
    fs::rename(
        sandbox.path("classes/greeter"),
        sandbox.path("plugin/greeter"),
    )
    .unwrap();
    let mut pack = sandbox.pack("-o greeter.vault plugin");
    pack.arg(project("examples/plugins/resources")).succeeds();
    let mut java = sandbox.tool("java", "-XX:TieredStopAtLevel=1 -cp");
    java.arg(class_path([&*LIBRARY, &sandbox.path("classes")]))
        .arg("Manual");
    java.args(["signer.crt", "reader.key"].map(example_key))
        .succeeds();
}
