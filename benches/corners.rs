//! Ways of reading that a start does not show. The program times itself, so the JVM's boot is left out.

use std::process::Command;
use std::time::Duration;

use classvault_test_support::{Run, Sandbox};

use crate::Report;
use crate::inputs::GROOVY;
use crate::race::Target::{self, Reference, TimesAsFast};
use crate::race::{Runner, peak_megabytes, race};

/// Each with its task in `bench.Corner`, and its input.
const CORNERS: [(&str, &str, &str, Target); 9] = [
    (
        "Random 4 KB resources from 200 MB, 16 threads",
        "random",
        "small",
        Reference,
    ),
    (
        "Walk a `new JarFile` of 200 MB at random, CPU time",
        "walk-file",
        "small",
        TimesAsFast(0.5),
    ),
    (
        "The same through a `jar:` URL",
        "walk-url",
        "small",
        TimesAsFast(0.5),
    ),
    (
        "The same for Groovy's JAR",
        "walk-url",
        "groovy",
        TimesAsFast(0.5),
    ),
    (
        "The first byte of 100 resources of 900 KB",
        "first-byte",
        "large",
        TimesAsFast(0.67),
    ),
    (
        "The same, 100 times over",
        "first-byte-again",
        "large",
        TimesAsFast(0.67),
    ),
    (
        "Open Groovy's JAR as a ZIP file system",
        "open-zip",
        "groovy",
        TimesAsFast(0.83),
    ),
    (
        "Read all of that file system",
        "read-zip",
        "groovy",
        TimesAsFast(0.83),
    ),
    (
        "`DocumentBuilderFactory.newInstance`, 20,000 times",
        "xml",
        "groovy",
        TimesAsFast(1.0),
    ),
];

pub fn all(sandbox: &mut Sandbox, report: Report<'_>) {
    GROOVY.prepare(sandbox);
    sandbox.write("groovy.resources", "groovy/lang/Closure.class");
    write_texts(sandbox, "small", 50_000, 4096);
    write_texts(sandbox, "large", 100, 900_000);
    for input in ["groovy", "small", "large"] {
        let pack = format!("bench.jar {input}.jar -o {input}-corner.vault --main bench.Corner");
        sandbox.pack(&pack).succeeds();
    }
    let commands = |task: &str, input: &str| {
        let task = format!("{task} {input}.resources");
        [
            sandbox.open("run", &format!("{input}-corner.vault -J -Xmx64m -- {task}")),
            sandbox.tool(
                "java",
                &format!("-Xmx64m -cp bench.jar:{input}.jar bench.Corner {task}"),
            ),
        ]
    };
    for (work, task, input, target) in CORNERS {
        let [ours, java] = commands(task, input).map(timed_by_itself);
        report(race(work, ours, vec![("`java -cp`", target, java)]));
    }
    let [ours, java] = commands("random", "small").map(|it| peak_megabytes(sandbox, &it));
    println!("The random reads peak at {ours} MB, and at {java} MB under java");
}

fn timed_by_itself<'a>(mut command: Command) -> Runner<'a> {
    Box::new(move || {
        let output = command.succeeds();
        let (sum, nanoseconds) = output.trim().split_once('\n').unwrap();
        (
            Duration::from_nanos(nanoseconds.parse().unwrap()),
            sum.into(),
        )
    })
}

/// Makes `STEM.jar` of texts that compress as prose does, and lists them in `STEM.resources`.
fn write_texts(sandbox: &Sandbox, stem: &str, count: usize, size: usize) {
    let mut random = fastrand::Rng::with_seed(1);
    let word = |_| String::from_iter((0..random.usize(2..10)).map(|_| random.lowercase())) + " ";
    let words = Vec::from_iter((0..2000).map(word));
    let names = Vec::from_iter((0..count).map(|n| format!("{stem}/p{}/r{n}.txt", n / 200)));
    for name in &names {
        let letters = std::iter::repeat_with(|| words[random.usize(..words.len())].bytes());
        sandbox.write(name, Vec::from_iter(letters.flatten().take(size)));
    }
    sandbox
        .tool("jar", &format!("cf {stem}.jar {stem}"))
        .succeeds();
    sandbox.write(format!("{stem}.resources"), names.join("\n"));
}
