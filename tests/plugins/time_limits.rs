//! A `start` or `stop` that takes too long, and a start that is tried again.

use classvault_test_support::Sandbox;

use crate::fixture::{Files, publish};
use crate::host::Host;

fn release(sandbox: &Sandbox, path: &str, text: &str, serial: u64) {
    publish(sandbox, path, Files::greeter(text).vault("greeter", serial));
}

#[test]
fn a_start_that_runs_out_of_time_is_refused_and_stopped_if_it_ever_returns() {
    let sandbox = Sandbox::default();
    let mut host = Host::start(&sandbox, "start=3000");
    release(&sandbox, "g.vault", "one", 1);
    host.says("load g.vault", "greeter");
    release(&sandbox, "g.vault", "meddle", 2);
    host.refuses("reload greeter", "THREW", "while one is starting");
    host.forget();
    release(&sandbox, "g.vault", "sleep-start", 2);
    host.refuses(
        "reload greeter",
        "TIMED_OUT",
        "its start took more than 3000 ms",
    );
    host.says(
        "notes",
        "new sleep-start, start sleep-start, interrupted, stop sleep-start",
    );
    release(&sandbox, "g.vault", "hang-start", 3);
    host.refuses(
        "reload greeter",
        "TIMED_OUT",
        "its start took more than 3000 ms",
    );
    host.says("greet", "one");
    host.says("retained 1", "greeter#2");
    host.refuses(
        "platform causes",
        "{greeter#2",
        "\"classvault-start\" runs its code",
    );
    host.says("resume 1", "ok");
    host.says("retained 0", "");
    host.says("notes", "new hang-start, start hang-start, stop hang-start");
}

#[test]
fn by_default_a_start_has_its_callers_locks_and_is_interrupted_at_the_limit() {
    let sandbox = Sandbox::default();
    release(&sandbox, "g.vault", "lock-start", 1);
    let mut host = Host::start(&sandbox, "");
    host.says("platform locked g.vault", "greeter");
    host.says(
        "platform oversleep",
        "its start took more than 50 ms, interrupted: false",
    );
}

#[test]
fn a_stop_that_hangs_blocks_no_reload_close_or_exit() {
    let sandbox = Sandbox::default();
    let mut host = Host::start(&sandbox, "stop=200");
    release(&sandbox, "g.vault", "hang-stop", 1);
    host.says("load g.vault", "greeter");
    host.forget();
    host.says("reload greeter", "ok");
    host.says("event", "SWAPPED greeter");
    host.refuses("event", "STOP_FAILED", "its stop took more than 200 ms");
    host.says("close", "ok");
    host.refuses("event", "STOP_FAILED", "its stop took more than 200 ms");
    host.ends();
}

#[test]
fn a_watched_plugin_whose_start_failed_is_tried_again_less_and_less_often() {
    let sandbox = Sandbox::default();
    sandbox.write("plugins/README", "");
    release(&sandbox, "plugins/g.vault", "wait-start", 1);
    let (mut host, began) = (Host::start(&sandbox, ""), std::time::Instant::now());
    host.says("watch plugins", "ok");
    host.refuses("event", "REFUSED", "not ready");
    let mut starts = 0;
    while starts < 5 {
        std::thread::sleep(std::time::Duration::from_millis(50));
        starts += host.ask("notes").matches("start wait").count();
    }
    assert!(began.elapsed().as_millis() >= 80 + 160 + 320 + 640);
    sandbox.write("ready", "");
    host.says("event", "LOADED greeter");
    host.says("greet", "wait-start");
    let events = host.ask("platform events");
    assert!(
        events.starts_with("REFUSED WATCH greeter greeter#0 REFUSED 1 THREW"),
        "{events}"
    );
    assert_eq!(
        events.matches("REFUSED WATCH").count() + events.matches("REFUSED RETRY").count(),
        1
    );
}
