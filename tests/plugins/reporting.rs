//! What a host tells about its plugins.

use classvault::security::Certificate;
use classvault_providers::location::file_url;
use classvault_test_support::{Run, Sandbox};

use crate::fixture::{Files, example_key};
use crate::host::Host;

#[test]
fn a_plugin_tells_where_it_is_from_and_what_state_it_is_in() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "g.jar",
        Files::greeter("one").manifest("Plugin-Version: 1.4").jar(),
    );
    sandbox
        .pack("g.jar -o g.vault --serial 12 --expires 2091-12-31")
        .succeeds();
    let mut host = Host::start(&sandbox, "");
    host.says("load g.vault", "g");
    let signer = Certificate::read_all(&example_key("signer.crt")).unwrap()[0].subject();
    let location = file_url(&sandbox.path("g.vault")).unwrap();
    host.says(
        "platform facts",
        &format!("1.4, 12, {signer}, 2091-12-31T00:00:00Z, {location}"),
    );
    host.says("platform state", "SERVING");
    host.says("begin g", "ok");
    host.says("reload g", "ok");
    host.says("platform generations", "g#1 DRAINING, g#2 SERVING");
    host.says("finish", "one and late one");
    host.says("unload g", "ok");
    host.says("platform state", "STOPPED");
}

#[test]
fn events_and_the_mxbean_have_plugins_causes_and_refusals_as_values() {
    let sandbox = Sandbox::default();
    let lib = |serial| {
        let files = Files::default().lib("1").manifest("Export-Package: lib");
        sandbox.write("lib.vault", files.vault("lib", serial));
    };
    sandbox.write(
        "app.vault",
        Files::app().manifest("Import-Package: lib").vault("app", 1),
    );
    lib(5);
    let mut host = Host::start(&sandbox, "jmx=test");
    host.says("load lib.vault app.vault", "lib, app");
    host.says(
        "platform events",
        "LOADED REQUEST lib lib#1 SERVING 5, LOADED REQUEST app app#1 SERVING 1",
    );
    lib(6);
    host.says("reload lib", "ok");
    host.says(
        "platform events",
        "SWAPPED REQUEST lib lib#2 SERVING 6, SWAPPED DEPENDENCY app app#2 SERVING 1",
    );
    lib(4);
    host.refuses("reload lib", "STALE", "serial 4");
    host.refuses("load absent.vault", "UNAVAILABLE", "absent.vault");
    host.says(
        "platform events",
        "REFUSED REQUEST lib lib#0 REFUSED 4 STALE, REFUSED REQUEST null - UNAVAILABLE",
    );

    host.says("retained 0", "");
    host.says("platform bean Plugins name serial", "[lib, 6], [app, 1]");
    host.says(
        "platform bean Generations generation state",
        "[2, SERVING], [2, SERVING]",
    );
    host.says("platform bean Refusals reason", "[STALE], [UNAVAILABLE]");
    host.says("close", "ok");
    host.says(
        "platform events",
        "UNLOADED CLOSE app app#2 STOPPED 1, UNLOADED CLOSE lib lib#2 STOPPED 6",
    );
    host.refuses(
        "platform bean Plugins name",
        "javax.management.InstanceNotFound",
        "test",
    );
}

#[test]
fn a_first_load_is_link_checked_if_the_host_asks() {
    let sandbox = Sandbox::default();
    let files = Files::greeter("one").provider("greeter.NeedsMore");
    sandbox.write("g.vault", files.vault("greeter", 1));
    Host::start(&sandbox, "link=yes").refuses("load g.vault", "UNFIT", "newer.Extra");
}
