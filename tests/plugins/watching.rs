//! Swaps that nobody asks for.

use std::fs;

use classvault_test_support::Sandbox;

use crate::fixture::{Files, publish, serve, tampered};
use crate::host::Host;

fn release(text: &str, serial: u64) -> Vec<u8> {
    Files::greeter(text).vault("greeter", serial)
}

/// Publishes good and bad releases at `path`, which the host watches as `location`.
fn follows(sandbox: &Sandbox, path: &str, location: &str) -> Host {
    let mut host = Host::start(sandbox, "");
    host.refuses(&format!("watch {location}"), "UNAVAILABLE", "g.vault");
    sandbox.write(path, release("one", 1));
    host.forget();
    host.says(&format!("watch {location}"), "ok");
    host.says("greet", "one");
    host.says("event", "LOADED greeter");
    publish(sandbox, path, release("fail-start", 3));
    host.refuses("event", "REFUSED", "no start");
    host.says("greet", "one");
    let four = release("four", 4);
    publish(sandbox, path, tampered(four.clone()));
    host.refuses("event", "REFUSED", "changed after signing");
    publish(sandbox, path, four);
    host.says("event", "SWAPPED greeter");
    host.says("greet", "four");
    publish(sandbox, path, release("one", 1));
    host.refuses("event", "REFUSED", "serial 1");
    let notes = host.ask("notes");
    let starts = ["start one", "start four"].map(|it| notes.matches(it).count());
    assert_eq!(starts, [1, 1], "each good release is started once");
    host
}

#[test]
fn a_file_is_followed() {
    let sandbox = Sandbox::default();
    let mut host = follows(&sandbox, "g.vault", "g.vault");
    fs::remove_file(sandbox.path("g.vault")).unwrap();
    host.refuses("event", "REFUSED", "check the path");
    host.says("greet", "four");
    host.ends();
}

#[test]
fn a_url_is_followed_and_its_plugin_outlives_the_server() {
    let sandbox = Sandbox::default();
    let (server, url) = serve(&sandbox);
    let mut host = follows(&sandbox, "site/g.vault", &format!("{url}/g.vault"));
    drop(server);
    host.refuses("reload greeter", "UNAVAILABLE", "g.vault");
    host.says("begin greeter", "ok");
    host.says("finish", "four and late four");
    host.ends();
}

#[test]
fn a_folder_gives_the_newest_good_release_of_each_plugin() {
    let sandbox = Sandbox::default();
    sandbox.write("plugins/greeter-1.vault", release("one", 1));
    sandbox.write("plugins/greeter-2.VAULT", release("two", 2));
    sandbox.write("plugins/greeter-3.vault", release("fail-start", 3));
    sandbox.write("plugins/.greeter-9.vault", release("half copied", 9));
    sandbox.write("plugins/README.txt", "no plugin");
    let mut host = Host::start(&sandbox, "");
    host.says("watch plugins", "ok");
    host.refuses("event", "REFUSED", "no start");
    host.says("events", "LOADED greeter");
    host.says("greet", "two");

    fs::remove_file(sandbox.path("plugins/greeter-2.VAULT")).unwrap();
    publish(&sandbox, "plugins/greeter-4.vault", release("four", 4));
    host.says("event", "SWAPPED greeter");
    publish(
        &sandbox,
        "plugins/other.vault",
        Files::greeter("other").vault("other", 1),
    );
    host.says("event", "LOADED other");
    host.says("greet", "four, other");
    publish(&sandbox, "plugins/other.vault", release("five", 5));
    host.refuses("event", "REFUSED", "is the plugin greeter, not other");
}
