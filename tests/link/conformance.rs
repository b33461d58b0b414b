//! `check` on the kit's `link-` cases, against what the JDK recorded for them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use classvault_test_support::{Jdk, Sandbox};

use crate::cases::cases;
use crate::support::{problems, text};

/// Where only running the code tells: a bad reference that is never executed, and an initialiser
/// that throws. The last column is what `check` says.
const DECIDED_BY_RUNNING: [(&str, &str, Option<&str>); 3] = [
    (
        "link-missing-method",
        "p.GoodUnreached",
        Some("NoSuchMethodError"),
    ),
    (
        "link-missing-class-in-code",
        "p.Good",
        Some("NoClassDefFoundError"),
    ),
    ("link-second-attempt", "p.Throws", None),
];

#[test]
fn check_names_hotspots_error_for_every_class_of_every_case() {
    for jdk in Jdk::standard_and_newest() {
        let folders = fs::read_dir(cases(&jdk))
            .unwrap()
            .map(|entry| entry.unwrap());
        let folders: Vec<_> = folders
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("link-"))
            .collect();
        assert_eq!(folders.len(), 26);
        let sandbox = Sandbox::on(jdk);
        for folder in folders {
            let case = folder.file_name().into_string().unwrap();
            let found = problems(sandbox.classvault("check").arg(folder.path().join("a.jar")));
            let record = fs::read_to_string(folder.path().join("expected")).unwrap();
            let mut expected = first_link_errors(&record);
            for (_, class, error) in DECIDED_BY_RUNNING.iter().filter(|row| row.0 == case) {
                assert_ne!(expected.insert(class, *error), Some(*error));
            }
            assert!(expected.len() > 1, "{record}");
            for (class, error) in expected {
                let of_class = found.iter().filter(|problem| problem["class"] == class);
                let errors: BTreeSet<_> = of_class.map(|problem| text(problem, "error")).collect();
                assert_eq!(
                    errors,
                    BTreeSet::from_iter(error),
                    "{class} of {case} on {}: {found:#?}",
                    sandbox.jdk.release
                );
            }
        }
    }
}

/// Reads lines such as `link p.Bad -> error java.lang.VerifyError`.
fn first_link_errors(record: &str) -> BTreeMap<&str, Option<&str>> {
    let steps = record
        .lines()
        .rev()
        .filter_map(|line| line.strip_prefix("link ")?.split_once(" -> "));
    steps
        .map(|(class, outcome)| {
            let error = outcome.strip_prefix("error java.lang.");
            (
                class,
                error.map(|error| error.trim_end_matches(" in run()")),
            )
        })
        .collect()
}
