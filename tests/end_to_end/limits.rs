//! Input past a limit is refused by a process that has 1 GB of address space.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::process::Command;

use classvault::limits::jar::*;
use classvault::limits::vault::*;
use classvault::limits::{MAX_CREDENTIAL_FILE_BYTES, MAX_WHOLE_ENTRY_BYTES};
use classvault::{MANIFEST_PATH, Url};
use classvault_test_support::{Run, Sandbox, zip};

use crate::fixture::{listing_of, stored, under_ulimit, with_listing, word};
use crate::second_reader::parse;

fn capped(sandbox: &Sandbox, command: &Command) -> Command {
    under_ulimit(sandbox, "-v 1000000", command)
}

#[track_caller]
fn inspect_refuses(bytes: &[u8], message: &str) {
    let sandbox = Sandbox::default();
    sandbox.write("input", bytes);
    capped(&sandbox, &sandbox.classvault("inspect input")).fails(3, message);
}

fn one_past(limit: usize, what: &str) -> String {
    format!("has {} {what}, and the limit is {limit}", limit + 1)
}

/// A JAR whose last entry claims to inflate to `size` bytes.
fn claiming(paths: &[&str], size: u64) -> Vec<u8> {
    let mut jar = zip(paths.iter().map(|path| (path, "")));
    let record = jar.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap();
    jar[record + 10] = 8;
    jar[record + 24..][..4].copy_from_slice(&(size as u32).to_le_bytes());
    jar
}

#[test]
fn each_count_in_a_vaults_header() {
    // The signer's certificate, and so what follows it, lies at one place in both.
    let (plain, locked) = (stored("plain.vault"), stored("passphrase.vault"));
    let certificate = parse(&plain).certificate;
    let end = certificate.end;
    for (vault, at, limit, what) in [
        (&plain, 12, MAX_HEADER_BYTES, "bytes of header"),
        (
            &plain,
            16,
            MAX_SIGNATURE_SECTION_BYTES,
            "bytes of signature",
        ),
        (
            &plain,
            certificate.start - 8,
            MAX_CHAIN_CERTIFICATES,
            "certificates",
        ),
        (&plain, end, MAX_READER_SLOTS, "readers"),
        (&plain, end + 4, MAX_CHUNKS, "chunks"),
        (&plain, end + 12, MAX_INDEX_BYTES, "bytes of index"),
        (&plain, end + 48, MAX_CHUNK_BYTES, "bytes in a chunk"),
        (&locked, end + 21, MAX_ARGON2_KIB, "KiB of Argon2 memory"),
        (&locked, end + 25, MAX_ARGON2_PASSES, "Argon2 passes"),
        (&locked, end + 29, MAX_ARGON2_LANES, "Argon2 lanes"),
    ] {
        let changed = [&vault[..at], &word(limit + 1), &vault[at + 4..]].concat();
        inspect_refuses(&changed, &one_past(limit, what));
    }
}

#[test]
fn each_count_in_a_vaults_index() {
    let too_large = with_listing(&[], MAX_INDEX_BYTES + 1);
    inspect_refuses(&too_large, &one_past(MAX_INDEX_BYTES, "bytes of index"));
    let bomb = with_listing(&vec![0; 8 << 20], 100);
    inspect_refuses(&bomb, "does not decompress to its stated size");

    let member = listing_of("a.jar", "");
    let before_count = &member[..member.len() - 33];
    for (listing, message) in [
        (
            [word(0), word(MAX_MEMBERS + 1)].concat(),
            one_past(MAX_MEMBERS, "members"),
        ),
        (
            [before_count, &word(MAX_ENTRIES + 1)].concat(),
            one_past(MAX_ENTRIES, "entries"),
        ),
        (
            listing_of("a.jar", &"a/".repeat(MAX_ENTRY_DEPTH + 1)),
            one_past(MAX_ENTRY_DEPTH, "directories above an entry"),
        ),
        (
            listing_of(&"a".repeat(MAX_NAME_BYTES + 1), "a"),
            "is not a plain name".into(),
        ),
    ] {
        inspect_refuses(&with_listing(&listing, listing.len()), &message);
    }
}

