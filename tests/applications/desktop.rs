//! What a launcher shows while its user waits, on a terminal and on a real X server.

use std::process::Command;
use std::time::Duration;

use classvault_test_support::{Link, LinkShape, Run, Running, Sandbox};

use crate::launchers::{make, shop};
use crate::runtimes::{publish, reporter, serve};

/// A launcher whose first download takes about two seconds.
fn slow_launcher(flags: &str) -> (Sandbox, Running, Link) {
    let sandbox = reporter();
    let mut random = fastrand::Rng::with_seed(1);
    sandbox.write(
        "app/noise",
        Vec::from_iter((0..2 << 20).map(|_| random.u8(..))),
    );
    publish(&sandbox, "");
    let (server, site) = serve(&sandbox);
    let address = site.trim_start_matches("http://").parse().unwrap();
    let link = Link::to(address, LinkShape::new(Duration::ZERO, 8));
    make(
        &sandbox,
        &format!("http://{}/app.vault {flags}", link.address()),
    );
    (sandbox, server, link)
}

#[test]
fn a_first_download_shows_on_a_terminal() {
    let (sandbox, _server, _link) = slow_launcher("");
    let mut script = sandbox.command("script");
    script
        .env("TERM", "xterm")
        .args(["-qec", "stty cols 100; bin/shop a", "/dev/null"]);
    let first = script.succeeds();
    assert!(
        first.contains("Getting shop ready") && first.contains("null"),
        "{first}"
    );
    assert_eq!(script.succeeds().trim(), "null");
}

#[test]
fn progress_and_errors_show_on_the_screen() {
    let (sandbox, server, link) = slow_launcher("--desktop");
    let mut screen = sandbox
        .command("Xvfb")
        .args(["-displayfd", "1", "-noreset"])
        .start();
    let display = format!(":{}", screen.line());
    let on_screen = |mut command: Command| command.env("DISPLAY", &display).start();
    let xdotool = |title: &str, then: &str| {
        let mut xdotool = sandbox.command("timeout");
        xdotool.args([
            "60",
            "xdotool",
            "search",
            "--sync",
            "--onlyvisible",
            "--name",
            title,
        ]);
        xdotool
            .args(then.split_whitespace())
            .env("DISPLAY", &display)
            .succeeds();
    };
    let mut first = on_screen(shop(&sandbox, "a"));
    xdotool("^Getting shop ready$", "");
    assert_eq!(first.finish().stdout, "null\n");

    drop((link, server));
    std::fs::remove_dir_all(sandbox.path("home/cache")).unwrap();
    let mut failing = on_screen(shop(&sandbox, ""));
    xdotool("^shop$", "mousemove --window %1 9 9 click 1");
    assert_eq!(failing.finish().code, Some(4));
    screen.signal("TERM");
    screen.finish();
}
