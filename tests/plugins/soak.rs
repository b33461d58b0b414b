//! Many swaps under constant calls. `CLASSVAULT_TEST_SWAPS` sets how many.
#![cfg(target_os = "linux")]

use std::fs;

use classvault_test_support::Sandbox;

use crate::fixture::Files;
use crate::host::Host;

/// Enough for the JIT and the allocators to reach their size before anything is measured.
const WARM_UP: u64 = 30;
const SWAPS_PER_ROUND: u64 = 30;
/// Each release has this much that does not compress, so that keeping a few would show.
const BALLAST: usize = 512 << 10;
/// The allocator keeps what a round's uncollected generations held, in any of its arenas. Keeping
/// the default number of releases would take 45 MiB.
const RESIDENT_SLACK_KIB: u64 = 32 << 10;

#[derive(Debug)]
struct Usage {
    calls: u64,
    metaspace_kib: u64,
    resident_kib: u64,
    descriptors: usize,
}

/// Every call must be answered, and afterwards every old loader collected.
fn round(sandbox: &Sandbox, host: &mut Host, first: u64, swaps: u64) -> Usage {
    let mut ballast = vec![0; BALLAST];
    for number in first..first + swaps {
        fastrand::Rng::with_seed(number).fill(&mut ballast);
        let files = Files::greeter(&number.to_string()).file("ballast", &*ballast);
        sandbox.write(
            format!("releases/{number}.vault"),
            files.vault("greeter", number),
        );
    }
    let answer = host.ask(&format!("soak greeter {swaps}"));
    let figures: Result<Vec<u64>, _> = answer.split(' ').map(str::parse).collect();
    let figures = figures.expect(&answer);
    fs::remove_dir_all(sandbox.path("releases")).unwrap();
    assert_eq!(host.ask("events").matches("SWAPPED").count() as u64, swaps);
    let process = format!("/proc/{}", host.0.id());
    let status = fs::read_to_string(format!("{process}/status")).unwrap();
    let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:"));
    Usage {
        calls: figures[0],
        metaspace_kib: figures[1] >> 10,
        resident_kib: resident
            .unwrap()
            .trim_end_matches("kB")
            .trim()
            .parse()
            .unwrap(),
        descriptors: fs::read_dir(format!("{process}/fd")).unwrap().count(),
    }
}

#[test]
fn swaps_under_eight_threads_lose_no_call_and_leak_nothing() {
    let swaps = std::env::var("CLASSVAULT_TEST_SWAPS").map_or(90, |it| it.parse().unwrap());
    let sandbox = Sandbox::default();
    sandbox.write("greeter.vault", Files::greeter("1").vault("greeter", 1));
    // With a heap of fixed size, what grows is native.
    let mut host = Host::start_with(
        Host::java(&sandbox, "-Xms32m -Xmx32m -XX:+AlwaysPreTouch"),
        "",
    );
    host.says("load greeter.vault", "greeter");
    let before = round(&sandbox, &mut host, 2, WARM_UP);
    let rounds = (0..swaps).step_by(SWAPS_PER_ROUND as usize).map(|done| {
        let count = SWAPS_PER_ROUND.min(swaps - done);
        round(&sandbox, &mut host, 2 + WARM_UP + done, count)
    });
    let rounds: Vec<_> = rounds.collect();
    let (calls, after) = (
        rounds.iter().map(|it| it.calls).sum::<u64>(),
        rounds.last().unwrap(),
    );
    let report = format!("{swaps} swaps, {calls} calls: from {before:?} to {after:?}");
    println!("{report}");
    host.says("greet", &(1 + WARM_UP + swaps).to_string());
    assert!(after.metaspace_kib < before.metaspace_kib + 256, "{report}");
    assert!(
        after.resident_kib < before.resident_kib + RESIDENT_SLACK_KIB,
        "{report}"
    );
    assert_eq!(after.descriptors, before.descriptors, "{report}");
}