#[test]
fn a_jars_manifest_and_signatures() {
    let over = |limit: u64| format!("over the limit of {limit}");
    let largest = MAX_MANIFEST_BYTES;
    let [file, block, second_block] = ["META-INF/A.SF", "META-INF/A.RSA", "META-INF/a.rsa"];
    let blocks = Vec::from_iter((0..=MAX_SIGNATURE_FILES).map(|it| format!("META-INF/{it}.EC")));
    let blocks = blocks.iter().map(String::as_str).chain([MANIFEST_PATH]);
    let class_path = format!("Class-Path: \n{}", "  a\n".repeat(MAX_CLASS_PATH_ROOTS + 1));
    for (jar, message) in [
        (claiming(&[MANIFEST_PATH], largest + 1), over(largest)),
        (claiming(&[MANIFEST_PATH, file], largest + 1), over(largest)),
        (
            claiming(&[MANIFEST_PATH, block, second_block, file], largest),
            over(MAX_SIGNATURE_FILES_BYTES),
        ),
        (
            zip(blocks.map(|it| (it, ""))),
            over(MAX_SIGNATURE_FILES as u64),
        ),
        (
            zip([(MANIFEST_PATH, class_path)]),
            over(MAX_CLASS_PATH_ROOTS as u64),
        ),
    ] {
        inspect_refuses(&jar, &message);
    }

    let sandbox = Sandbox::default();
    let nested = b"\x30\x80".repeat(1 << 20);
    sandbox.write("a.jar", zip([(MANIFEST_PATH, &[][..]), (block, &nested)]));
    capped(&sandbox, &sandbox.open("verify", "a.jar")).fails(3, "is not a readable signature");
}

#[test]
fn a_jars_entries() {
    let deep = "a/".repeat(MAX_ENTRY_DEPTH + 1) + "b";
    inspect_refuses(&zip([(deep, "")]), "directories deep");

    let sandbox = Sandbox::default();
    sandbox.write("ratio.jar", claiming(&["a"], MAX_DEFLATE_RATIO));
    capped(&sandbox, &sandbox.pack("ratio.jar -o a.vault")).fails(3, "claims to hold");
    sandbox.write(
        "class.jar",
        claiming(&["A.class"], MAX_WHOLE_ENTRY_BYTES + 1),
    );
    capped(&sandbox, &sandbox.classvault("check class.jar")).fails(3, "can be read at once");

    let small = zip([("a", "")]);
    let record = small.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    let (start, end) = small.split_at(small.len() - 22);
    let length = MAX_CENTRAL_DIRECTORY_BYTES + 1;
    let mut file = File::create(sandbox.path("list.jar")).unwrap();
    file.write_all(start).unwrap();
    file.seek(SeekFrom::Start(record as u64 + length)).unwrap();
    file.write_all(&[&end[..12], &(length as u32).to_le_bytes(), &end[16..]].concat())
        .unwrap();
    capped(&sandbox, &sandbox.classvault("inspect list.jar")).fails(3, "its list of entries has");
}

#[test]
fn files_that_are_read_whole() {
    let sandbox = Sandbox::default();
    let list = File::create(sandbox.write("files/SHA256SUMS", "")).unwrap();
    list.set_len(MAX_CHECKSUM_LIST_BYTES + 1).unwrap();
    let folder = Url::from_directory_path(sandbox.path("files")).unwrap();
    let verify = sandbox.classvault(&format!("verify {folder}#sha256={}", "0".repeat(64)));
    capped(&sandbox, &verify).fails(3, "SHA256SUMS: is over the limit");

    for (flag, limit) in [
        ("--trust", MAX_CREDENTIAL_FILE_BYTES),
        ("--key", MAX_CREDENTIAL_FILE_BYTES),
        ("--passphrase-file", MAX_CREDENTIAL_FILE_BYTES),
        ("--profile", MAX_PROFILE_BYTES),
    ] {
        let pack = sandbox.pack(&format!("files -o a.vault {flag} /dev/zero"));
        capped(&sandbox, &pack).fails(2, &format!("is larger than the {limit} bytes"));
    }
}
