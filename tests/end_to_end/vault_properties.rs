//! The format's promises, on seeded random content.

use std::collections::{BTreeMap, HashSet};

use classvault::{ClassPath, ErrorKind, contract};
use classvault_providers::vault::Readers;
use classvault_test_support::{Run, Sandbox, zip};
use fastrand::Rng;
use pollster::block_on;

use crate::fixture::{Files, bytes_of, contents, open, signed_header, writer};

/// Mostly small files, with some that are empty and some about the size of one or more chunks.
pub fn random_files(rng: &mut Rng, count: usize) -> Files {
    let file = |number| {
        let size = match rng.u8(..60) {
            0 => (rng.usize(1..3) << 18) + rng.usize(..3) - 1,
            1..4 => 0,
            _ => rng.usize(..8000),
        };
        let mut bytes = vec![0; size];
        rng.fill(&mut bytes[..size / 2]);
        (format!("p{}/secret-{number}.class", rng.u8(..5)), bytes)
    };
    (0..count)
        .map(file)
        .collect::<BTreeMap<_, _>>()
        .into_iter()
        .collect()
}

fn chunk_digests(vault: &[u8]) -> HashSet<[u8; 32]> {
    signed_header(vault).header().blocks[1..]
        .iter()
        .map(|block| *block.digest())
        .collect()
}

#[test]
fn members_and_memory_keep_the_contract() {
    let files = contract::files()
        .into_iter()
        .map(|(path, bytes)| (path.to_owned(), bytes));
    let mut writer = writer(&[files.collect()]);
    block_on(contract::check(&*writer.members[0].root.source)).unwrap();
    for readers in [writer.readers.clone(), Readers::Anybody] {
        writer.readers = readers;
        block_on(contract::check(
            &*open(&bytes_of(&writer)).unwrap().roots()[0].source,
        ))
        .unwrap();
    }
}

#[test]
fn reading_returns_every_byte_that_was_packed() {
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let counts: Vec<_> = (0..rng.usize(..4)).map(|_| rng.usize(..80)).collect();
        let members: Vec<_> = counts
            .into_iter()
            .map(|count| random_files(rng, count))
            .collect();
        let mut writer = writer(&members);
        writer.profile = members
            .iter()
            .flatten()
            .map(|(path, _)| path.clone())
            .filter(|_| rng.bool())
            .collect();
        writer.profile.push("no/longer/There.class".into());
        rng.shuffle(&mut writer.profile);
        assert!(
            contents(&open(&bytes_of(&writer)).unwrap()).unwrap() == members,
            "seed {seed}"
        );
    }
}

#[test]
fn a_multi_release_directory_is_the_base_one() {
    let sandbox = Sandbox::default();
    let manifest = ("META-INF/MANIFEST.MF", "Multi-Release: true\n");
    sandbox.write(
        "a.jar",
        zip([manifest, ("p/a", ""), ("META-INF/versions/11/p/a", "")]),
    );
    sandbox.pack("a.jar -o a.vault").succeeds();
    let class_path = ClassPath::new(open(&sandbox.read("a.vault")).unwrap().roots().to_vec(), 17);
    let found = ["p/", "p", "p/a"].map(|path| {
        block_on(class_path.find(path, 1))
            .unwrap()
            .remove(0)
            .item
            .path
    });
    assert_eq!(found, ["p/", "p/", "META-INF/versions/11/p/a"]);
}

#[test]
fn no_change_goes_unnoticed() {
    let good = bytes_of(&writer(&[
        vec![("a".into(), b"one".to_vec())],
        vec![("b".into(), b"two".to_vec())],
    ]));
    let is_refused = |bytes: &[u8]| open(bytes).and_then(|vault| contents(&vault)).is_err();
    assert!(!is_refused(&good));
    let rng = &mut Rng::with_seed(1);
    for at in 0..good.len() {
        let mut changed = good.clone();
        changed[at] ^= rng.u8(1..);
        assert!(is_refused(&changed), "byte {at} was changed");
        assert!(is_refused(&good[..at]), "it was cut at {at}");
    }
}

#[test]
fn an_encrypted_vault_shows_no_name_or_content() {
    let mut writer = writer(&[vec![("p/Secret.class".into(), b"top secret".to_vec())]]);
    writer.main_class = Some("q.Hidden".into());
    let shown = |vault: Vec<u8>| {
        ["p/Secret", "top secret", "q.Hidden", "m0.jar"]
            .map(|text| vault.windows(text.len()).any(|it| it == text.as_bytes()))
    };
    assert_eq!(shown(bytes_of(&writer)), [false; 4]);
    writer.readers = Readers::Anybody;
    assert_eq!(shown(bytes_of(&writer)), [true; 4]);
}

#[test]
fn one_changed_entry_changes_few_chunks() {
    let rng = &mut Rng::with_seed(2);
    let mut files = random_files(rng, 1500);
    let old = chunk_digests(&bytes_of(&writer(&[files.clone()])));
    assert!(old.len() > 60, "{} chunks", old.len());
    files[200].1.extend([7; 3000]);
    files.push(("p3/Added.class".into(), vec![1; 5000]));
    let new = chunk_digests(&bytes_of(&writer(&[files])));
    let changed = new.difference(&old).count();
    assert!((2..=5).contains(&changed), "{changed} chunks changed");
}

#[test]
fn vaults_of_other_names_share_no_ciphertext() {
    let mut writer = writer(&[random_files(&mut Rng::with_seed(3), 5)]);
    let first = chunk_digests(&bytes_of(&writer));
    writer.name = "other".into();
    assert!(first.is_disjoint(&chunk_digests(&bytes_of(&writer))));
}

#[test]
fn limits_are_refused_before_the_signature_is_checked() {
    let mut vault = bytes_of(&writer(&[]));
    vault[12] = 0xff;
    assert_eq!(
        open(&vault).err().map(|error| error.kind()),
        Some(ErrorKind::OverLimit)
    );
}
