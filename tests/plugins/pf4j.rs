//! Plugins that were written for PF4J, and indexed by its annotation processor.

use std::path::PathBuf;
use std::sync::LazyLock;

use classvault_test_support::{Run, Sandbox, class_path, maven, project};

use crate::fixture::{Files, LIBRARY, example_key, publish};
use crate::host::Host;

const BASE: &str = "Plugin-Id: base\nPlugin-Class: base.BasePlugin\nPlugin-Version: ";

static PF4J: LazyLock<Vec<PathBuf>> = LazyLock::new(|| {
    maven::with_dependencies(&["org.pf4j:pf4j:3.13.0", "org.slf4j:slf4j-nop:2.0.6"])
});

/// The host's classes, and those of the two plugins.
static COMPILED: LazyLock<[Files; 3]> = LazyLock::new(|| {
    let sandbox = Sandbox::default();
    let own = Files::default()
        .classes("api/")
        .lib("1")
        .unpack(&sandbox, "own");
    let mut libraries = [&PF4J[..], &[own]].concat();
    ["host", "base", "echo"].map(|name| {
        let mut javac = sandbox.tool("javac", "-J-XX:TieredStopAtLevel=1 --release 8 -cp");
        javac.arg(class_path(&libraries)).args(["-d", name]);
        javac.args([
            "-processor",
            "org.pf4j.processor.ExtensionAnnotationProcessor",
        ]);
        let sources = walkdir::WalkDir::new(project("tests/plugins/pf4j").join(name));
        let sources = sources
            .into_iter()
            .flatten()
            .filter(|it| it.file_type().is_file());
        javac.args(sources.map(|it| it.into_path())).succeeds();
        libraries.push(sandbox.path(name));
        Files::default().folder(&sandbox.path(name), "")
    })
});

fn base(version: &str) -> Files {
    COMPILED[1].clone().manifest(&format!("{BASE}{version}"))
}

/// In the layout of PF4J's ZIP files.
fn echo(more: &str) -> Files {
    let classes = COMPILED[2].0.iter();
    let classes = classes.map(|(path, bytes)| (format!("classes/{path}"), bytes.clone()));
    Files(classes.collect())
        .file("lib/text.jar", Files::default().lib("1").jar())
        .file(
            "plugin.properties",
            format!("plugin.id=echo\r\nplugin.version=0.1\r\n{more}"),
        )
}

fn host_class_path(sandbox: &Sandbox) -> std::ffi::OsString {
    COMPILED[0].unpack(sandbox, "host");
    class_path([&PF4J[..], &[LIBRARY.clone(), Host::classes(sandbox)]].concat())
}

fn host(sandbox: &Sandbox, options: &str) -> Host {
    let mut java = sandbox.tool("java", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -cp");
    java.arg(host_class_path(sandbox)).arg("host.Driver");
    Host::start_with(java, &format!("unsigned=yes {options}"))
}

#[test]
fn a_folder_of_them_is_started_wired_and_swapped() {
    let sandbox = Sandbox::default();
    let dependencies = "plugin.dependencies=base@>=1.0.0 & <2.0.0, absent?";
    sandbox.write("plugins/an-echo.zip", echo(dependencies).jar());
    sandbox.write("plugins/backup.zip", Files::greeter("no plugin").jar());
    sandbox.write("plugins/base.jar", base("1.0.0").jar());
    let mut host = host(&sandbox, "");
    host.says("watch plugins", "ok");
    host.says("events", "LOADED base, LOADED echo");
    host.says("greet", "first, second, first Text");
    host.says("notes", "start base deployment");
    publish(&sandbox, "plugins/base.jar", base("2.0.0").jar());
    host.refuses(
        "event",
        "REFUSED",
        "depends on base >=1.0.0 & <2.0.0, but its version is 2.0.0",
    );
    publish(&sandbox, "plugins/base.jar", base("1.1.0").jar());
    host.says("event", "SWAPPED base");
    host.says("event", "SWAPPED echo");
    host.says("plugins", "base#2 1.1.0, echo#2 0.1");
    host.says("retained 0", "");
    host.says("notes", "start base deployment, stop 1.0.0");
}

#[test]
fn their_zip_can_be_packed_and_what_cannot_be_honoured_is_refused() {
    let sandbox = Sandbox::default();
    sandbox.write("base.jar", base("1.0.0").jar());
    Host::start(&sandbox, "unsigned=yes").refuses(
        "load base.jar",
        "THREW",
        "put pf4j.jar on the host's class path",
    );
    let mut host = host(&sandbox, "version=2.1.0");
    for (more, reason, cause) in [
        (
            "plugin.dependencies=base",
            "UNFIT",
            "the plugin base, which is not loaded",
        ),
        (
            "plugin.dependencies=base@!(1.0.0)",
            "DAMAGED",
            "without parentheses",
        ),
        (
            "plugin.requires=3.0.0",
            "UNFIT",
            "version >=3.0.0, and this one is 2.1.0",
        ),
        ("plugin.class=echo.Absent", "THREW", "echo.Absent"),
    ] {
        sandbox.write("echo.zip", echo(more).jar());
        host.refuses("load echo.zip", reason, cause);
    }
    sandbox.write(
        "echo.zip",
        echo("plugin.dependencies=base\nplugin.requires=2.0.0").jar(),
    );
    sandbox.pack("echo.zip -o echo.vault").succeeds();
    host.says("load echo.vault base.jar", "echo, base");
    host.says("greet", "first Text, first, second");
}

#[test]
fn pf4js_own_manager_runs_a_vault_as_in_the_example() {
    let sandbox = Sandbox::default();
    let libraries = [&PF4J[..], std::slice::from_ref(&LIBRARY)].concat();
    sandbox.compile(&project("examples/plugins/pf4j"), 8, &libraries, "host");
    sandbox.write("base.vault", base("1.0.0").vault("base", 1));
    let mut java = sandbox.tool("java", "-XX:TieredStopAtLevel=1 -cp");
    java.arg(host_class_path(&sandbox))
        .args(["points.UnderPf4j", "base.vault"]);
    let output = java
        .args(["signer.crt", "reader.key"].map(example_key))
        .succeeds();
    let lines = ["first", "second", "[start base deployment, stop 1.0.0]"];
    assert_eq!(Vec::from_iter(output.lines()), lines);
}
