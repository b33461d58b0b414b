//! Signers, timestamps, permissions and class paths as Java sees them.

use classvault_test_support::{Run, Sandbox, empty_class, zip};

use crate::kit::{case, certificate};
use crate::programs::{run, signers_as_in_the_jdk, with_programs};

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
