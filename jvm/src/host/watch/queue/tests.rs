use classvault::Error;
use classvault::link::LinkageError;

use super::*;
use crate::host::change::Intent;
use crate::host::osgi;
use crate::host::verification::{Origin, VerifiedPlugin};
use crate::host::wiring::Packages;

const UNFIT: ErrorKind = ErrorKind::Linkage(LinkageError::General);
const THREW: ErrorKind = ErrorKind::Damaged;

/// `b2:a` is release 2 of the plugin `b`, which exports the package `b` and imports `a`.
fn add(queue: &mut Queue, releases: &str) {
    for release in releases.split(' ') {
        let (label, imports) = release.split_once(':').unwrap_or((release, ""));
        let (name, serial) = label.split_at(1);
        let plugin = Arc::new(VerifiedPlugin {
            origin: Origin::Location(format!("file:///{label}").parse().unwrap()),
            fetched_at: std::time::Instant::now(),
            name: name.into(),
            version: None,
            serial: serial.parse().ok(),
            signers: Vec::new(),
            lineage: Default::default(),
            digest: None,
            roots: Vec::new(),
            packages: Packages {
                exports: osgi::exports(name).unwrap(),
                imports: osgi::imports(imports).unwrap(),
                ..Packages::default()
            },
            services: Vec::new(),
            size: 0,
            expiry: None,
            is_packed_again: false,
            has_plugin_id: false,
            pf4j: None,
            modules: None,
        });
        let intent = Intent::LoadOrUpdate;
        queue.add(
            Change {
                plugin,
                intent,
                cause: crate::Cause::Watch,
            },
            serial == "1",
        );
    }
}

fn queue(releases: &str) -> Queue {
    let mut queue = Queue::default();
    add(&mut queue, releases);
    queue
}

fn label(group: &[Change]) -> String {
    group
        .iter()
        .map(|it| &it.plugin.location().path()[1..])
        .collect()
}

/// Gives the attempts, and after a `!` the refusals. `failures` has groups and who fails in them.
fn run(queue: &mut Queue, failures: &[(&str, &str, ErrorKind)]) -> String {
    let (mut log, mut retry) = (Vec::new(), None);
    while let Some(group) = retry.take().or_else(|| queue.start_next()) {
        log.push(label(&group));
        let failure = failures.iter().find(|it| it.0 == label(&group));
        let outcome = failure.map_or(Ok(()), |&(_, failed, kind)| {
            let error = Error::new(kind, failed, "failed", "mend it");
            Err(Refusal::of(group[0].subject(), error).failed_in(failed))
        });
        match queue.finish(group, outcome) {
            Verdict::Retry(group) => retry = Some(group),
            Verdict::Refused(change, _) => log.push(format!("!{}", label(&[change]))),
            Verdict::Serving(_) | Verdict::Waiting => {}
        }
    }
    while let Some((change, _)) = queue.next_unfit() {
        log.push(format!("!{}", label(&[change])));
    }
    log.join(" ")
}

#[test]
fn each_release_is_tried_once_and_after_its_suppliers() {
    let log = run(&mut queue("a1:c b1 c1"), &[("b1", "b", THREW)]);
    assert_eq!(log, "b1 !b1 c1 a1");
}

#[test]
fn the_newest_good_release_wins() {
    let log = run(&mut queue("a1 a3 a2"), &[("a3", "a", THREW)]);
    assert_eq!(log, "a3 !a3 a2");
}

#[test]
fn of_two_files_with_one_name_and_no_version_only_one_is_started() {
    assert_eq!(run(&mut queue("ax ay"), &[]), "ax");
}

#[test]
fn an_update_waits_for_its_partner_and_takes_no_bystander_along() {
    let failures = [("a2", "b", UNFIT), ("c2", "c", THREW)];
    let mut queue = queue("a2");
    assert_eq!(run(&mut queue, &failures), "a2 !a2");
    assert_eq!(run(&mut queue, &failures), "");
    add(&mut queue, "c2:a b2:a");
    assert_eq!(run(&mut queue, &failures), "a2 a2b2 c2 !c2");
}

#[test]
fn a_partner_that_throws_is_refused_and_the_other_waits() {
    let failures = [("a2", "b", UNFIT), ("a2b2", "b", THREW)];
    assert_eq!(run(&mut queue("a2 b2:a"), &failures), "a2 a2b2 !b2 a2 !a2");
}

#[test]
fn a_start_that_hangs_holds_back_only_what_needs_it_until_a_newer_release_comes() {
    let mut queue = queue("a1 b1:a c1");
    let hanging = queue.start_next().unwrap();
    assert_eq!(label(&hanging), "a1");
    assert_eq!(run(&mut queue, &[]), "c1");
    add(&mut queue, "a2");
    assert_eq!(run(&mut queue, &[]), "a2 b1");
}

#[test]
fn a_release_whose_file_has_gone_is_not_tried() {
    let mut queue = queue("a1 b1");
    queue.withdraw(|location| location.path() == "/a1");
    assert_eq!(run(&mut queue, &[]), "b1");
}

#[test]
fn partners_that_do_not_fit_even_together_are_not_tried_for_ever() {
    let failures = ["a2", "a2b2", "b2", "b2a2"].map(|group| (group, "b", UNFIT));
    let log = run(&mut queue("a2 b2:a"), &failures);
    assert_eq!(log, "a2 a2b2 b2 b2a2 !a2 !b2");
}
