//! Starting programs from a server, over a simulated link.

use std::time::Duration;

use classvault::Url;
use classvault_test_support::{Link, LinkShape, Run, Sandbox};

use crate::Report;
use crate::inputs::{GROOVY, H2, Program};
use crate::race::Target::{MillisecondsSlower, Reference, TimesAsFast};
use crate::race::{Runner, in_turn, process, race, then_removing, tool};

const ROUND_TRIP: Duration = Duration::from_millis(40);
const MEGABITS: u64 = 50;

pub fn all(sandbox: &mut Sandbox, report: Report<'_>) {
    let mut server = sandbox.classvault("serve . --listen 127.0.0.1:0").start();
    let announced = server.line();
    let direct = Url::parse(announced.rsplit(' ').next().unwrap()).unwrap();
    let link = Link::to(
        direct.authority().parse().unwrap(),
        LinkShape::new(ROUND_TRIP, MEGABITS),
    );
    for program in [&H2, &GROOVY] {
        start(
            sandbox,
            program,
            &format!("http://{}", link.address()),
            report,
        );
    }
}

fn start(sandbox: &Sandbox, program: &Program, server: &str, report: Report<'_>) {
    let Program {
        title, stem, main, ..
    } = program;
    let run =
        |arguments: String| program.started_by(sandbox.open("run", &format!("{arguments} --")));
    program.prepare(sandbox);
    run(format!("{stem}.vault --record-profile {stem}.profile")).succeeds();
    sandbox
        .pack(&format!(
            "{stem}.jar -o {stem}-profiled.vault --main {main} --profile {stem}.profile"
        ))
        .succeeds();

    let cold = |vault: &str, fetch: &str| -> Runner<'_> {
        let folders = "--cache-dir cold/cache --state-dir cold/state";
        let started = run(format!(
            "{server}/{stem}{vault}.vault --fetch {fetch} {folders}"
        ));
        then_removing(process(started), sandbox.path("cold"))
    };
    let signed = format!("{server}/{stem}-signed.jar");
    let from_url = program.under_java(sandbox, &format!("-cp bench.jar bench.FromUrl {signed}"));
    report(race(
        &format!("Cold start of {title} over the network"),
        cold("-profiled", "background"),
        vec![
            (
                "`curl`, then `java -cp`, signed JAR",
                TimesAsFast(3.5),
                download_and_run(sandbox, program, &signed),
            ),
            (
                "`URLClassLoader`, signed JAR",
                TimesAsFast(5.0),
                process(from_url),
            ),
        ],
    ));
    report(race(
        &format!("Cold start of {title} without a profile"),
        cold("", "background"),
        vec![(
            "`--fetch first`",
            MillisecondsSlower(0.0),
            cold("", "first"),
        )],
    ));

    let profiled = format!("{server}/{stem}-profiled.vault");
    run(format!("{profiled} --fetch first")).succeeds();
    let local = program.under_java(sandbox, &format!("-cp {stem}-signed.jar"));
    report(race(
        &format!("Warm start of {title} over the network"),
        process(run(profiled)),
        vec![("`java -cp`, local signed JAR", Reference, process(local))],
    ));
}

fn download_and_run<'a>(sandbox: &Sandbox, program: &Program, url: &str) -> Runner<'a> {
    let mut curl = sandbox.command("curl");
    curl.args(["--silent", "--fail", "--output", "downloaded.jar", url]);
    let run = program.under_java(sandbox, "-cp downloaded.jar");
    in_turn(tool(curl), process(run))
}
