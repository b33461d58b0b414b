//! One plugin holds up no other.

use classvault_test_support::Sandbox;

use crate::fixture::{Files, publish};
use crate::host::Host;

/// Publishes a plugin in the file of its name.
fn release(sandbox: &Sandbox, path: &str, text: &str, serial: u64) {
    let name = path.rsplit('/').next().unwrap();
    let vault = Files::greeter(text).vault(name, serial);
    publish(sandbox, &format!("{path}.vault"), vault);
}

fn with_a_good_plugin(sandbox: &Sandbox) -> Host {
    release(sandbox, "good", "one", 1);
    let mut host = Host::start(sandbox, "");
    host.says("load good.vault", "good");
    host
}

fn hang_in(host: &mut Host, command: &str) {
    host.says(&format!("background {command}"), "ok");
    host.says("hanging", "true");
    host.forget();
}

#[test]
fn a_plugin_that_hangs_blocks_no_load_swap_call_or_close() {
    for text in ["hang-new", "hang-start"] {
        let sandbox = Sandbox::default();
        let mut host = with_a_good_plugin(&sandbox);
        release(&sandbox, "bad", text, 1);
        hang_in(&mut host, "load bad.vault");
        release(&sandbox, "good", "two", 2);
        host.says("reload good", "ok");
        host.says("notes", "new two, start two, stop one");
        release(&sandbox, "other", "other", 1);
        host.says("load other.vault", "other");
        host.says("greet", "two, other");
        host.says("close", "ok");
        host.says("notes", "new other, start other, stop other, stop two");
        host.says("resume 1", "ok");
        host.refuses("finish", "USAGE", "is closed");
        assert!(host.ask("notes").ends_with(&format!("stop {text}")));
        host.ends();
    }
}

#[test]
fn an_update_that_hangs_is_overtaken_by_a_newer_one_and_never_serves() {
    let sandbox = Sandbox::default();
    let mut host = with_a_good_plugin(&sandbox);
    release(&sandbox, "good", "hang-start", 2);
    hang_in(&mut host, "reload good");
    release(&sandbox, "good", "three", 3);
    host.says("reload good", "ok");
    host.says("resume 1", "ok");
    host.refuses("finish", "STALE", "serial 2, and 3 was");
    host.says("notes", "new three, start three, stop one, stop hang-start");
    host.says("greet", "three");
}

#[test]
fn an_overtaken_jar_with_no_version_does_not_replace_the_later_one() {
    let sandbox = Sandbox::default();
    let release = |text| publish(&sandbox, "g.jar", Files::greeter(text).jar());
    let mut host = Host::start(&sandbox, "unsigned=yes");
    release("one");
    host.says("load g.jar", "g");
    release("hang-start");
    hang_in(&mut host, "reload g");
    release("three");
    host.says("reload g", "ok");
    host.says("resume 2", "ok");
    host.says("finish", "ok");
    host.says("notes", "new three, start three, stop one, stop hang-start");
    host.says("greet", "three");
}

#[test]
fn a_plugin_whose_supplier_is_swapped_while_it_starts_ends_up_with_the_new_one() {
    let sandbox = Sandbox::default();
    let lib = |version, serial| {
        let files = Files::default()
            .lib(version)
            .manifest("Export-Package: lib");
        sandbox.write("lib.vault", files.vault("lib", serial));
    };
    lib("old", 1);
    let slow = Files::greeter("hang-start").manifest("Import-Package: lib");
    sandbox.write("slow.vault", slow.vault("slow", 1));
    let mut host = Host::start(&sandbox, "");
    host.says("load lib.vault", "lib");
    hang_in(&mut host, "load slow.vault");
    lib("new", 2);
    host.says("reload lib", "ok");
    host.says("resume 2", "ok");
    host.says("finish", "slow");
    host.says("resources slow lib/version.txt", "new");
}

#[cfg(unix)]
#[test]
fn a_shutdown_hook_closes_the_host_while_a_plugin_hangs_or_exits() {
    for (text, code) in [("hang-start", 143), ("exit-start", 7)] {
        let sandbox = Sandbox::default();
        let mut host = with_a_good_plugin(&sandbox);
        host.says("hook", "ok");
        release(&sandbox, "bad", text, 1);
        if text == "hang-start" {
            hang_in(&mut host, "load bad.vault");
            host.0.signal("TERM");
        } else {
            host.0.send("load bad.vault");
        }
        assert_eq!(host.0.line(), "ok");
        assert_eq!(host.0.finish().code, Some(code));
    }
}

#[test]
fn in_a_folder_a_plugin_that_fails_restarts_no_other() {
    let sandbox = Sandbox::default();
    sandbox.write("plugins/README", "");
    for (path, text) in [
        ("plugins/a", "a"),
        ("plugins/b", "fail-start"),
        ("plugins/c", "c"),
    ] {
        release(&sandbox, path, text, 1);
    }
    let mut host = Host::start(&sandbox, "");
    host.says("watch plugins", "ok");
    let notes = host.ask("notes");
    let counts = ["start a", "start c", "stop"].map(|it| notes.matches(it).count());
    assert_eq!(counts, [1, 1, 0], "{notes}");
}

#[test]
fn a_folder_is_followed_while_one_plugin_hangs_in_start_and_another_in_stop() {
    let sandbox = Sandbox::default();
    sandbox.write("plugins/README", "");
    release(&sandbox, "plugins/a", "hang-start", 1);
    release(&sandbox, "plugins/b", "hang-stop", 1);
    let mut host = Host::start(&sandbox, "");
    host.says("watch plugins", "ok");
    host.says("event", "LOADED b");
    release(&sandbox, "plugins/b", "b", 2);
    host.says("event", "SWAPPED b");
    release(&sandbox, "plugins/a", "mended", 2);
    host.says("event", "LOADED a");
    host.says("greet", "b, mended");
    host.says("close", "ok");
    host.says("resume 2", "ok");
    host.ends();
}
