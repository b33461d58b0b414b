//! Classes that no compiler writes: subroutines that break the rules, and input past the limits.

use classvault::limits::class::MAX_HIERARCHY_DEPTH;
use classvault::link::{Check, LinkageError};
use classvault::{Content, ErrorKind, Result, Url};
use classvault_providers::memory::MemorySource;
use pollster::block_on;

use crate::support::{assert_linkage, empty_classes, loader};

/// The constants by which the code of a [`class`] names `Runnable.run` and a missing `int` field.
const RUN: u8 = 12;
const MISSING_FIELD: u8 = 15;

/// The Java 5 class `A`, whose static methods all have this descriptor and code.
fn class(
    source_file: &str,
    descriptor: &str,
    methods: u16,
    max_locals: u16,
    code: &[u8],
) -> Vec<u8> {
    let words = |words: &[u16]| Vec::from_iter(words.iter().flat_map(|word| word.to_be_bytes()));
    let entry = |tag: u8, indices: &[u16]| [vec![tag], words(indices)].concat();
    let text = |text: &str| [entry(1, &[text.len() as u16]), text.into()].concat();
    let mut pool = vec![
        text("A"),
        entry(7, &[1]),
        text("java/lang/Object"),
        entry(7, &[3]),
        text(descriptor),
        text("Code"),
        text("java/lang/Runnable"),
        entry(7, &[7]),
        text("run"),
        text("()V"),
        entry(12, &[9, 10]),
        entry(11, &[8, 11]),
        text("I"),
        entry(12, &[9, 13]),
        entry(9, &[2, 14]),
        text("SourceFile"),
        text(source_file),
    ];
    let first_name = pool.len() as u16 + 1;
    pool.extend((0..methods).map(|number| text(&format!("m{number}"))));
    let mut bytes = words(&[0xcafe, 0xbabe, 0, 49, first_name + methods]);
    bytes.extend(pool.concat());
    bytes.extend(words(&[0x21, 2, 4, 0, 0, methods]));
    let length = code.len() as u16;
    for name in first_name..first_name + methods {
        bytes.extend(words(&[0x08, name, 5, 1]));
        bytes.extend(words(&[6, 0, length + 12, 2, max_locals, 0, length]));
        bytes.extend(code);
        bytes.extend(words(&[0, 0]));
    }
    bytes.extend(words(&[1, 16, 0, 2, 17]));
    bytes
}

/// Links a class whose one method takes nothing and has this code.
fn link_method(max_locals: u16, code: &[u8]) -> Result<()> {
    link(class("A.java", "()V", 1, max_locals, code))
}

fn link(bytes: Vec<u8>) -> Result<()> {
    let loader = loader("app").build();
    block_on(async {
        loader
            .define_class(None, Content::unsigned(bytes), None)
            .await?
            .link()
            .await
    })
}

const NOP: u8 = 0x00;
const ICONST_0: u8 = 0x03;
const FCONST_0: u8 = 0x0b;
const ILOAD_1: u8 = 0x1b;
const ALOAD_0: u8 = 0x2a;
const ISTORE: u8 = 0x36;
const ISTORE_1: u8 = 0x3c;
const FSTORE_1: u8 = 0x44;
const ASTORE_0: u8 = 0x4b;
const POP: u8 = 0x57;
const GOTO: u8 = 0xa7;
const JSR: u8 = 0xa8;
const RET: u8 = 0xa9;
const RETURN: u8 = 0xb1;
const GETSTATIC: u8 = 0xb2;
const INVOKEINTERFACE: u8 = 0xb9;
const WIDE: u8 = 0xc4;

#[test]
fn a_subroutine_leaves_each_caller_the_variables_that_it_does_not_touch() {
    let with_body = |body: &[u8]| {
        let callers = [
            FCONST_0, FSTORE_1, JSR, 0, 10, ICONST_0, ISTORE_1, JSR, 0, 5, ILOAD_1, RETURN,
        ];
        link_method(2, &[&callers[..], &[ASTORE_0], body, &[RET, 0]].concat())
    };
    with_body(&[]).unwrap();
    assert_linkage(
        with_body(&[FCONST_0, FSTORE_1]),
        LinkageError::Verify,
        "expected int in variable 1",
    );
    assert_linkage(
        with_body(&[JSR, 0xff, 0xff]),
        LinkageError::Verify,
        "calls itself",
    );
}

