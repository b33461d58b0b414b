//! Memory, and how time grows with size. These are no races, so they print rows of their own.

use std::fs::{self, File};
use std::io::Write;
use std::process::Command;

use classvault_test_support::{Run, Sandbox, empty_class, zip};

use crate::Report;
use crate::inputs::{GROOVY, H2};
use crate::race::{peak_megabytes, timed};

pub fn all(sandbox: &mut Sandbox, _: Report<'_>) {
    println!(
        "\n| Idle, with all classes loaded | classvault, MB | `java -cp`, MB |\n|---|--:|--:|"
    );
    for program in [&H2, &GROOVY] {
        program.prepare(sandbox);
        let stem = program.stem;
        sandbox
            .pack(&format!(
                "bench.jar {stem}.jar -o idle.vault --main bench.Work"
            ))
            .succeeds();
        let ours = idle_megabytes(sandbox.open("run", &format!("idle.vault -- idle {stem}.names")));
        let plain = idle_megabytes(sandbox.tool(
            "java",
            &format!("-cp bench.jar:{stem}.jar bench.Work idle {stem}.names"),
        ));
        println!("| {} | {ours} | {plain} |", program.title);
    }

    println!(
        "\n| Input | `pack` | `check` | `verify` | `run`, reading one resource |\n|---|--:|--:|--:|--:|"
    );
    for entries in [50_000, 500_000] {
        let entry = |n| {
            (
                format!("org/example/p{}/Resource{n}.txt", n / 200),
                format!("resource {n}\n").repeat(20),
            )
        };
        sandbox.write("many.jar", zip((0..entries).map(entry)));
        measure(
            sandbox,
            &format!("{entries} entries"),
            "many.jar",
            "org/example/p0/Resource0.txt",
        );
    }
    let class = |n| {
        let name = format!("org/example/p{}/Class{n}", n / 200);
        (
            format!("{name}.class"),
            empty_class(&name, "java.lang.Object"),
        )
    };
    sandbox.write("many.jar", zip((0..1_000_000).map(class)));
    measure(
        sandbox,
        "1000000 classes",
        "many.jar",
        "org/example/p0/Class0.class",
    );
    for megabytes in [100, 1000] {
        let mut piece = vec![0; 1_000_000];
        for name in ["a.bin", "b.bin"] {
            let mut file = File::create(sandbox.write(format!("large/{name}"), "")).unwrap();
            for _ in 0..megabytes {
                fastrand::fill(&mut piece);
                file.write_all(&piece).unwrap();
            }
        }
        measure(
            sandbox,
            &format!("Two random resources of {megabytes} MB"),
            "large",
            "b.bin",
        );
    }
    fs::remove_dir_all(sandbox.path("large")).unwrap();
}

fn idle_megabytes(mut command: Command) -> u64 {
    let mut running = command.start();
    assert_eq!(running.line(), "idle");
    let status = fs::read_to_string(format!("/proc/{}/status", running.id())).unwrap();
    let resident = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))
        .unwrap();
    resident
        .trim_end_matches("kB")
        .trim()
        .parse::<u64>()
        .unwrap()
        * 1024
        / 1_000_000
}

fn measure(sandbox: &Sandbox, title: &str, input: &str, resource: &str) {
    sandbox.write("one.names", resource);
    let cells = [
        sandbox.pack(&format!(
            "bench.jar {input} -o large.vault --main bench.Work"
        )),
        sandbox.open("check", "large.vault"),
        sandbox.open("verify", "large.vault"),
        sandbox.open("run", "large.vault -J -Xmx64m -- read one.names"),
    ]
    .map(|command| {
        let (time, megabytes) = timed(|| peak_megabytes(sandbox, &command));
        format!("{:.2} s, {megabytes} MB", time.as_secs_f64())
    });
    println!("| {title} | {} |", cells.join(" | "));
}
