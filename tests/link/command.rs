//! `classvault check` as a user runs it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use classvault_test_support::{Run, Sandbox, empty_class, manual, project, zip};

use crate::support::{problems, text};

static JARS: LazyLock<[(&str, Vec<u8>); 3]> = LazyLock::new(|| {
    let sandbox = Sandbox::default();
    let compile = |name: &str, libraries: &[_]| {
        sandbox.compile(
            &project("tests/link/fixtures").join(name),
            17,
            libraries,
            name,
        )
    };
    compile("application", &[compile("library-1", &[])]);
    compile("library-2", &[]);
    sandbox.write("application/META-INF/MANIFEST.MF", "Main-Class: app.Main\n");
    [
        ("app.jar", "application"),
        ("lib-1.jar", "library-1"),
        ("lib-2.jar", "library-2"),
    ]
    .map(|(jar, folder)| {
        let folder = sandbox.path(folder);
        let files = walkdir::WalkDir::new(&folder)
            .into_iter()
            .map(|file| file.unwrap().into_path());
        let entries = files.filter(|path| path.is_file()).map(|path| {
            let name = path
                .strip_prefix(&folder)
                .unwrap()
                .to_str()
                .unwrap()
                .replace('\\', "/");
            (name, std::fs::read(path).unwrap())
        });
        (jar, zip(entries))
    })
});

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::default();
    for (name, bytes) in &*JARS {
        sandbox.write(name, bytes);
    }
    sandbox
}

/// Each problem as its class, line and error.
fn summary(sandbox: &Sandbox, arguments: &str) -> BTreeSet<String> {
    let found = problems(&mut sandbox.classvault(&format!("check {arguments}")));
    found
        .iter()
        .map(|it| format!("{}:{} {}", text(it, "class"), it["line"], text(it, "error")))
        .collect()
}

fn set<const N: usize>(items: [&str; N]) -> BTreeSet<String> {
    items.map(String::from).into()
}

#[test]
fn every_problem_is_listed_under_its_cause_with_its_source_line() {
    let sandbox = sandbox();
    assert_eq!(
        sandbox
            .classvault("check app.jar --against lib-1.jar")
            .succeeds(),
        "no problems\n"
    );
    let command = &manual::commands("docs/concepts/linking.md")[0];
    let arguments = command.strip_prefix("classvault ").unwrap();
    let outcome = sandbox.classvault(arguments).outcome();
    let excerpt = &manual::blocks("docs/concepts/linking.md", "text")[0];
    assert!(outcome.stdout.contains(excerpt), "{}", outcome.stdout);
    assert_eq!((outcome.code, &*outcome.stderr), (Some(1), ""));
    assert_eq!(outcome.stdout, include_str!("fixtures/report.txt"));
}

#[test]
fn a_vault_is_checked_like_the_jar_in_it() {
    let sandbox = sandbox();
    sandbox.pack("app.jar -o app.vault").succeeds();
    for mode in ["--against lib-2.jar", "--against lib-2.jar --reachable"] {
        let in_vault = problems(&mut sandbox.open("check", &format!("app.vault {mode}")));
        assert_eq!(
            in_vault,
            problems(&mut sandbox.classvault(&format!("check app.jar {mode}")))
        );
    }
    assert_eq!(
        sandbox.classvault("check app.vault").outcome().code,
        Some(3)
    );
}

#[test]
fn reachable_follows_calls_lambdas_and_services_but_not_dead_code() {
    let sandbox = sandbox();
    let expected = [
        "app.Main$Taken:16 NoSuchMethodError",
        "app.Main:35 NoSuchMethodError",
        "app.Provider:9 IllegalAccessError",
        "app.Provider:null AbstractMethodError",
    ];
    assert_eq!(
        summary(&sandbox, "app.jar --against lib-2.jar --reachable"),
        set(expected)
    );
    assert_eq!(
        summary(&sandbox, "app.jar --against lib-1.jar --main app.Typo"),
        set(["app.Typo:null NoClassDefFoundError"])
    );
    assert_eq!(
        summary(&sandbox, "app.jar --against lib-2.jar --main app/Main"),
        set(expected)
    );
    sandbox
        .classvault("check lib-1.jar --reachable")
        .fails(2, "name a class with --main");
}

