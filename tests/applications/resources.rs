//! URLs, `JarFile`s and paths.

use classvault_test_support::{Jdk, Run, Sandbox, empty_class};

#[cfg(feature = "test-servers")]
use crate::support::without_files;
use crate::support::{as_under_java, assert_nothing_written, compile, run, ship};

fn shipped(more: impl FnOnce(&Sandbox)) -> Sandbox {
    let sandbox = Sandbox::default();
    compile(&sandbox, "resources", 8, &[]);
    more(&sandbox);
    let manifest = "Main-Class: probe.Main\nMulti-Release: true";
    ship(&sandbox, "resources", manifest);
    sandbox
}

#[test]
fn urls_jar_files_and_paths_work_on_each_jdk_with_nothing_on_disk() {
    let mut sandbox = shipped(|sandbox| {
        sandbox.write("resources/data/a b#c+d%20e 文.txt", "odd name");
        sandbox.write("resources/data/deep/empty", "");
        sandbox.write("resources/data/release.txt", "base");
        sandbox.write("resources/META-INF/versions/11/data/release.txt", "11");
        let noise = std::iter::repeat_with(move || fastrand::u8(..));
        fastrand::seed(1);
        sandbox.write("resources/data/big", Vec::from_iter(noise.take(1_500_000)));
    });
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        let output = as_under_java(&sandbox, "resources", "", "contract");
        assert!(output.ends_with("interrupted: true\n"), "{output}");
        assert_nothing_written(&sandbox);
        #[cfg(feature = "test-servers")]
        {
            let command = run(&sandbox, "", "resources.vault -- contract");
            assert_eq!(without_files(&sandbox, command).succeeds(), output);
            assert_nothing_written(&sandbox);
        }
    }
}

#[test]
fn odd_characters_work_in_paths_entries_and_classes() {
    const PATH: &str = "a b#c+d%20 文😀.vault";
    let mut sandbox = shipped(|sandbox| {
        sandbox.write("resources/a b#+%41文😀/😀 #+%.txt", "found");
        let class = empty_class("odd.A b#+%41", "java.lang.Object");
        sandbox.write("resources/odd/A b#+%41.class", class);
    });
    std::fs::copy(sandbox.path("resources.vault"), sandbox.path(PATH)).unwrap();
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        // `java` is no oracle here: it cannot open its own URLs for supplementary characters.
        let output = run(&sandbox, "", "").args([PATH, "--", "names"]).succeeds();
        assert_eq!(output, "found\nfound\nfound\ntrue\ntrue\ntrue\n");
    }
}

#[test]
fn a_resource_larger_than_the_heap_streams() {
    let sandbox = shipped(|sandbox| {
        sandbox.write("resources/large", b"0123456789abcdef".repeat(3 << 20));
    });
    let output = as_under_java(&sandbox, "resources", "-Xmx16m", "large");
    assert_eq!(output.matches("50331648 bytes").count(), 3, "{output}");
}

#[cfg(feature = "test-servers")]
#[test]
fn without_files_another_partys_jar_handler_gets_nothing_to_copy() {
    let mut sandbox = shipped(|_| ());
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        let command = run(&sandbox, "", "resources.vault -- foreign");
        let output = without_files(&sandbox, command).succeeds();
        assert_eq!(
            output,
            "inherited handler: withheld\nhandler in charge: withheld\nloader's URL: plain text\n"
        );
        assert_nothing_written(&sandbox);
    }
}
