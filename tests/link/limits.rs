//! Classes that no compiler writes: subroutines that break the rules, and input past the limits.

use classvault::limits::class::MAX_HIERARCHY_DEPTH;
use classvault::link::LinkageError;
use classvault::{Content, ErrorKind, Result};
use pollster::block_on;

use crate::support::{assert_linkage, empty_classes, loader};

/// Links a Java 5 class whose one method, `static void m()`, has this code.
fn link_method(max_locals: u16, code: &[u8]) -> Result<()> {
    let mut bytes = b"\xca\xfe\xba\xbe\0\0\0\x31\0\x08\
        \x01\0\x01A\x07\0\x01\x01\0\x10java/lang/Object\x07\0\x03\x01\0\x01m\x01\0\x03()V\x01\0\x04Code\
        \0\x21\0\x02\0\x04\0\0\0\0\0\x01\0\x08\0\x05\0\x06\0\x01\0\x07"
        .to_vec();
    let length = u32::try_from(code.len()).unwrap();
    bytes.extend((length + 12).to_be_bytes());
    bytes.extend([2, max_locals].into_iter().flat_map(u16::to_be_bytes));
    bytes.extend(length.to_be_bytes());
    bytes.extend(code);
    bytes.extend([0; 6]);
    let loader = loader("app").build();
    block_on(async {
        loader
            .define_class(None, Content::unsigned(bytes), None)
            .await?
            .link()
            .await
    })
}

const ICONST_0: u8 = 0x03;
const FCONST_0: u8 = 0x0b;
const ILOAD_1: u8 = 0x1b;
const ISTORE: u8 = 0x36;
const ISTORE_1: u8 = 0x3c;
const FSTORE_1: u8 = 0x44;
const ASTORE_0: u8 = 0x4b;
const GOTO: u8 = 0xa7;
const JSR: u8 = 0xa8;
const RET: u8 = 0xa9;
const RETURN: u8 = 0xb1;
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
