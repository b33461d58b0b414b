//! A plugin run by its author, from the folders of its build.

use classvault_test_support::Sandbox;

use crate::fixture::Files;
use crate::host::Host;

#[test]
fn it_has_its_own_loader_though_the_host_has_its_classes_and_is_read_again() {
    let sandbox = Sandbox::default();
    // As under Maven, the test's class path has the plugin's classes.
    Files::greeter("stale").unpack(&sandbox, "host");
    Files::greeter("one").unpack(&sandbox, "target/classes");
    sandbox.write("lib.jar", Files::default().lib("7").jar());
    let mut host = Host::start(&sandbox, "");
    host.refuses("load target/classes", "UNTRUSTED", "classes");
    host.refuses(
        "platform develop mine target/clases",
        "UNAVAILABLE",
        "clases",
    );
    host.says("platform develop mine target/classes lib.jar", "mine");
    host.says("class mine greeter.Hello", "mine");
    host.says("resources mine lib/version.txt", "7");
    host.says("greet", "one");
    sandbox.write("target/classes/greeter/text.txt", "two");
    host.says("reload mine", "ok");
    host.says("greet", "two");
}

#[cfg(feature = "test-maven")]
#[test]
fn the_junit_test_in_the_manual_passes() {
    use classvault_test_support::{Run, class_path, manual, maven, project};

    let (sandbox, example) = (Sandbox::default(), project("examples/plugins"));
    let junit = maven::jar("org.junit.platform:junit-platform-console-standalone:1.11.4");
    let mut libraries = vec![junit, crate::fixture::LIBRARY.clone()];
    libraries.push(sandbox.compile(&example.join("api"), 8, &libraries, "api"));
    libraries.push(sandbox.compile(&example.join("release-1"), 8, &libraries, "target/classes"));
    Files::default()
        .folder(&example.join("resources"), "")
        .unpack(&sandbox, "target/classes");
    let blocks = manual::blocks("docs/guides/writing-plugins.md", "java");
    sandbox.write(
        "src/PoliteTest.java",
        blocks.iter().find(|it| it.contains("@Test")).unwrap(),
    );
    libraries.push(sandbox.compile(&sandbox.path("src"), 8, &libraries, "target/test-classes"));
    let mut java = sandbox.tool("java", "-XX:TieredStopAtLevel=1 -cp");
    java.arg(class_path(&libraries))
        .arg("org.junit.platform.console.ConsoleLauncher");
    let output = java
        .args(["execute", "--select-class", "PoliteTest"])
        .succeeds();
    assert!(output.contains("1 tests successful"), "{output}");
}
