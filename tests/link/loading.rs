//! The Rust loader: delegation, definition and identity.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use classvault::link::LinkageError;
use classvault::{ClassLoader, Content, Delegation, ErrorKind};
use classvault_test_support::empty_class;
use futures_util::FutureExt;
use pollster::block_on;

use crate::support::{Slow, assert_linkage, empty_classes, loader};

const OBJECT: &str = "java.lang.Object";

fn content(name: &str) -> Content {
    Content::unsigned(empty_class(name, OBJECT))
}

#[test]
fn a_loader_looks_at_what_it_has_then_asks_its_parent_then_searches() {
    let parent = loader("parent")
        .source(empty_classes([("p.Both", OBJECT), ("p.Early", OBJECT)]))
        .build();
    let own = || empty_classes([("p.Both", OBJECT), ("p.Early", OBJECT), ("p.Own", "p.Both")]);
    let child = ClassLoader::builder("child")
        .parent(parent.clone())
        .source(own())
        .build();
    let definer = |loader: &ClassLoader, name| {
        block_on(loader.load_class(name, false))
            .unwrap()
            .loader()
            .unwrap()
    };

    assert_eq!(child.find_loaded_class("p.Early"), None);
    let early = block_on(child.find_class("p.Early")).unwrap();
    assert_eq!(child.find_loaded_class("p.Early"), Some(early));
    assert_eq!(definer(&child, "p.Early"), child);
    assert_eq!(definer(&child, "p.Both"), parent);
    assert_eq!(definer(&child, "p.Own"), child);
    assert_eq!(definer(&child, OBJECT).name(), "bootstrap");
    assert_eq!(child.stats().classes, 2);
    assert_eq!(child.find_loaded_class("p/Own"), None);
    let missing = block_on(child.load_class("p.Gone", false)).unwrap_err();
    assert_eq!(missing.kind(), ErrorKind::ClassNotFound);

    let first = ClassLoader::builder("first").parent(parent).source(own());
    let first = first.delegation(Delegation::ChildFirst).build();
    assert_eq!(definer(&first, "p.Both"), first);
}

#[test]
fn a_class_is_its_name_and_its_loader() {
    let [one, other] = ["one", "other"].map(|name| {
        loader(name)
            .source(empty_classes([("p.A", OBJECT)]))
            .build()
    });
    let load = |loader: &ClassLoader| block_on(loader.load_class("p.A", true)).unwrap();
    assert!(Arc::ptr_eq(&load(&one), &load(&one)));
    assert_ne!(load(&one), load(&other));
}

#[test]
fn define_class_refuses_what_a_jvm_refuses() {
    let loader = loader("app").build();
    let define = |name, content| block_on(loader.define_class(name, content, None));
    let class = define(None, content("p.A")).unwrap();
    assert_eq!(class.name(), "p.A");
    assert!(Arc::ptr_eq(
        class.protection_domain(),
        loader.default_domain()
    ));

    assert_linkage(
        define(None, content("p.A")),
        LinkageError::General,
        "has defined it already",
    );
    assert_linkage(
        define(Some("p.B"), content("p.C")),
        LinkageError::NoClassDefFound,
        "defines p.C",
    );
    assert_linkage(
        define(Some("p.B"), Content::unsigned(&b"PK\x03\x04"[..])),
        LinkageError::ClassFormat,
        "magic",
    );
    assert_eq!(
        define(None, content("java.lang.Evil")).unwrap_err().kind(),
        ErrorKind::Prohibited
    );
    let extending = |superclass| Content::unsigned(empty_class("p.B", superclass));
    assert_linkage(
        define(None, extending("p.Gone")),
        LinkageError::NoClassDefFound,
        "p.Gone is missing",
    );
    assert_linkage(
        define(None, extending("java.lang.String")),
        LinkageError::IncompatibleClassChange,
        "final",
    );
    assert_eq!(loader.find_loaded_class("p.B"), None);
}

#[test]
fn a_malformed_name_is_a_format_error_and_not_a_wrong_name() {
    let loader = loader("app").build();
    for (name, cause) in [
        ("p.A;", "\"p/A;\" is not a class name"),
        ("p..A", "\"p//A\" is not a class name"),
        ("p.\0", "is not modified UTF-8"),
        ("[I", "the name of an array"),
    ] {
        for expected in [Some("p.A"), None] {
            let outcome = block_on(loader.define_class(expected, content(name), None));
            assert_linkage(outcome, LinkageError::ClassFormat, cause);
        }
    }
}

#[test]
fn racing_tasks_share_one_fetch_and_one_class_for_each_name() {
    const CLASSES: usize = 40;
    let name = |number: usize| format!("p.C{number}");
    let superclass = |number: usize| {
        if number == 0 {
            OBJECT.to_owned()
        } else {
            name(number / 2)
        }
    };
    let source = Slow::new(empty_classes(
        (0..CLASSES).map(|number| (name(number), superclass(number))),
    ));
    let reads = source.reads.clone();
    let loader = loader("app").source(source).build();
    std::thread::scope(|scope| {
        for task in 0..64 {
            let loader = &loader;
            scope.spawn(move || {
                for name in (0..CLASSES).map(|step| name((task + 7 * step) % CLASSES)) {
                    let class = block_on(loader.load_class(&name, true)).unwrap();
                    assert!(Arc::ptr_eq(
                        &class,
                        &loader.find_loaded_class(&name).unwrap()
                    ));
                }
            });
        }
    });
    assert_eq!(
        (reads.load(Relaxed), loader.stats().classes),
        (CLASSES, CLASSES as u64)
    );
}

#[test]
fn tasks_that_enter_a_cycle_from_both_ends_each_get_an_error() {
    let loader = loader("app")
        .source(Slow::new(empty_classes([("p.A", "p.B"), ("p.B", "p.A")])))
        .build();
    let both =
        futures_util::future::join_all(["p.A", "p.B"].map(|name| loader.load_class(name, false)));
    for outcome in block_on(both) {
        assert_linkage(outcome, LinkageError::ClassCircularity, "its own supertype");
    }
}

#[test]
fn a_cancelled_load_does_not_hold_up_the_next() {
    let loader = loader("app")
        .source(Slow::new(empty_classes([("p.A", OBJECT)])))
        .build();
    drop(loader.load_class("p.A", false).now_or_never());
    assert_eq!(
        block_on(loader.load_class("p.A", false)).unwrap().name(),
        "p.A"
    );
}
