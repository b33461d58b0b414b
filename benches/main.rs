//! Times classvault beside its peers. Arguments choose groups by name; with none, all run.
//! A run that has `start` and `classes` also draws the chart.

mod corners;
mod growth;
mod inputs;
mod linking;
mod loading;
mod network;
mod plugins;
mod race;
mod report;
mod rust_api;
mod shipping;
mod spring_boot;
mod starting;
mod tools;
mod trained;

use classvault_test_support::{Sandbox, project};

use race::Comparison;

/// Runs some races, and reports each as it ends.
type Group = fn(&mut Sandbox, Report<'_>);
type Report<'a> = &'a mut dyn FnMut(Vec<Comparison>);

const GROUPS: &[(&str, Group)] = &[
    ("start", starting::standard_jdk),
    ("newest", starting::newest_jdk),
    ("unseen", starting::unseen),
    ("classes", loading::classes),
    ("resources", loading::resources),
    ("corners", corners::all),
    ("rust", rust_api::against_ristretto),
    ("tools", tools::all),
    ("network", network::all),
    ("shipping", shipping::all),
    ("plugins", plugins::all),
    ("check", linking::all),
    ("boot", spring_boot::all),
    ("trained", trained::programs),
    ("trained-unseen", trained::unseen),
    ("trained-boot", trained::spring_boot),
    ("growth", growth::all),
];

const CHARTED: [&str; 3] = [
    "Start H2",
    "Start Groovy",
    "Load all of Groovy from a vault",
];

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if let [mode, jar, names] = &arguments[..]
        && mode == rust_api::CHILD
    {
        rust_api::load_all(jar, names);
    }
    let names: Vec<_> = GROUPS.iter().map(|(name, _)| *name).collect();
    assert!(
        arguments.iter().all(|name| names.contains(&&**name)),
        "the groups are {names:?}"
    );

    let (mut sandbox, mut results) = (inputs::sandbox(), Vec::new());
    println!("{}", report::HEADING);
    for (name, group) in GROUPS {
        if arguments.is_empty() || arguments.iter().any(|wanted| wanted == name) {
            group(&mut sandbox, &mut |race| {
                race.iter()
                    .for_each(|comparison| println!("{}", report::row(comparison)));
                results.push(race);
            });
        }
    }
    results.retain(|race| CHARTED.contains(&&*race[0].work));
    if results.len() == CHARTED.len() {
        std::fs::write(project("docs/performance.svg"), report::chart(&results)).unwrap();
    }
}
