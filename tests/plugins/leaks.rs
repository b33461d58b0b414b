//! What holds a plugin's loader after it has stopped.

use classvault_test_support::{Jdk, Sandbox};

use crate::fixture::Files;
use crate::host::Host;

#[test]
fn caches_and_what_a_pools_thread_inherited_are_undone() {
    for jdk in Jdk::all() {
        let sandbox = Sandbox::on(jdk);
        sandbox.write(
            "c.vault",
            Files::of("careless.Careless").vault("careless", 1),
        );
        let mut host = Host::start(&sandbox, "pool=yes");
        host.says("load c.vault", "careless");
        host.says("platform swap 2", "careless");
        assert_eq!(host.ask("retained 0"), "", "on {}", sandbox.jdk.release);
        host.says(
            "events",
            "LOADED careless, SWAPPED careless, SWAPPED careless",
        );
    }
}

#[test]
fn what_remains_is_reported_with_its_cause() {
    for jdk in Jdk::standard_and_newest() {
        let sandbox = Sandbox::on(jdk);
        sandbox.write(
            "s.vault",
            Files::of("careless.Stubborn").vault("stubborn", 1),
        );
        let mut host = Host::start(&sandbox, "");
        host.says("load s.vault", "stubborn");
        host.says("unload stubborn", "ok");
        host.says("retained 1", "stubborn#1");
        for cause in [
            "the thread \"poller\" runs its code",
            "the thread \"main\" has a ThreadLocal with a careless.Stubborn",
            "its shutdown hook \"farewell\" is registered",
            "its security provider ciphers is installed",
            "its MBean test:name=counter is registered",
        ] {
            host.refuses("platform causes", "{stubborn#1=[", cause);
        }
    }
}

/// `CLASSVAULT_TEST_SWAPS` sets how many.
#[cfg(feature = "test-maven")]
#[test]
fn a_plugin_with_a_jdbc_driver_leaves_no_generation_behind() {
    use classvault_test_support::{Run, maven};

    let swaps = std::env::var("CLASSVAULT_TEST_SWAPS").unwrap_or("4".into());
    let sandbox = Sandbox::default();
    sandbox.write("query.jar", Files::of("database.Query").jar());
    let h2 = maven::jar("com.h2database:h2:2.3.232");
    sandbox.pack("-o q.vault query.jar").arg(h2).succeeds();
    let mut host = Host::start(&sandbox, "");
    host.says("load q.vault", "query");
    host.says("greet", "42");
    for _ in 0..swaps.parse().unwrap() {
        host.says("platform swap 1", "42");
    }
    assert_eq!(
        host.ask("retained 0"),
        "",
        "{}",
        host.ask("platform causes")
    );
}
