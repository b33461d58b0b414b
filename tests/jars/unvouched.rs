//! What a signature does not cover gets nowhere.

use std::sync::Arc;

use classvault::security::{Certificate, Flaw, SignatureBlock};
use classvault::{ClassPath, ClassSource, Url};
use classvault_providers::jar::Jar;
use classvault_providers::open::Opener;
use classvault_providers::transport::LocalFile;
use classvault_test_support::{Run, Sandbox, zip};

use crate::kit::{case, certificate};

/// The files of a case's JAR, without its directories.
async fn files_of(jar: &str) -> Vec<(String, Vec<u8>)> {
    let jar = Jar::open(Arc::new(LocalFile::open(&case(jar)).unwrap()));
    let (jar, mut files) = (jar.await.unwrap(), Vec::new());
    for entry in jar.entries().await.unwrap() {
        let content = jar.read(&entry.path).await.unwrap().unwrap();
        files.extend((!entry.is_directory()).then(|| (entry.path, content.bytes().to_vec())));
    }
    files
}

#[tokio::test]
async fn added_or_removed_directories_change_nothing_in_a_trusted_jar() {
    let sandbox = Sandbox::default();
    let mut files = files_of("sign-rsa/good.jar").await;
    files.push(("rules.xml_".into(), Vec::new()));
    // The writer would take the slash off a file's name.
    let mut jar = zip(files);
    while let Some(at) = jar.windows(10).position(|it| it == b"rules.xml_") {
        jar[at + 9] = b'/';
    }
    let signed = Url::from_file_path(sandbox.write("a.jar", jar)).unwrap();
    let later = sandbox.write("b.jar", zip([("rules.xml", "real")]));
    let mut opener = Opener::default();
    opener.trust.add_file(&certificate("rsa")).unwrap();
    let signed = opener.open(&signed).await.unwrap();
    let later = opener.open_class_path(later.as_os_str()).await.unwrap();
    let class_path = ClassPath::new([signed.roots, later.roots].concat(), 17);
    for (path, root) in [("rules.xml", 1), ("p/", 0)] {
        let found = class_path.find(path, 2).await.unwrap();
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| it.root)),
            [root],
            "{path}"
        );
    }
}

#[test]
fn inspect_calls_no_added_signer_verified() {
    let signers = |trust: &[_]| {
        let sandbox = Sandbox::default();
        let mut inspect = sandbox.classvault("inspect");
        let report = inspect
            .arg(case("sign-two-signers/p.jar"))
            .args(trust)
            .succeeds();
        report.matches(" signer  ").count()
    };
    assert_eq!(signers(&[]), 2);
    assert_eq!(signers(&["--trust".into(), certificate("rsa")]), 1);
}

/// Puts `new` in place of a value, and mends the two-byte lengths of those around it.
fn replaced(der: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let target = der.windows(old.len()).position(|it| it == old).unwrap();
    let mut changed = [&der[..target], new, &der[target + old.len()..]].concat();
    let mut at = 0;
    while at < target {
        let (header, length) = match der[at + 1..] {
            [0x82, high, low, ..] => (4, usize::from(u16::from_be_bytes([high, low]))),
            [0x81, length, ..] => (3, length.into()),
            _ => (2, der[at + 1].into()),
        };
        if at + header + length > target {
            let mended = (length + new.len() - old.len()) as u16;
            changed[at + 2..at + 4].copy_from_slice(&mended.to_be_bytes());
            at += header;
        } else {
            at += header + length;
        }
    }
    changed
}

#[tokio::test]
async fn a_dsa_key_whose_numbers_do_not_fit_together_is_refused() {
    let files = files_of("sign-dsa/good.jar").await;
    let file = |ending| {
        &files
            .iter()
            .find(|(path, _)| path.ends_with(ending))
            .unwrap()
            .1
    };
    let leaf = &Certificate::read_all(&certificate("dsa")).unwrap()[0];
    let key = leaf.x509().tbs_certificate().subject_public_key_info();
    // The bit string with the public number ends the key, and has five bytes before the number.
    let start = leaf.public_key().len() - key.subject_public_key.raw_bytes().len() - 5;
    let block = replaced(
        file(".DSA"),
        &leaf.public_key()[start..],
        b"\x03\x04\x00\x02\x01\x02",
    );
    let verdict = SignatureBlock::parse(&block).unwrap().verify(file(".SF"));
    assert!(matches!(verdict, Err(Flaw::Refused(_))), "{verdict:?}");
}

#[tokio::test]
async fn no_changed_byte_of_a_signature_block_vouches_for_other_content() {
    let file = LocalFile::open(&case("sign-issued-certificates/timely.jar")).unwrap();
    let jar = Jar::open(Arc::new(file)).await.unwrap();
    let read = async |path| jar.read(path).await.unwrap().unwrap().into_bytes();
    let (block, signed) = (read("META-INF/A.RSA").await, read("META-INF/A.SF").await);
    let verify = |block: &[u8], signed: &[u8]| SignatureBlock::parse(block)?.verify(signed);
    let attestor = verify(&block, &signed).unwrap();
    assert_eq!(
        attestor.signers()[0]
            .timestamp()
            .unwrap()
            .time()
            .to_string(),
        "2015-06-01T00:00:00Z"
    );
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..1500 {
        let mut changed = block.to_vec();
        changed[random.usize(..block.len())] = random.u8(..);
        assert!(verify(&changed, b"other").is_err());
    }
}
