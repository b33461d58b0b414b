//! The Gradle task in the manual.

use std::fs;

use classvault_test_support::{Run, Sandbox};

use crate::fixture::{LIBRARY, example_key, manual};

#[test]
fn the_task_makes_a_vault_that_runs() {
    let sandbox = Sandbox::default();
    sandbox.write("build.gradle", &manual("groovy")[0]);
    sandbox.write("settings.gradle", "rootProject.name = 'shout'");
    sandbox.write("tools/classvault.jar", fs::read(&*LIBRARY).unwrap());
    for file in ["signer.key", "signer.crt", "reader.pub"] {
        sandbox.write(format!("keys/{file}"), fs::read(example_key(file)).unwrap());
    }
    sandbox.write(
        "src/main/java/Shout.java",
        "class Shout { public static void main(String[] a) { System.out.print(6 * 7); } }",
    );
    let mut gradle = sandbox.command("gradle");
    gradle.env("GRADLE_USER_HOME", sandbox.path("home/gradle"));
    gradle
        .args(["--offline", "--no-daemon", "assemble"])
        .succeeds();
    let mut run = sandbox.open("run", "build/shout.vault --main Shout");
    assert_eq!(run.succeeds(), "42");
}
