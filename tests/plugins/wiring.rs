//! Plugins that import packages from each other.

use classvault_test_support::Sandbox;

use crate::fixture::Files;
use crate::host::Host;

fn lib(name: &str, version: &str) -> Files {
    let files = Files::default().lib(&format!("{name} {version}"));
    let files = files.file("META-INF/services/dev.classvault.Lifecycle", "lib.Text");
    files.manifest(&format!("Export-Package: lib;version={version}"))
}

fn app(range: &str) -> Files {
    let imports = format!("api,javax.sql,dev.classvault,lib;version=\"{range}\"");
    Files::app().manifest(&format!("Import-Package: {imports}"))
}

fn write(sandbox: &Sandbox, name: &str, serial: u64, files: &Files) {
    sandbox.write(format!("{name}.vault"), files.vault(name, serial));
}

#[test]
fn two_plugins_use_different_versions_of_one_library() {
    let sandbox = Sandbox::default();
    write(&sandbox, "old", 1, &lib("old", "1.4"));
    write(&sandbox, "new", 1, &lib("new", "2.0"));
    write(&sandbox, "a", 1, &app("[1,2)"));
    write(&sandbox, "b", 1, &app("[2,3)"));
    write(&sandbox, "c", 1, &Files::app().lib("its own"));
    write(&sandbox, "any", 1, &app("1"));
    write(&sandbox, "picky", 1, &app("3"));
    for options in ["", "delegation=WIRED share=api"] {
        let mut host = Host::start(&sandbox, options);
        host.refuses(
            "load a.vault",
            "UNFIT plugin a: imports lib from 1.0.0",
            "no plugin exports",
        );
        host.says(
            "load a.vault b.vault c.vault new.vault old.vault",
            "a, b, c, new, old",
        );
        host.says("greet", "app on old 1.4, app on new 2.0, app on its own");
        host.says("class a lib.Text", "old");
        host.says("resources b lib/version.txt", "new 2.0");
        let both = "new exports 2.0.0 and old exports 1.4.0";
        host.refuses(
            "load any.vault",
            "UNFIT plugin any",
            &format!("ambiguous: {both}"),
        );
        host.refuses(
            "load picky.vault",
            "UNFIT plugin picky",
            &format!("but only {both}"),
        );
    }
    let mut host = Host::start(&sandbox, "delegation=WIRED");
    host.refuses(
        "load a.vault old.vault",
        "UNFIT plugin a: imports api",
        "does not share",
    );
    host.says("plugins", "");
}

#[test]
fn dependents_are_rewired_with_an_update_or_the_update_is_refused() {
    let sandbox = Sandbox::default();
    write(&sandbox, "lib", 1, &lib("lib", "1.0"));
    write(&sandbox, "app", 1, &app("[1,2)"));
    let mut host = Host::start(&sandbox, "");
    host.says("load app.vault lib.vault", "app, lib");
    host.says("notes", "start lib 1.0, start app on lib 1.0");

    write(&sandbox, "lib", 2, &lib("lib", "1.1"));
    host.says("reload lib", "ok");
    host.says(
        "notes",
        "start lib 1.1, start app on lib 1.1, stop app on lib 1.0, stop lib 1.0",
    );
    host.says("plugins", "app#2, lib#2");

    let without_the_class = Files::default().manifest("Export-Package: lib;version=1.2");
    write(&sandbox, "lib", 3, &without_the_class);
    host.refuses("reload lib", "UNFIT", "NoClassDefFoundError in app.UsesLib");
    write(&sandbox, "lib", 3, &lib("lib", "2.0"));
    host.refuses(
        "reload lib",
        "UNFIT plugin app",
        "but only lib exports 2.0.0",
    );
    write(&sandbox, "app", 2, &app("[2,3)"));
    host.refuses(
        "reload app",
        "UNFIT plugin app",
        "but only lib exports 1.1.0",
    );
    host.refuses("unload lib", "USAGE", "supplies packages to app");
    host.says("notes", "");
    host.says("greet", "app on lib 1.1");

    host.says("reload app lib", "ok");
    host.says("greet", "app on lib 2.0");
    host.forget();
    host.says("close", "ok");
    host.says("notes", "stop app on lib 2.0, stop lib 2.0");
    host.says("retained 0", "");
}

#[test]
fn a_watched_folder_holds_an_update_until_its_partner_arrives() {
    let sandbox = Sandbox::default();
    let write = |name: &str, serial, files: Files| {
        sandbox.write(format!("plugins/{name}.vault"), files.vault(name, serial));
    };
    write("app", 1, app("[1,2)"));
    write("lib", 1, lib("lib", "1.0"));
    let mut host = Host::start(&sandbox, "");
    host.says("watch plugins", "ok");
    host.says("events", "LOADED lib, LOADED app");
    write("lib", 2, lib("lib", "2.0"));
    host.refuses("event", "REFUSED plugin app", "but only lib exports 2.0.0");
    write("app", 2, app("[2,3)"));
    host.says("event", "SWAPPED lib");
    host.says("greet", "app on lib 2.0");
}