#[test]
fn a_method_whose_frames_would_fill_gigabytes_is_refused() {
    let wide_frame = [ICONST_0, WIDE, ISTORE, 0xff, 0xfe];
    let code = [&wide_frame[..], &[GOTO, 0, 3].repeat(20_000), &[RETURN]].concat();
    assert_eq!(
        link_method(u16::MAX, &code).unwrap_err().kind(),
        ErrorKind::OverLimit
    );
    link_method(u16::MAX, &code[wide_frame.len()..]).unwrap();
}

fn taking_a_class_with_a_name_of(length: usize) -> String {
    format!("(L{};)V", "B".repeat(length))
}

#[test]
fn a_long_name_is_not_kept_for_each_of_thousands_of_calls() {
    let call = [ALOAD_0, INVOKEINTERFACE, 0, RUN, 1, 0];
    let code = [call.repeat(10_000), vec![RETURN]].concat();
    let with_name = |length| {
        link(class(
            "A.java",
            &taking_a_class_with_a_name_of(length),
            1,
            1,
            &code,
        ))
    };
    with_name(100).unwrap();
    assert_eq!(with_name(60_000).unwrap_err().kind(), ErrorKind::OverLimit);
}

#[test]
fn a_long_name_is_not_kept_for_each_of_thousands_of_invalid_methods() {
    let with_name = |length| {
        link(class(
            "A.java",
            &taking_a_class_with_a_name_of(length),
            5_000,
            1,
            &[NOP],
        ))
    };
    assert_linkage(with_name(100), LinkageError::Verify, "runs past the end");
    assert_eq!(with_name(60_000).unwrap_err().kind(), ErrorKind::OverLimit);
}

#[test]
fn a_long_name_is_not_repeated_in_each_of_thousands_of_problems() {
    let code = [
        [GETSTATIC, 0, MISSING_FIELD, POP].repeat(5_000),
        vec![RETURN],
    ]
    .concat();
    let with_source_file = |name: &str| {
        let files = [("A.class".to_owned(), class(name, "()V", 1, 0, &code))];
        let source = MemorySource::new(Url::parse("memory:classes").unwrap(), files);
        Check::new(&loader("app").source(source).build()).all()
    };
    let problems = with_source_file("A.java").unwrap();
    assert_eq!(
        Vec::from_iter(problems.iter().map(|problem| &*problem.cause)),
        ["field int A.run is missing"]
    );
    let error = with_source_file(&"B".repeat(60_000)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::OverLimit);
}

#[test]
fn the_depth_of_a_hierarchy_is_bounded_in_whatever_order_it_is_loaded() {
    let name = |depth: usize| {
        if depth == 1 {
            "java.lang.Object".to_owned()
        } else {
            format!("C{depth}")
        }
    };
    let loader = loader("app")
        .source(empty_classes(
            (2..=5000).map(|depth| (name(depth), name(depth - 1))),
        ))
        .build();
    let load = |depth| block_on(loader.load_class(&name(depth), true));
    assert_eq!(load(5000).unwrap_err().kind(), ErrorKind::OverLimit);
    load(MAX_HIERARCHY_DEPTH).unwrap();
    assert_eq!(
        load(MAX_HIERARCHY_DEPTH + 1).unwrap_err().kind(),
        ErrorKind::OverLimit
    );
}

#[test]
fn a_check_of_a_large_program_unloads_what_nobody_needs_and_misses_nothing() {
    let name = |number: usize| format!("p.C{number:05}");
    let superclass = |number| match number {
        5 | 69_990 => "p.Missing".into(),
        69_995 => name(7),
        _ => "java.lang.Object".into(),
    };
    let classes = empty_classes((0..70_000).map(|number| (name(number), superclass(number))));
    let loader = loader("app").source(classes).build();
    block_on(loader.load_class(&name(3), false)).unwrap();

    let problems = Check::new(&loader).all().unwrap();
    let failing = Vec::from_iter(problems.into_iter().map(|problem| problem.class));
    assert_eq!(failing, [name(5), name(69_990)]);
    let is_loaded = [3, 4, 7].map(|number| loader.find_loaded_class(&name(number)).is_some());
    assert_eq!(is_loaded, [true, false, true]);
}
