//! The manual's links work, in a checkout and in the release archive.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use classvault_test_support::project;

/// What the release archive has of the checkout.
const SHIPPED: [&str; 7] = [
    "README.md",
    "LICENSE",
    "CHANGELOG.md",
    "SECURITY.md",
    "CONTRIBUTING.md",
    "docs",
    "examples",
];

fn shipped() -> BTreeSet<PathBuf> {
    let files = SHIPPED
        .iter()
        .flat_map(|it| walkdir::WalkDir::new(project(it)));
    BTreeSet::from_iter(files.map(|it| it.unwrap().path().canonicalize().unwrap()))
}

/// A page without its code blocks.
fn prose(page: &Path) -> String {
    let text = fs::read_to_string(page).unwrap();
    text.split("```").step_by(2).collect()
}

/// The anchors that GitHub makes of a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let text = prose(page).to_lowercase();
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let is_dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
    Vec::from_iter(headings.map(|it| it.replace(is_dropped, "").trim().replace(' ', "-")))
}

#[test]
fn each_link_leads_to_something_that_is_shipped_and_each_page_has_one() {
    let shipped = shipped();
    let is_page = |path: &&PathBuf| path.extension().is_some_and(|it| it == "md");
    let mut unreached = BTreeSet::from_iter(shipped.iter().filter(is_page));
    unreached.remove(&project("README.md").canonicalize().unwrap());
    let mut broken = Vec::new();
    for page in shipped.iter().filter(is_page) {
        let text = prose(page);
        let links = text
            .split("](")
            .skip(1)
            .filter_map(|it| it.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match path {
                "" => page.clone(),
                _ => page.with_file_name(path).canonicalize().unwrap_or_default(),
            };
            let has_anchor = || anchor.is_empty() || anchors(&target).contains(&anchor.into());
            if !shipped.contains(&target) || !has_anchor() {
                broken.push(format!("{}: {link}", page.display()));
            }
            if target != *page {
                unreached.remove(&target);
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    assert!(unreached.is_empty(), "nothing links to {unreached:#?}");
}
