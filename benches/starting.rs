//! Starting programs from local vaults.

use classvault_test_support::{Jdk, Run, Sandbox};

use crate::Report;
use crate::inputs::{GROOVY, H2, Program, UNSEEN};
use crate::race::Target::{MillisecondsSlower, Reference, TimesAsFast};
use crate::race::{Comparison, Target, process, race};

pub fn standard_jdk(sandbox: &mut Sandbox, report: Report<'_>) {
    report(start(
        sandbox,
        &H2,
        "",
        [TimesAsFast(2.0), TimesAsFast(1.25)],
    ));
    report(start(
        sandbox,
        &GROOVY,
        "",
        [TimesAsFast(1.5), TimesAsFast(1.1)],
    ));
    report(hello(sandbox, "", MillisecondsSlower(5.0)));
}

pub fn newest_jdk(sandbox: &mut Sandbox, report: Report<'_>) {
    let standard = std::mem::replace(&mut sandbox.jdk, Jdk::all().pop().unwrap());
    let suffix = format!(", JDK {}", sandbox.jdk.release);
    for program in [&H2, &GROOVY] {
        report(start(sandbox, program, &suffix, [Reference; 2]));
    }
    report(hello(sandbox, &suffix, Reference));
    sandbox.jdk = standard;
}

pub fn unseen(sandbox: &mut Sandbox, report: Report<'_>) {
    for program in &UNSEEN {
        report(start(sandbox, program, "", [Reference; 2]));
    }
}

fn start(
    sandbox: &Sandbox,
    program: &Program,
    suffix: &str,
    [signed, plain]: [Target; 2],
) -> Vec<Comparison> {
    program.prepare(sandbox);
    let stem = program.stem;
    let java = |options: String| program.under_java(sandbox, &options);
    java(format!(
        "-XX:ArchiveClassesAtExit={stem}.jsa -cp {stem}.jar"
    ))
    .succeeds();
    race(
        &format!("Start {}{suffix}", program.title),
        process(program.started_by(sandbox.open("run", &format!("{stem}.vault --")))),
        vec![
            (
                "`java -cp`, signed JAR",
                signed,
                process(java(format!("-cp {stem}-signed.jar"))),
            ),
            (
                "`java -cp`, plain JAR",
                plain,
                process(java(format!("-cp {stem}.jar"))),
            ),
            (
                "AppCDS, plain JAR",
                Reference,
                process(java(format!(
                    "-XX:SharedArchiveFile={stem}.jsa -cp {stem}.jar"
                ))),
            ),
        ],
    )
}

fn hello(sandbox: &Sandbox, suffix: &str, target: Target) -> Vec<Comparison> {
    sandbox.pack("bench.jar -o hello.vault").succeeds();
    race(
        &format!("Hello world{suffix}"),
        process(sandbox.open("run", "hello.vault")),
        vec![(
            "`java -jar`",
            target,
            process(sandbox.tool("java", "-jar bench.jar")),
        )],
    )
}
