//! A plugin's life: loading, swapping and unloading.

use std::fs::File;

use classvault::limits::plugin::{MAX_PLUGIN_BYTES, UNCOLLECTED_BYTES};
use classvault_test_support::{Jdk, Sandbox};

use crate::fixture::Files;
use crate::host::Host;

fn with_greeter(sandbox: &Sandbox, text: &str) -> Host {
    sandbox.write("g.vault", Files::greeter(text).vault("greeter", 1));
    let mut host = Host::start(sandbox, "");
    host.says("load g.vault", "greeter");
    host
}

#[test]
fn a_plugin_is_loaded_swapped_and_unloaded_on_every_jdk() {
    for jdk in Jdk::all() {
        let sandbox = Sandbox::on(jdk);
        sandbox.write("g.vault", Files::greeter("one").vault("greeter", 1));
        // JDK 8's own launcher does not pass the check, nor does any without -Xrs under nohup.
        let check = if sandbox.jdk.release > 8 {
            "-Xcheck:jni -Xrs"
        } else {
            ""
        };
        let mut host = Host::start_with(Host::java(&sandbox, check), "");
        host.says("load g.vault", "greeter");
        host.says("notes", "new one, start one");
        host.says("greet", "one");
        assert!(host.ask("signer greeter greeter.Hello").starts_with("CN="));

        let update = Files::greeter("two").manifest("Plugin-Version: 2.0");
        sandbox.write("g.vault", update.vault("greeter", 2));
        host.says("reload greeter", "ok");
        host.says("notes", "new two, start two, stop one");
        host.says("greet", "two");
        host.says("plugins", "greeter#2 2.0");

        host.says("unload greeter", "ok");
        host.says("notes", "stop two");
        host.says("greet", "");
        host.says(
            "events",
            "LOADED greeter, SWAPPED greeter, UNLOADED greeter",
        );
        host.says("retained 0", "");
        host.ends();
    }
}

#[test]
fn a_call_in_flight_finishes_on_the_old_generation_though_its_file_is_overwritten() {
    let sandbox = Sandbox::default();
    let mut host = Host::start(&sandbox, "unsigned=yes");
    for file in ["g.vault", "greeter.jar", "greeter"] {
        let write = |text, serial| match (Files::greeter(text), file) {
            (files, "g.vault") => sandbox.write(file, files.vault("greeter", serial)),
            (files, "greeter.jar") => sandbox.write(file, files.jar()),
            (files, _) => files.unpack(&sandbox, file),
        };
        write("one", 1);
        host.says(&format!("load {file}"), "greeter");
        host.says("begin greeter", "ok");
        write("the second", 2);
        host.says("reload greeter", "ok");
        host.says("greet", "the second");
        host.says(
            "notes",
            "new one, start one, call one, new the second, start the second",
        );
        host.says("finish", "one and late one");
        host.says("notes", "stop one");
        host.says("unload greeter", "ok");
        host.forget();
    }
}

#[test]
fn an_old_generation_is_named_and_works_for_as_long_as_it_is_held() {
    let sandbox = Sandbox::default();
    let mut host = with_greeter(&sandbox, "one");
    host.says("keep greeter", "ok");
    sandbox.write("next.vault", Files::greeter("two").vault("greeter", 2));
    host.says("reload-from greeter next.vault", "ok");
    host.says("reload greeter", "ok");
    host.says("retained 1", "greeter#1");
    host.says("kept", "one (stopped) and late one");
    host.says("keep", "ok");
    host.says("close", "ok");
    host.says("retained 0", "");
    host.refuses("greet", "USAGE", "plugin host: is closed");
    host.says("close", "ok");
}

#[test]
fn a_stop_that_throws_is_reported_and_the_swap_stands() {
    let sandbox = Sandbox::default();
    let mut host = with_greeter(&sandbox, "fail-stop");
    host.forget();
    sandbox.write("g.vault", Files::greeter("two").vault("greeter", 2));
    host.says("reload greeter", "ok");
    host.says("event", "SWAPPED greeter");
    host.refuses(
        "event",
        "STOP_FAILED plugin greeter",
        "IllegalStateException: no stop",
    );
    host.says("greet", "two");
}

#[test]
fn a_list_of_providers_may_be_saved_as_people_save_it() {
    let sandbox = Sandbox::default();
    let list = "\u{feff}# ours\r\n\r\n  greeter.Hello\t# the one\r\ngreeter.Hello";
    sandbox.write(
        "g.vault",
        Files::greeter("one").provider(list).vault("greeter", 1),
    );
    let mut host = Host::start(&sandbox, "");
    host.says("load g.vault", "greeter");
    host.says("greet", "one");
    host.refuses("load g.vault", "USAGE", "is already loaded");
}

#[test]
fn large_plugins_bring_on_a_collection_and_huge_ones_are_refused() {
    let sandbox = Sandbox::default();
    let folder = Files::greeter("large").unpack(&sandbox, "greeter");
    let ballast = File::create(folder.join("ballast")).unwrap();
    ballast.set_len(UNCOLLECTED_BYTES / 4).unwrap();
    let mut host = Host::start(&sandbox, "unsigned=yes");
    host.says("load greeter", "greeter");
    for _ in 0..5 {
        host.says("reload greeter", "ok");
    }
    host.says("uncollected", "greeter#5");
    ballast.set_len(MAX_PLUGIN_BYTES).unwrap();
    host.refuses("reload greeter", "DAMAGED", "a plugin may have");
}
