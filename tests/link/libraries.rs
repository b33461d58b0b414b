//! Real JARs from many compilers and years.

use std::collections::BTreeSet;
use std::path::PathBuf;

use classvault::link::Check;
use classvault_test_support::{Jdk, Sandbox, class_path, maven};

use crate::hotspot::{Libraries, OK, Question};
use crate::support::{is_full_size, problems, text};

/// Java 1.1 to 1.4 with `jsr`, javac 5 to 17, ecj, Groovy, Kotlin, Scala and Clojure.
const SAMPLE: [&str; 12] = [
    "junit:junit:3.8.1",
    "log4j:log4j:1.2.12",
    "commons-collections:commons-collections:3.1",
    "org.apache.ant:ant:1.7.0",
    "commons-io:commons-io:2.4",
    "com.google.guava:guava:33.4.8-jre",
    "org.eclipse.jdt:ecj:3.33.0",
    "org.apache.groovy:groovy:5.0.4",
    "org.jetbrains.kotlin:kotlin-stdlib:2.1.0",
    "org.scala-lang:scala-library:2.13.16",
    "org.clojure:clojure:1.12.0",
    "org.springframework:spring-core:6.2.1",
];

const MORE: [&str; 22] = [
    "xerces:xercesImpl:2.6.2",
    "xalan:xalan:2.7.0",
    "hsqldb:hsqldb:1.8.0.10",
    "org.apache.derby:derby:10.2.2.0",
    "antlr:antlr:2.7.7",
    "rhino:js:1.6R7",
    "commons-lang:commons-lang:2.6",
    "org.python:jython:2.2.1",
    "org.aspectj:aspectjweaver:1.9.22",
    "com.h2database:h2:2.1.214",
    "org.bouncycastle:bcprov-jdk18on:1.81",
    "com.fasterxml.jackson.core:jackson-databind:2.18.2",
    "io.netty:netty-handler:4.1.116.Final",
    "org.apache.lucene:lucene-core:9.12.0",
    "net.bytebuddy:byte-buddy:1.15.11",
    "com.google.protobuf:protobuf-java:4.29.2",
    "io.reactivex.rxjava3:rxjava:3.1.10",
    "org.jooq:jooq:3.19.16",
    "com.squareup.okhttp3:okhttp:4.12.0",
    "org.jetbrains.kotlinx:kotlinx-coroutines-core-jvm:1.9.0",
    "org.scala-lang:scala3-compiler_3:3.3.4",
    "org.typelevel:cats-core_2.13:2.12.0",
];

pub fn sample() -> Vec<PathBuf> {
    maven::with_dependencies(&SAMPLE)
}

#[test]
fn real_classes_link_exactly_where_hotspot_links_them() {
    let jars = if is_full_size() {
        maven::with_dependencies(&[&SAMPLE[..], &MORE].concat())
    } else {
        sample()
    };
    let count = jars.len();
    let libraries = Libraries::open(Jdk::standard(), jars);
    for problem in Check::new(&libraries.loader).all().unwrap() {
        assert!(
            !["VerifyError", "ClassFormatError"].contains(&problem.error),
            "{problem}"
        );
    }
    let names = libraries
        .class_names()
        .flatten()
        .step_by(if is_full_size() { 1 } else { 5 });
    let questions: Vec<_> = names
        .map(|name| Question {
            name,
            bytes: Vec::new(),
        })
        .collect();
    let mut refused = 0;
    for (question, theirs) in questions.iter().zip(libraries.ask_hotspot(&questions)) {
        let ours = libraries.ask_classvault(question);
        assert_eq!(
            ours.verdict, theirs.verdict,
            "{}: {} | {}",
            question.name, ours.message, theirs.message
        );
        refused += usize::from(ours.verdict != OK);
    }
    println!(
        "{count} JARs, {} classes, of which both refuse {refused}",
        questions.len()
    );
    assert!(refused > 0 && refused < questions.len() / 20, "{refused}");
}

#[test]
fn guava_itself_has_no_problems() {
    let jars = maven::with_dependencies(&["com.google.guava:guava:33.4.8-jre"]);
    let sandbox = Sandbox::default();
    let found = problems(sandbox.classvault("check").args(jars));
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn a_library_for_guava_19_against_guava_33_has_the_removed_methods_and_no_more() {
    const LIBRARY: &str = "com.datastax.cassandra:cassandra-driver-core:3.1.4";
    let sandbox = Sandbox::default();
    let against = |guava: &str| {
        let jars = maven::with_dependencies(&[LIBRARY, guava]);
        problems(
            sandbox
                .classvault("check")
                .arg(&jars[0])
                .arg("--against")
                .arg(class_path(&jars[1..])),
        )
    };
    let before = against("com.google.guava:guava:19.0");
    assert!(
        !before
            .iter()
            .any(|problem| text(problem, "target").starts_with("com.google"))
    );
    let mut added = against("com.google.guava:guava:33.4.8-jre");
    added.retain(|problem| !before.contains(problem));
    let packages =
        ["util.concurrent.", "reflect.", "base."].map(|it| format!("com.google.common.{it}"));
    let shorten = |cause: &str| {
        packages.iter().fold(cause.to_owned(), |cause, package| {
            cause.replace(package, "")
        })
    };
    let causes: BTreeSet<_> = added
        .iter()
        .map(|problem| shorten(text(problem, "cause")))
        .collect();
    let removed = [
        "class FutureFallback",
        "method ListenableFuture Futures.transform(ListenableFuture, AsyncFunction)",
        "method ListenableFuture Futures.transform(ListenableFuture, AsyncFunction, java.util.concurrent.Executor)",
        "method ListenableFuture Futures.transform(ListenableFuture, Function)",
        "method ListenableFuture Futures.withFallback(ListenableFuture, FutureFallback)",
        "method ListenableFuture Futures.withFallback(ListenableFuture, FutureFallback, java.util.concurrent.Executor)",
        "method ListeningExecutorService MoreExecutors.sameThreadExecutor()",
        "method boolean TypeToken.isAssignableFrom(TypeToken)",
        "method java.lang.Object Objects.firstNonNull(java.lang.Object, java.lang.Object)",
        "method void Futures.addCallback(ListenableFuture, FutureCallback)",
    ];
    assert_eq!(causes, removed.map(|it| format!("{it} is missing")).into());
    for problem in &added {
        assert_eq!(problem["supplier"], "guava-33.4.8-jre.jar");
        assert!(
            problem["error"] == "NoClassDefFoundError" || problem["line"].is_u64(),
            "{problem}"
        );
    }
}
