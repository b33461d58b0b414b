//! Signers, timestamps, permissions and class paths as Java sees them.

use std::path::Path;
use std::process::Command;

use classvault::security::Permission;
use classvault::{CodeSource, ProtectionDomain};
use classvault_test_support::{Run, Sandbox, empty_class, project, zip};

use crate::site::{case, certificate};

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

/// Signs a JAR in place with a new key.
pub fn sign(sandbox: &Sandbox, jar: &str) {
    let store = "-keystore keys.p12 -storepass changeit";
    let generate = format!("-genkeypair {store} -alias a -keyalg EC -dname CN=Test");
    sandbox.tool("keytool", &generate).succeeds();
    sandbox
        .tool("jarsigner", &format!("{store} {jar} a"))
        .succeeds();
}

#[test]
fn signers_chains_and_timestamps_are_those_of_the_jdk() {
    let sandbox = with_programs();
    let compare =
        |jar, alias, class| signers_as_in_the_jdk(&sandbox, &case(jar), &certificate(alias), class);
    assert_eq!(
        compare("sign-two-signers/p.jar", "rsa", "p.A")
            .matches("path ")
            .count(),
        2
    );
    let stamped = compare("sign-issued-certificates/timely.jar", "lapsed", "timely.A");
    assert_eq!(stamped.matches("certificate ").count(), 3);
    assert!(stamped.contains("time 2015-06-01T00:00:00Z"), "{stamped}");
}

#[test]
fn a_policys_packages_and_permissions_reach_java() {
    let sandbox = with_programs();
    let run_with = |packages: &str| {
        let text = format!(
            "[[signer]]\ncertificates = [{:?}]\npackages = [{packages}]\n\
             permissions = [{{ class = 'java.io.FilePermission', name = '/data/-', actions = 'read' }}]",
            certificate("rsa")
        );
        let policy = sandbox.write("policy.toml", text);
        run(
            &sandbox,
            &case("sign-rsa/good.jar"),
            &policy,
            "Domains -- permissions p.A Domains",
        )
        .outcome()
    };
    let expected = "[(\"java.io.FilePermission\" \"/data/-\" \"read\")]\n[]\n";
    assert_eq!(run_with("'p.*', 'q'").stdout, expected);
    let refused = run_with("'q'");
    assert!(
        refused.stdout.is_empty() && refused.stderr.contains("may supply only the packages"),
        "{refused:?}"
    );
}

#[test]
fn implies_agrees_with_java() {
    let files = [
        "<<ALL FILES>>",
        "/-",
        "/*",
        "/a",
        "/a/",
        "/a/-",
        "/a/*",
        "/a/b",
        "/a/b/*",
        "/a/b/-",
        "/a/b/c",
        "/ab",
        "/a/../b",
        "/../a",
        "-",
        "*",
        "a",
        "./a",
        "a/b",
        "../a",
        "../-",
        "../*",
        "../../-",
        ".",
    ];
    let mut all = Vec::from_iter(files.map(|name| ("java.io.FilePermission", name, "read")));
    all.push(("java.io.FilePermission", "/a/-", "READ, write"));
    all.push(("java.security.AllPermission", "", ""));
    for name in [
        "*", "a", "a.*", "a.b", "a.b.*", "ab", "a*", "exitVM", "exitVM.1",
    ] {
        all.push(("java.lang.RuntimePermission", name, ""));
    }
    for (name, actions) in [("*", "read"), ("a.*", "read,write"), ("a.b", "write")] {
        all.push(("java.util.PropertyPermission", name, actions));
    }
    let sandbox = Sandbox::default();
    let mut java = sandbox.tool("java", "");
    java.arg(project("tests/jars/java/Implies.java"));
    let answers = java
        .args(all.iter().map(|it| [it.0, it.1, it.2].join("|")))
        .succeeds();
    let mut answers = answers.lines();
    let permission = |(class, name, actions): &(&str, &str, &str)| Permission {
        class: class.to_string(),
        name: Some(name.to_string()),
        actions: Some(actions.to_string()),
    };
    for held in &all {
        let domain = ProtectionDomain::new(CodeSource::default(), vec![permission(held)]);
        for wanted in &all {
            let found = domain.implies(&permission(wanted)).to_string();
            assert_eq!(Some(&*found), answers.next(), "{held:?} implies {wanted:?}");
        }
    }
}

#[test]
fn wildcards_and_other_files_on_a_class_path_are_treated_as_by_java() {
    let sandbox = Sandbox::default();
    let names = ["a.jar", "b.JAR", "c.Jar", "d.zip", ".e.jar", "sub/f.jar"];
    let numbered = (0..10).map(|number| format!("{number}.jar"));
    for name in numbered.chain(names.map(String::from)) {
        let class = ("p/A.class", empty_class("p.A", "java.lang.Object"));
        sandbox.write(
            format!("lib/{name}"),
            zip([class, ("who.txt", name.into())]),
        );
    }
    sandbox.write("a.pom", "<project/>");
    sandbox.write("steps", "load p.A\nresources who.txt\n");
    let paths = format!(
        "a.pom:gone/*:lib/*:lib/*.jar:{}",
        case("probe.jar").display()
    );
    let java = format!("-cp {paths} probe.Probe --own-loader steps");
    let expected = sandbox.tool("java", &java).succeeds();
    assert!(expected.contains("count=13"), "{expected}");
    let run = format!("run --class-path {paths} --main probe.Probe -- --own-loader steps");
    assert_eq!(sandbox.classvault(&run).succeeds(), expected);
}
