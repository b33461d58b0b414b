//! Vaults with so many entries that their entry tables lie in chunks of their own.

use std::fs;

use classvault::ErrorKind;
use classvault_providers::vault::{Need, Platform};
use classvault_test_support::project;

use crate::fixture::{Files, bytes_of, contents, open, signed_header, word, writer};
use crate::second_reader::{parse, raw_key};

fn files(count: usize) -> Files {
    let file = |n: usize| {
        (
            format!("org/example/p{}/{n:05}.txt", n / 100),
            n.to_string().into(),
        )
    };
    let mut files = Files::from_iter((0..count).map(file));
    files.sort();
    files
}

#[test]
fn both_readers_find_every_entry_the_profile_and_the_optional_chunks() {
    let members = [files(12_000), files(3), files(5)];
    let mut writer = writer(&members);
    writer.profile = vec![members[0][7_000].0.clone()];
    writer.members[2].placement.platform = Some(Platform::current());
    let vault = bytes_of(&writer);

    let opened = open(&vault).unwrap();
    assert!(contents(&opened).unwrap() == members);
    assert_eq!(opened.profile(), writer.profile);
    let header = opened.release().header();
    assert!(header.index_blocks().len() > 2);
    assert_eq!(
        opened.release().startup_blocks().len(),
        header.index_blocks().len() + 1
    );
    let mut needs = header.needs(&"aix-powerpc64".parse().unwrap());
    assert_ne!(needs.pop(), Some(Need::Required));
    assert!(needs.iter().all(|need| *need == Need::Required));

    let parsed = parse(&vault);
    let key = parsed.index_key(&raw_key(
        &fs::read(project("keys-example/reader.key")).unwrap(),
    ));
    let named = members.iter().enumerate().flat_map(|(m, files)| {
        files
            .iter()
            .map(move |(path, bytes)| (format!("m{m}.jar/{path}"), bytes.clone()))
    });
    assert!(parsed.files(Some(&key)).into_iter().eq(named));
}

#[test]
fn a_changed_table_chunk_or_a_false_description_is_refused() {
    let vault = bytes_of(&writer(&[files(2_000)]));
    let signed = signed_header(&vault);
    let mut changed = vault.clone();
    changed[signed.header().index_blocks()[1].range().start as usize] ^= 1;
    assert_eq!(
        open(&changed).err().unwrap().kind(),
        ErrorKind::BadSignature
    );

    // The header ends with the count and the size of its table chunks.
    let end = 20 + u32::from_be_bytes(vault[12..16].try_into().unwrap()) as usize;
    let signing_key = raw_key(&fs::read(project("keys-example/signer.key")).unwrap());
    let chunks = signed.header().blocks.len() - 1;
    for (at, value, kind) in [
        (end - 8, 0, ErrorKind::Damaged),
        (end - 8, chunks, ErrorKind::Damaged),
        (end - 8, chunks + 1, ErrorKind::Damaged),
        (end - 4, 1, ErrorKind::Damaged),
        (end - 4, 1 << 30, ErrorKind::OverLimit),
    ] {
        let forged = parse(&vault).forged(at..at + 4, &word(value), &signing_key);
        let error = open(&forged).err().unwrap();
        assert_eq!(error.kind(), kind, "{value}: {error}");
    }
}
