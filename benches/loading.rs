//! Loading many classes and resources in a JVM.

use std::collections::BTreeSet;

use classvault_test_support::{Run, Sandbox, class_path};

use crate::Report;
use crate::inputs::{GROOVY, files_of, two_hundred_jars};
use crate::race::Target::{Reference, TimesAsFast};
use crate::race::{process, race};

pub fn classes(sandbox: &mut Sandbox, report: Report<'_>) {
    GROOVY.prepare(sandbox);
    sandbox
        .pack("bench.jar groovy.jar -o work.vault --main bench.Work")
        .succeeds();
    let java = |jar: &str| {
        process(sandbox.tool(
            "java",
            &format!("-cp bench.jar:{jar} bench.Work load groovy.names"),
        ))
    };
    let vault =
        |task: &str| process(sandbox.open("run", &format!("work.vault -- {task} groovy.names")));
    report(race(
        "Load all of Groovy from a vault",
        vault("load"),
        vec![
            (
                "`java -cp`, signed JAR",
                TimesAsFast(2.5),
                java("groovy-signed.jar"),
            ),
            (
                "`java -cp`, plain JAR",
                TimesAsFast(1.6),
                java("groovy.jar"),
            ),
        ],
    ));
    report(race(
        "The same on two threads",
        vault("load2"),
        vec![("classvault on one", Reference, vault("load"))],
    ));

    let url_loader = || {
        process(sandbox.tool(
            "java",
            "-cp bench.jar bench.Work load groovy.names groovy-signed.jar",
        ))
    };
    report(race(
        "Load all of a signed JAR, by `--class-path`",
        process(sandbox.classvault(
            "run --class-path bench.jar:groovy-signed.jar --main bench.Work -- load groovy.names",
        )),
        vec![("`URLClassLoader`", TimesAsFast(2.0), url_loader())],
    ));
}

pub fn resources(sandbox: &mut Sandbox, report: Report<'_>) {
    let jars = two_hundred_jars();
    let files: Vec<_> = jars.iter().flat_map(|jar| files_of(jar)).collect();
    // The two sides have different manifests and module descriptors before these JARs.
    let is_shared = |path: &&String| !path.ends_with("module-info.class") && !path.ends_with(".MF");
    let mut seen = BTreeSet::new();
    let present: Vec<_> = files
        .iter()
        .filter(is_shared)
        .filter(|path| seen.insert(*path))
        .map(String::as_str)
        .collect();
    sandbox.write("present.names", present.join("\n"));
    // Near misses in real packages, which an index of packages cannot rule out.
    let classes = present
        .iter()
        .filter_map(|path| path.strip_suffix(".class"))
        .filter(|it| !it.contains('-'));
    let absent: Vec<_> = classes
        .step_by(4)
        .take(10_000)
        .map(|name| format!("{name}BeanInfo2"))
        .collect();
    assert_eq!(absent.len(), 10_000);
    sandbox.write("absent-classes.names", absent.join("\n").replace('/', "."));
    sandbox.write(
        "absent-resources.names",
        absent.join(".properties\n") + ".properties",
    );
    sandbox
        .pack("bench.jar -o many.vault --main bench.Work")
        .args(&jars)
        .succeeds();

    for (work, task) in [
        ("Read every resource of 200 JARs", "read present.names"),
        (
            "Look up 10,000 absent resources in them",
            "read absent-resources.names",
        ),
        (
            "Look up 10,000 absent classes in them",
            "load absent-classes.names",
        ),
    ] {
        let mut peer = sandbox.tool("java", &format!("-cp bench.jar bench.Work {task}"));
        peer.arg(class_path(&jars));
        let ours = process(sandbox.open("run", &format!("many.vault -- {task}")));
        report(race(
            work,
            ours,
            vec![("`URLClassLoader`", TimesAsFast(2.0), process(peer))],
        ));
    }
}
