//! The commands of the pages on signing, licences and rotation work as they are written.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use classvault_test_support::Run;
use classvault_test_support::manual::Reader;

use crate::fixture::publisher;
use classvault_test_support::token::{
    certify, module, set_up, shell, timestamp_authority, token_key,
};

/// Stands in for the key service's client, which prints the signature in Base64.
const AWS: &str = "#!/bin/sh\nopenssl dgst -sha256 -sign service.key | openssl base64 -A\n";

#[test]
fn signing() {
    let sandbox = publisher(&[]);
    set_up(&sandbox);
    token_key(&sandbox, "signer", "rsa:2048");
    token_key(&sandbox, "reader", "EC:prime256v1");
    let make = "openssl ecparam -genkey -name prime256v1 -out service.key
        openssl pkey -in service.key -pubout -out service.pub";
    shell(&sandbox, make).succeeds();
    for label in ["signer", "service"] {
        certify(&sandbox, label, "/CN=Shop", "");
    }
    fs::set_permissions(
        sandbox.write("bin/aws", AWS),
        fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    let output = Reader::new(&sandbox)
        .replacing(
            "https://timestamp.example.com/",
            &timestamp_authority(&sandbox),
        )
        .replacing("/usr/lib/softhsm/libsofthsm2.so", module())
        .follow("docs/guides/signing.md");
    assert!(output.ends_with("no licence\n"), "{output}");
}

#[test]
fn licences() {
    let output = Reader::new(&publisher(&[])).follow("docs/guides/licenses.md");
    assert!(
        output.contains("\n{edition=pro, seats=5} ends\n"),
        "{output}"
    );
}

#[test]
fn rotation() {
    let output = Reader::new(&publisher(&["old"])).follow("docs/guides/rotation.md");
    assert!(output.contains("signed by CN=Example 2028"), "{output}");
}
