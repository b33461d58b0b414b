//! The conformance kit: classvault must answer as the JDK's `URLClassLoader` does.

use std::fs;
use std::path::Path;
use std::process::Command;

use classvault::link::LinkageError;
use classvault::security::{Certificate, Signer};
use classvault::{Class, ClassLoader, Error, ErrorKind};
use classvault_providers::jdk::JavaHome;
use classvault_providers::open::Opener;
use classvault_test_support::{Jdk, Run, Sandbox, class_path, executable, project};

use crate::cases::cases;

fn lines(path: &Path) -> Vec<String> {
    let text = fs::read_to_string(path).unwrap();
    text.lines().map(String::from).collect()
}

fn may_differ() -> Vec<String> {
    lines(&project("tests/conformance/may-differ"))
}

/// `run` uses the loader of `java -cp`, which differs from `URLClassLoader` in these.
const AS_UNDER_JAVA: [&str; 2] = ["name-jdk-package-java-lang", "name-jdk-package-javax"];

/// Runs the cases that match `pattern` through `classvault run`, on each JDK.
fn check_in_the_jvm(pattern: &str) {
    for jdk in Jdk::standard_and_newest() {
        let cases = cases(&jdk);
        let sandbox = Sandbox::on(jdk);
        let mut check = sandbox.command(project("tests/conformance/check"));
        check.args(["--only", pattern]);
        for name in may_differ() {
            check.args(["--skip", &name]);
        }
        for name in AS_UNDER_JAVA {
            check.args(["--skip", name]);
        }
        check.arg(cases).arg("--").arg(executable());
        let run = "run -J -XX:TieredStopAtLevel=1 --class-path {classpath} --main probe.Probe";
        check.args(run.split(' '));
        check.args(["--", "--own-loader", "{steps}"]).succeeds();
    }
}

#[test]
fn signatures_in_the_jvm() {
    check_in_the_jvm("sign-*");
}

#[test]
fn names_in_the_jvm() {
    check_in_the_jvm("name-*");
}

#[test]
fn the_jdks_packages_are_treated_as_under_java() {
    let sandbox = Sandbox::default();
    for name in AS_UNDER_JAVA {
        let case = cases(&sandbox.jdk).join(name);
        let mut elements = lines(&case.join("classpath"));
        elements.insert(0, "../probe.jar".into());
        let probe = |mut command: Command, main: &str| {
            command.arg(class_path(&elements)).args(main.split(' '));
            command.args(["--own-loader", "steps"]);
            command.current_dir(&case).succeeds()
        };
        let expected = probe(sandbox.tool("java", "-cp"), "probe.Probe");
        assert!(expected.contains(" -> error "), "{expected}");
        let run = sandbox.classvault("run --class-path");
        assert_eq!(probe(run, "--main probe.Probe --"), expected);
    }
}

#[test]
fn jars_in_the_jvm() {
    check_in_the_jvm("jar-*");
}

#[test]
fn link_errors_in_the_jvm() {
    check_in_the_jvm("link-*");
}

#[test]
fn a_damaged_jar_that_the_jdk_passes_over_is_refused() {
    let cases = cases(&Jdk::standard());
    for (jar, message) in [
        (
            "jar-unusable-entries/cut.jar",
            "is not a JAR, or is cut short",
        ),
        (
            "jar-unusable-entries/text.jar",
            "is not a JAR, or is cut short",
        ),
        ("jar-manifest-malformed/a.jar", "MANIFEST.MF: line 2"),
        ("jar-wrong-crc/a.jar", "CRC-32"),
    ] {
        let sandbox = Sandbox::default();
        let mut run = sandbox.classvault("run --main p.A --class-path");
        run.arg(cases.join(jar)).fails(3, message);
    }
}

/// A class as the probe prints it, up to its marker.
fn describe(class: &Class) -> String {
    let source = class.protection_domain().code_source();
    let origin = source.location().unwrap().path().trim_end_matches('/');
    let chain = |signer: &Signer| Vec::from_iter(signer.chain().iter().map(Certificate::subject));
    let mut signers: Vec<_> = class
        .signers()
        .iter()
        .map(|it| chain(it).join("<"))
        .collect();
    signers.sort();
    let package = class.package();
    format!(
        "origin={} signers=[{}] version={} sealed={}",
        origin.rsplit('/').next().unwrap().replace("%20", " "),
        signers.join(", "),
        package
            .attribute("Implementation-Version")
            .unwrap_or("null"),
        package.sealed_to().is_some(),
    )
}

fn exception(error: &Error) -> &'static str {
    match error.kind() {
        ErrorKind::ClassNotFound => "error java.lang.ClassNotFoundException",
        ErrorKind::BadSignature | ErrorKind::Prohibited => "error java.lang.SecurityException",
        ErrorKind::Linkage(LinkageError::NoClassDefFound) => "error java.lang.NoClassDefFoundError",
        ErrorKind::Linkage(LinkageError::ClassFormat) => "error java.lang.ClassFormatError",
        _ => panic!("{error}"),
    }
}

#[tokio::test]
async fn the_rust_loader_gives_the_jdks_verdicts() {
    let jdk = Jdk::standard();
    let home = JavaHome::find(Some(&jdk.home)).unwrap();
    let platform = home.platform_loader().await.unwrap();
    let (mut compared, mut differences) = (0, Vec::new());
    for case in fs::read_dir(cases(&jdk)).unwrap().map(Result::unwrap) {
        let name = case.file_name().into_string().unwrap();
        let is_ours = ["sign-", "name-", "jar-"]
            .iter()
            .any(|it| name.starts_with(it));
        if !is_ours || may_differ().contains(&name) {
            continue;
        }
        let elements = lines(&case.path().join("classpath"));
        let paths = class_path(elements.iter().map(|it| case.path().join(it)));
        let opened = Opener::default().open_class_path(&paths).await.unwrap();
        let loader = ClassLoader::builder("case").parent(platform.clone());
        let loader = loader.roots(opened.roots).build();
        for line in lines(&case.path().join("expected")) {
            let Some((class, expected)) = line
                .strip_prefix("load ")
                .and_then(|it| it.split_once(" -> "))
            else {
                continue;
            };
            // The probe escapes what is not ASCII in the way that JSON does.
            let class: String = serde_json::from_str(&format!("\"{class}\"")).unwrap();
            let found = match loader.load_class(&class, false).await {
                Ok(class) if class.loader().unwrap().name() != "case" => "origin=<jdk>".into(),
                Ok(class) => describe(&class),
                Err(error) => exception(&error).into(),
            };
            compared += 1;
            if !expected.starts_with(&found) {
                differences.push(format!("{name}: {line}\n    found {found}"));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(compared > 250, "only {compared} steps");
}
