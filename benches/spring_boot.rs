//! A Spring Boot application, from the start of its process to its first reply.

use std::process::Command;
use std::time::Duration;
use std::{fs, thread};

use classvault_test_support::boot::{self, Server};
use classvault_test_support::{Run, Sandbox};

use crate::Report;
use crate::race::Target::TimesAsFast;
use crate::race::{Runner, race, timed};

const FIRST_REQUEST: &str = "/products";
/// Long enough for the compilers to finish what the start gave them.
const UNTIL_IDLE: Duration = Duration::from_secs(5);

pub fn all(sandbox: &mut Sandbox, report: Report<'_>) {
    fs::copy(boot::shop(), sandbox.path("shop.jar")).unwrap();
    sandbox.pack("shop.jar -o shop.vault").succeeds();
    let ours = || sandbox.open("run", "shop.vault");
    let theirs = || sandbox.tool("java", "-jar shop.jar");
    report(race(
        "Spring Boot to its first reply",
        first_reply(ours()),
        vec![("`java -jar`", TimesAsFast(1.2), first_reply(theirs()))],
    ));
    println!(
        "Spring Boot's resident memory when idle: {} MiB from a vault, {} MiB under `java -jar`",
        idle_mebibytes(ours()),
        idle_mebibytes(theirs()),
    );
}

fn first_reply<'a>(mut command: Command) -> Runner<'a> {
    Box::new(move || {
        let (time, (reply, _server)) = timed(|| {
            let server = Server::start(&mut command);
            (server.get(FIRST_REQUEST), server)
        });
        assert_eq!(reply.status, 200);
        (time, reply.body)
    })
}

pub fn idle_mebibytes(mut command: Command) -> u64 {
    let server = Server::start(&mut command);
    server.get(FIRST_REQUEST);
    thread::sleep(UNTIL_IDLE);
    let mut ps = Command::new("ps");
    ps.args(["-o", "rss=", "-p", &server.process.id().to_string()]);
    ps.succeeds().trim().parse::<u64>().unwrap() >> 10
}
