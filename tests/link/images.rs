//! The JDK's own classes must all pass the format checks and the verifier.

use classvault::link::Check;
use classvault_test_support::Jdk;

use crate::support::{is_full_size, platform_loader};

#[test]
fn no_class_of_a_jdk_is_called_malformed_or_unverifiable() {
    let jdks = if is_full_size() {
        Jdk::all()
    } else {
        Jdk::standard_and_newest()
    };
    for jdk in jdks {
        let platform = platform_loader(&jdk);
        let mut classes = 0;
        for loader in [platform.parent().unwrap(), &platform] {
            for problem in Check::new(loader).all().unwrap() {
                // Some modules refer to others that a later loader defines, or that are not installed.
                assert_eq!(
                    problem.error, "NoClassDefFoundError",
                    "JDK {}: {problem}",
                    jdk.release
                );
            }
            classes += loader.stats().classes;
        }
        println!("JDK {}: {classes} classes", jdk.release);
        assert!(classes > 20_000, "{classes}");
    }
}
