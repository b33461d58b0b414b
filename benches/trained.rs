//! Starts from trained vaults, beside plain JARs and beside the JDK's own, unprotected archive.

use std::fs;

use classvault_test_support::boot;
use classvault_test_support::{Jdk, Run, Sandbox};

use crate::Report;
use crate::inputs::{GROOVY, H2, Program, UNSEEN};
use crate::race::Target::{Reference, TimesAsFast};
use crate::race::{Comparison, Target, process, race, tool};
use crate::spring_boot::idle_mebibytes;

const TO_REFRESH: &str = "-Dspring.context.exit=onRefresh";
const UNPROTECTED: &str = "The JDK's own archive, unprotected";

pub fn programs(sandbox: &mut Sandbox, report: Report<'_>) {
    on_newest(sandbox, |sandbox| {
        report(program(sandbox, &H2, [3.0, 1.8].map(TimesAsFast)));
        report(program(sandbox, &GROOVY, [1.9, 1.4].map(TimesAsFast)));
    });
}

pub fn unseen(sandbox: &mut Sandbox, report: Report<'_>) {
    on_newest(sandbox, |sandbox| {
        for unseen in &UNSEEN {
            report(program(sandbox, unseen, [Reference; 2]));
        }
    });
}

pub fn spring_boot(sandbox: &mut Sandbox, report: Report<'_>) {
    fs::copy(boot::shop(), sandbox.path("shop.jar")).unwrap();
    let extract = "-Djarmode=tools -jar shop.jar extract --destination extracted";
    sandbox.tool("java", extract).succeeds();
    report(shop(sandbox, [TimesAsFast(1.7), Reference]));
    on_newest(sandbox, |sandbox| {
        report(shop(sandbox, [2.4, 0.9].map(TimesAsFast)))
    });
}

fn on_newest(sandbox: &mut Sandbox, work: impl FnOnce(&Sandbox)) {
    let standard = std::mem::replace(&mut sandbox.jdk, Jdk::all().pop().unwrap());
    work(sandbox);
    sandbox.jdk = standard;
}

/// The options that make and use the JDK's own archive.
fn own_archive(sandbox: &Sandbox, stem: &str) -> [String; 2] {
    let options = match sandbox.jdk.release {
        25.. => ["AOTCacheOutput", "AOTCache"],
        _ => ["ArchiveClassesAtExit", "SharedArchiveFile"],
    };
    options.map(|option| format!("-XX:{option}={stem}-{}.archive", sandbox.jdk.release))
}

fn program(sandbox: &Sandbox, program: &Program, [signed, plain]: [Target; 2]) -> Vec<Comparison> {
    program.prepare(sandbox);
    let Program {
        stem, main, title, ..
    } = program;
    // JRuby generates classes in its own packages.
    let signers = if *stem == "jruby" {
        "--no-code-signers"
    } else {
        ""
    };
    let pack = format!("{stem}.jar -o {stem}-trained.vault --main {main} {signers} --train --");
    program.started_by(sandbox.pack(&pack)).succeeds();
    let java = |options: String| program.under_java(sandbox, &options);
    let [make, with] = own_archive(sandbox, stem);
    java(format!("{make} -cp {stem}.jar")).succeeds();
    let ours = sandbox.open("run", &format!("{stem}-trained.vault --"));
    race(
        &format!("Trained start of {title}, JDK {}", sandbox.jdk.release),
        process(program.started_by(ours)),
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
                UNPROTECTED,
                Reference,
                process(java(format!("{with} -cp {stem}.jar"))),
            ),
        ],
    )
}

fn shop(sandbox: &Sandbox, [plain, unprotected]: [Target; 2]) -> Vec<Comparison> {
    let pack = format!("shop.jar -o shop-trained.vault --train -J {TO_REFRESH}");
    sandbox.pack(&pack).succeeds();
    let java = |options: &str, jar| sandbox.tool("java", &format!("{options} -jar {jar}"));
    let (extracted, [make, with]) = ("extracted/shop.jar", own_archive(sandbox, "shop"));
    java(&format!("{make} {TO_REFRESH}"), extracted).succeeds();
    println!(
        "Spring Boot's resident memory when idle, JDK {}: {} MiB trained, {} MiB with the unprotected archive",
        sandbox.jdk.release,
        idle_mebibytes(sandbox.open("run", "shop-trained.vault")),
        idle_mebibytes(java(&with, extracted)),
    );
    race(
        &format!(
            "Trained Spring Boot to context refresh, JDK {}",
            sandbox.jdk.release
        ),
        tool(sandbox.open("run", &format!("shop-trained.vault -J {TO_REFRESH}"))),
        vec![
            ("`java -jar`", plain, tool(java(TO_REFRESH, "shop.jar"))),
            (
                UNPROTECTED,
                unprotected,
                tool(java(&format!("{with} {TO_REFRESH}"), extracted)),
            ),
        ],
    )
}