#[test]
fn patterns_ignore_a_class_a_target_or_an_error() {
    let sandbox = sandbox();
    let left =
        |patterns: &str| summary(&sandbox, &format!("app.jar --against lib-2.jar {patterns}"));
    assert_eq!(left("--ignore lib.*"), set([]));
    assert_eq!(
        left("--ignore lib.Library --ignore app.Provider"),
        set(["app.Main$NeverMade:27 NoClassDefFoundError"])
    );
    sandbox.write(
        "ignored",
        "\u{feff}app.Main*  # and its nested classes\r\n\r\nAbstractMethodError",
    );
    assert_eq!(
        left("--ignore-file ignored"),
        set(["app.Provider:9 IllegalAccessError"])
    );
    sandbox
        .classvault("check app.jar --ignore lib/*")
        .fails(2, "write a name with dots");
}

#[test]
fn duplicate_classes_are_a_problem_only_if_they_differ() {
    let sandbox = sandbox();
    sandbox.write("copy.jar", sandbox.read("lib-1.jar"));
    assert_eq!(summary(&sandbox, "lib-1.jar copy.jar"), set([]));
    let found = problems(&mut sandbox.classvault("check lib-2.jar --against lib-1.jar"));
    let classes: Vec<_> = found.iter().map(|problem| text(problem, "class")).collect();
    assert_eq!(classes, ["lib.Library", "lib.Library$Service"]);
    assert_eq!(found[0]["error"], "DuplicateClass");
    assert_eq!(
        found[0]["cause"],
        "lib-2.jar hides a different class of the same name in lib-1.jar"
    );

    sandbox.write(
        "xml.jar",
        zip([(
            "org/w3c/dom/Node.class",
            empty_class("org.w3c.dom.Node", "java.lang.Object"),
        )]),
    );
    assert_eq!(
        summary(&sandbox, "xml.jar"),
        set(["org.w3c.dom.Node:null DuplicateClass"])
    );
}

#[cfg(feature = "test-python")]
#[test]
fn a_package_that_is_split_between_signers_is_a_problem_of_the_later_jar() {
    let sandbox = Sandbox::default();
    let signed = crate::cases::cases(&sandbox.jdk).join("sign-rsa/good.jar");
    sandbox.write(
        "extra.jar",
        zip([("p/Extra.class", empty_class("p.Extra", "java.lang.Object"))]),
    );
    for rest in [&["extra.jar"][..], &["--against", "extra.jar"]] {
        let found = problems(sandbox.classvault("check").arg(&signed).args(rest));
        let found: Vec<_> = found
            .iter()
            .map(|it| ["class", "error", "location"].map(|field| text(it, field)))
            .collect();
        assert_eq!(found, [["p.Extra", "SecurityException", "extra.jar"]]);
    }
}

#[test]
fn an_added_export_opens_a_package_of_the_jdk() {
    let sandbox = Sandbox::default();
    let class = (
        "p/A.class",
        empty_class("p.A", "jdk.internal.loader.Resource"),
    );
    let manifest = (
        "META-INF/MANIFEST.MF",
        b"Add-Exports: java.base/jdk.internal.loader\n".to_vec(),
    );
    sandbox.write("plain.jar", zip([class.clone()]));
    sandbox.write("asking.jar", zip([manifest, class]));
    assert_eq!(
        summary(&sandbox, "plain.jar"),
        set(["p.A:null IllegalAccessError"])
    );
    assert_eq!(
        summary(
            &sandbox,
            "plain.jar --add-exports java.base/jdk.internal.loader=ALL-UNNAMED"
        ),
        set([])
    );
    assert_eq!(summary(&sandbox, "asking.jar"), set([]));
}

#[test]
fn only_the_version_of_a_class_that_the_jdk_reads_is_checked() {
    let sandbox = Sandbox::default();
    let extending = |superclass| empty_class("p.A", superclass);
    let entries = [
        ("META-INF/MANIFEST.MF", b"Multi-Release: true\n".to_vec()),
        ("p/A.class", extending("p.Base")),
        ("META-INF/versions/11/p/A.class", extending("p.Eleven")),
        ("META-INF/versions/99/p/A.class", extending("p.Future")),
        ("META-INF/versions/99/p/B.class", Vec::new()),
        ("META-INF/versions/9/module-info.class", Vec::new()),
    ];
    sandbox.write("a.jar", zip(entries));
    let found = problems(&mut sandbox.classvault("check a.jar"));
    assert_eq!(
        found
            .iter()
            .map(|problem| text(problem, "target"))
            .collect::<Vec<_>>(),
        ["p.Eleven"]
    );
}

#[test]
fn names_from_class_files_reach_the_terminal_escaped() {
    let sandbox = Sandbox::default();
    sandbox.write("classes/A.class", empty_class("A", "\x1bc\nB"));
    let report = sandbox.classvault("check classes").outcome().stdout;
    assert!(
        report.starts_with(r"NoClassDefFoundError: class \u{1b}c\nB is missing"),
        "{report}"
    );
}
