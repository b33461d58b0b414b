//! Runs this suite's Java programs beside a signed JAR.

use std::path::Path;
use std::process::Command;

use classvault_test_support::{Run, Sandbox, project};

/// A sandbox with this suite's Java programs in `classes`.
pub fn with_programs() -> Sandbox {
    let sandbox = Sandbox::default();
    sandbox.compile(&project("tests/jars/java"), 17, &[], "classes");
    sandbox
}

/// `classvault run` on a JAR under some trust, with one of those programs.
pub fn run(sandbox: &Sandbox, jar: &Path, trust: &Path, program: &str) -> Command {
    let mut command = sandbox.classvault("run --class-path classes --trust");
    command
        .arg(trust)
        .arg(jar)
        .arg("--main")
        .args(program.split(' '));
    command
}

/// Checks that a class has the signers that the JDK gives it, and returns their description.
pub fn signers_as_in_the_jdk(sandbox: &Sandbox, jar: &Path, trust: &Path, class: &str) -> String {
    let expected = sandbox
        .tool("java", "-cp classes Domains")
        .arg(jar)
        .arg(class)
        .succeeds();
    let found = run(sandbox, jar, trust, &format!("Domains -- own {class}")).succeeds();
    assert_eq!(found, expected, "{}", jar.display());
    found
}
