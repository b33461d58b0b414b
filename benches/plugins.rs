//! The Java library: its plugin host and its class loader. The times include unpacking and loading
//! the native library.

use std::path::PathBuf;
use std::process::Command;

use classvault_test_support::{Run, Sandbox, class_path, executable, maven, project};

use crate::Report;
use crate::inputs::{GROOVY, JARSIGNER_KEY};
use crate::race::Target::{Reference, TimesAsFast};
use crate::race::{process, race, tool};

const GUAVA: &str = "com.google.guava:guava:33.4.0-jre";
/// With no logger at all, PF4J would first print a warning about that.
const PF4J: [&str; 2] = ["org.pf4j:pf4j:3.13.0", "org.slf4j:slf4j-nop:2.0.6"];

pub fn all(sandbox: &mut Sandbox, report: Report<'_>) {
    let library = vec![sandbox.path("classvault.jar"), sandbox.path("bench.jar")];
    let mut assemble = sandbox.command(project("scripts/assemble-jar"));
    assemble.arg(executable().parent().unwrap());
    assemble.arg(&library[0]).succeeds();
    let pf4j = maven::with_dependencies(&PF4J);
    let sources = project("benches/plugins/host");
    sandbox.compile(&sources, 8, &[&*library, &*pf4j].concat(), "hosts");
    sandbox.tool("jar", "cf hosts.jar -C hosts .").succeeds();
    make_plugin(sandbox);

    let java = |libraries: &[PathBuf], arguments: &str| -> Command {
        let mut java = sandbox.tool("java", "-cp");
        java.arg(class_path(
            [&[sandbox.path("hosts.jar")], libraries].concat(),
        ));
        java.args(arguments.split(' '));
        java
    };
    let keys = project("keys-example");
    let ours = |plugin: &str, certificate: PathBuf| {
        let mut java = java(&library, &format!("bench.WithClassvault {plugin}"));
        java.args([certificate, keys.join("reader.key")]);
        java
    };
    let theirs = |jar| process(java(&pf4j, &format!("bench.WithPf4j {jar}")));
    report(race(
        "A plugin with Guava in a vault, to its first call",
        process(ours("counter.vault", keys.join("signer.crt"))),
        vec![
            (
                "PF4J, signed JAR",
                TimesAsFast(3.0),
                theirs("counter-signed.jar"),
            ),
            ("PF4J, plain JAR", Reference, theirs("counter.jar")),
        ],
    ));
    let mut linked = ours("counter.vault", keys.join("signer.crt"));
    linked.arg("link");
    report(race(
        "The same with `linkFirstLoads()`",
        process(linked),
        vec![("PF4J, signed JAR", Reference, theirs("counter-signed.jar"))],
    ));
    report(race(
        "The same plugin as a signed JAR",
        process(ours("counter-signed.jar", sandbox.path("rsa.crt"))),
        vec![("PF4J", TimesAsFast(2.0), theirs("counter-signed.jar"))],
    ));

    GROOVY.prepare(sandbox);
    let task = "load groovy.names groovy-signed.jar";
    let url_loader = java(&library[1..], &format!("bench.Work {task}"));
    report(race(
        "Load all of a signed JAR, by the Java library",
        process(java(
            &library,
            &format!("bench.WithVaultLoader {task} rsa.crt"),
        )),
        vec![("`URLClassLoader`", TimesAsFast(2.0), process(url_loader))],
    ));
    let mut packer = java(&library, "bench.WithPacker groovy.jar by-java.vault");
    packer.arg(&keys);
    let command = sandbox.pack("groovy.jar -o by-command.vault");
    report(race(
        "Pack Groovy with `Packer`, in a new JVM",
        tool(packer),
        vec![("`classvault pack`", Reference, tool(command))],
    ));
}

/// Makes `counter.jar`, `counter-signed.jar` and `counter.vault`, with Guava inside.
fn make_plugin(sandbox: &Sandbox) {
    let guava = maven::jar(GUAVA);
    let libraries = [guava.clone(), sandbox.path("hosts.jar")];
    let folder = sandbox.compile(&project("benches/plugins/plugin"), 8, &libraries, "counter");
    let mut unpack = sandbox.tool("jar", "xf");
    unpack.arg(guava).arg("com").current_dir(folder).succeeds();
    sandbox.write("counter.mf", "Plugin-Id: counter\nPlugin-Version: 1.0.0\n");
    let create = "cfm counter.jar counter.mf -C counter .";
    sandbox.tool("jar", create).succeeds();
    let sign = format!("{JARSIGNER_KEY} -signedjar counter-signed.jar counter.jar rsa");
    sandbox.tool("jarsigner", &sign).succeeds();
    sandbox.pack("counter.jar -o counter.vault").succeeds();
}
