//! `docs/reference/limits.md` and `docs/concepts/threat-model.md` say what the code does.

use std::collections::BTreeMap;
use std::fs;

use classvault_test_support::project;

fn text(path: &str) -> String {
    fs::read_to_string(project(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The cells of each row of a page's tables.
fn rows(page: &str) -> impl Iterator<Item = Vec<&str>> {
    let rows = page.lines().filter_map(|line| line.strip_prefix("| "));
    rows.map(|row| row.trim_end_matches(" |").split(" | ").collect())
}

fn number(digits: &str) -> u64 {
    let plain = digits.replace(['_', ','], "");
    plain
        .parse()
        .unwrap_or_else(|_| panic!("{digits} is no number"))
}

/// A constant's value. A duration's is in milliseconds.
fn evaluate(expression: &str) -> u64 {
    if let Some((base, shift)) = expression.split_once(" << ") {
        return number(base) << number(shift);
    }
    match expression.trim_end_matches(')').split_once('(') {
        Some(("Duration::from_secs", seconds)) => number(seconds) * 1000,
        Some(("Duration::from_millis", millis)) => number(millis),
        _ => number(expression),
    }
}

fn quantity(cell: &str) -> u64 {
    match cell.split_once(' ') {
        Some((digits, "KiB")) => number(digits) << 10,
        Some((digits, "MiB")) => number(digits) << 20,
        Some((digits, "GiB")) => number(digits) << 30,
        Some((digits, "s")) => number(digits) * 1000,
        Some((digits, "ms")) => number(digits),
        _ => number(cell),
    }
}

#[test]
fn the_page_of_limits_has_each_constant_with_its_value() {
    let files = fs::read_dir(project("src/limits")).unwrap();
    let code = String::from_iter(files.map(|it| fs::read_to_string(it.unwrap().path()).unwrap()));
    let page = text("docs/reference/limits.md");
    let mut listed: BTreeMap<_, _> = rows(&page)
        .filter(|row| row[0] != "Constant")
        .map(|row| (row[0].trim_matches('`'), quantity(row[1])))
        .collect();
    for constant in code.split("pub const ").skip(1) {
        let (name, rest) = constant.split_once(':').unwrap();
        let value = evaluate(rest.split(['=', ';']).nth(1).unwrap().trim());
        assert_eq!(
            listed.remove(name),
            Some(value),
            "{name} in docs/reference/limits.md"
        );
    }
    assert!(listed.is_empty(), "these are no constants: {listed:?}");
}

#[test]
fn each_threat_names_a_test_that_exists() {
    let page = text("docs/concepts/threat-model.md");
    let (_, threats) = page.split_once("## Threats and defences").unwrap();
    let tests = Vec::from_iter(rows(threats).map(|row| row[2]).filter(|it| *it != "Test"));
    assert!(!tests.is_empty());
    for test in tests {
        let (file, name) = test.trim_matches('`').split_once("::").unwrap();
        let code = text(&format!("tests/{file}"));
        let before = code.split_once(&format!("fn {name}()"));
        let attributes = before.and_then(|(before, _)| before.rsplit("\n\n").next());
        let is_test = |it: &str| it.contains("#[test]") || it.contains("#[tokio::test");
        assert!(attributes.is_some_and(is_test), "{test} is no test");
    }
}
