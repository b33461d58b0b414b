//! A product's life: a token, 300 customers, an expiry, a revocation and a new key.

use std::ops::Range;

use classvault::{Result, Url};
use classvault_providers::config::{Config, Input};
use classvault_providers::keys::generate_reader;
use classvault_test_support::{Run, Sandbox, zip};
use pollster::block_on;

use crate::fixture::{publisher, serve};
use classvault_test_support::token::{
    certify, days_later, set_up, shell, timestamp_authority, token_key,
};

const CUSTOMERS: usize = 300;
const LAPSED: usize = 0;
const SHUT_OUT: usize = 1;
const OTHERS: Range<usize> = 2..CUSTOMERS;
const LIBRARY_BYTES: u64 = 256 << 10;

/// Half of the customers pin the first key, and half trust the CA. Neither file ever changes.
fn trust_of(customer: usize) -> &'static str {
    ["ca.toml", "old.crt"][customer % 2]
}

fn flags_of(customer: usize) -> String {
    let (own, trust) = (format!("customers/{customer}"), trust_of(customer));
    format!(
        "--trust {trust} --key {own}/reader.key --license {own}/license --cache-dir {own}/cache --state-dir {own}/state"
    )
}

/// Updates a customer, and gives the serial that opened and the bytes downloaded.
fn update(sandbox: &Sandbox, customer: usize, url: &str) -> Result<(u64, u64)> {
    let own = |name| sandbox.path(format!("customers/{customer}/{name}"));
    let config = Config {
        trust: vec![Input::File(sandbox.path(trust_of(customer)))],
        key: vec![Input::File(own("reader.key"))],
        license: vec![Input::File(own("license"))],
        cache_dir: Some(own("cache")),
        state_dir: Some(own("state")),
        ..Config::default()
    };
    let direct = classvault_providers::remote::RemoteOptions {
        system_proxies: false,
        ..Default::default()
    };
    let opener = config.opener_with(Default::default(), direct)?;
    let release = block_on(opener.download(&Url::parse(url).unwrap()))?.unwrap();
    Ok((release.header().serial, opener.remote.bytes_fetched()))
}

#[test]
fn the_life_of_a_licensed_product() {
    let sandbox = publisher(&[]);
    set_up(&sandbox);
    let authority = timestamp_authority(&sandbox);
    let (server, url) = serve(&sandbox);
    let [old, new] = [("old", "rsa:2048"), ("new", "EC:prime256v1")].map(|(label, kind)| {
        let uri = token_key(&sandbox, label, kind);
        certify(&sandbox, label, "/O=Example/CN=Shop", "");
        format!("--sign-key {uri} --sign-cert {label}.crt")
    });
    sandbox.write(
        "ca.toml",
        "[[signer]]\nauthorities = ['ca.crt']\nsubject = 'CN=Shop, O=Example'",
    );
    let classvault = |arguments: &str| shell(&sandbox, &format!("classvault {arguments}"));
    classvault("keygen product --reader-only").succeeds();
    classvault("keygen product --packing-secret-only").succeeds();
    let mut random = fastrand::Rng::with_seed(1);
    let library = Vec::from_iter((0..LIBRARY_BYTES).map(|_| random.u8(..)));
    sandbox.write("library.jar", zip([("data", library)]));
    let release = |serial: u64, options: &str| {
        sandbox.write("news.jar", zip([("news", serial.to_string())]));
        classvault(&format!(
            "pack shop.jar library.jar news.jar -o site/shop.vault --serial {serial} {options} \
             --reader product/reader.pub --packing-secret product/packing.secret --timestamp {authority}"
        ))
        .succeeds();
    };
    let all_update = |customers: Range<usize>, serial, downloads: Range<u64>| {
        for customer in customers {
            let (opened, fetched) = update(&sandbox, customer, &url).unwrap();
            assert_eq!(opened, serial, "customer {customer}");
            assert!(
                downloads.contains(&fetched),
                "customer {customer} got {fetched} bytes"
            );
        }
    };
    let (whole, delta) = (LIBRARY_BYTES..2 * LIBRARY_BYTES, 1..LIBRARY_BYTES / 8);
    let run = |customer, options: &str| {
        classvault(&format!("run {} {options} {url}", flags_of(customer)))
    };

    release(1, &old);
    let first = sandbox.read("site/shop.vault");
    for customer in 0..CUSTOMERS {
        let own = format!("customers/{customer}");
        generate_reader(&sandbox.path(&own)).unwrap();
        let expiry = if customer == LAPSED { "30d" } else { "1y" };
        classvault(&format!(
            "license --key product/reader.key --for {own}/reader.pub --expires {expiry} \
             --claim number={customer} -o {own}/license {old}"
        ))
        .succeeds();
    }
    assert_eq!(sandbox.read("site/shop.vault"), first);
    all_update(0..CUSTOMERS, 1, whole);
    assert_eq!(run(LAPSED, "").succeeds(), "{number=0} ends\n");

    // In 40 days the certificate has expired too, and only the timestamp vouches for the release.
    let later = |customer| days_later(&sandbox, 40, &format!("fetch {} {url}", flags_of(customer)));
    later(OTHERS.start).succeeds();
    later(LAPSED).fails(3, "ask the publisher of shop for a new licence");
    run(LAPSED, "--offline").fails(3, "this computer's clock has shown");

    let revoke = format!("--revoke customers/{SHUT_OUT}/reader.pub");
    release(2, &format!("{old} {revoke}"));
    all_update(OTHERS, 2, delta.clone());
    let refusal = update(&sandbox, SHUT_OUT, &url).unwrap_err();
    assert!(refusal.reason().contains("has been revoked"), "{refusal}");
    assert_eq!(run(SHUT_OUT, "--offline").succeeds(), "{number=1} ends\n");

    classvault(&format!(
        "handover --to new.crt --name shop -o handover {old}"
    ))
    .succeeds();
    release(3, &format!("{new} {revoke} --handover handover"));
    all_update(OTHERS, 3, delta);
    for customer in [LAPSED, SHUT_OUT] {
        update(&sandbox, customer, &url).unwrap_err();
    }

    release(4, &old);
    for customer in OTHERS.take(2) {
        let refusal = update(&sandbox, customer, &url).unwrap_err();
        assert!(
            refusal.reason().contains("has handed shop over"),
            "{refusal}"
        );
    }
    drop(server);
    assert_eq!(run(299, "--offline").succeeds(), "{number=299} ends\n");
}
