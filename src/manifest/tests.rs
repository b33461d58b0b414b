use super::*;

fn parse(text: impl AsRef<[u8]>) -> Result<Manifest> {
    Manifest::parse(Bytes::copy_from_slice(text.as_ref()))
}

#[test]
fn every_line_ending_gives_the_same_values() {
    for ending in ["\n", "\r\n", "\r"] {
        let text = "A: 1\n 2\n\n\nName: p\n /\nb: 3\n".replace('\n', ending);
        let manifest = parse(text).unwrap();
        assert_eq!(manifest.main().get("a"), Some("12"));
        assert_eq!(manifest.section("p/").unwrap().get("B"), Some("3"));
    }
}

#[test]
fn a_character_may_be_split_over_two_lines() {
    let manifest = parse(b"A: \xc3\n \xa9\n").unwrap();
    assert_eq!(manifest.main().get("A"), Some("é"));
}

#[test]
fn an_attribute_whose_last_line_has_no_ending_is_dropped() {
    for text in ["A: 1\nB: 2", "A: 1\nB: 2\n 3"] {
        let manifest = parse(text).unwrap();
        assert_eq!(Vec::from_iter(manifest.main().last_first()), [("A", "1")]);
    }
}

#[test]
fn sections_of_one_name_are_read_and_digested_as_one() {
    let manifest = parse("\nName: x\nA: 1\nB: 1\n\nName: y\n\nName: x\nA: 2\n").unwrap();
    let x = manifest.section("x").unwrap();
    assert_eq!((x.get("A"), x.get("B")), (Some("2"), Some("1")));
    assert_eq!(
        x.signed_bytes().concat(),
        b"Name: x\nA: 1\nB: 1\n\nName: x\nA: 2\n"
    );
    assert_eq!(manifest.sections().count(), 2);
}

#[test]
fn only_package_sections_are_kept_for_class_loading() {
    let manifest = parse("A: 1\n\nName: p/A.class\nD: 1\n\nName: p/\nSealed: true\n").unwrap();
    assert_eq!(
        manifest.without_file_sections(),
        b"A: 1\n\nName: p/\nSealed: true\n"
    );
}

#[test]
fn a_malformed_line_is_named_with_its_fault() {
    let long = format!("A: {}\n", "x".repeat(509));
    for (text, reason) in [
        ("A: 1\nB:2\n", "line 2 is not of the form"),
        (" continued\n", "line 1 is not of the form"),
        ("A b: 1\n", "line 1 is not of the form"),
        ("\u{feff}A: 1\n", "line 1 starts with a byte order mark"),
        ("A: 1\n\nB: 2\n", "line 3 follows a blank line"),
        (&long, "line 1 is longer"),
    ] {
        let error = parse(text).unwrap_err();
        assert!(error.reason().starts_with(reason), "{error}");
    }
    assert!(parse(long.replacen('x', "", 1)).is_ok());
}
