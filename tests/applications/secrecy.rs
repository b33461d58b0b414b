//! The reader key stays out of the application's reach.

use std::fs;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use classvault_test_support::{Run, Sandbox, project};

use crate::support::{compile, ship};

#[test]
fn the_key_is_in_neither_the_heap_nor_the_arguments_nor_the_environment() {
    let sandbox = Sandbox::default();
    compile(&sandbox, "dump", 8, &[]);
    ship(&sandbox, "dump", "Main-Class: Dump");
    let pem = fs::read_to_string(project("keys-example/reader.key")).unwrap();
    let text = pem.lines().nth(1).unwrap();
    let der = BASE64_STANDARD.decode(text).unwrap();
    let raw = &der[der.len() - 32..];
    let wide: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();

    let mut from_variable = sandbox.classvault("run dump.vault --trust");
    from_variable.arg(project("keys-example/signer.crt"));
    from_variable.env("CLASSVAULT_KEY", &pem);
    for mut command in [sandbox.open("run", "dump.vault"), from_variable] {
        let mut process = command.env("MARKER", "a value that is no secret").start();
        assert_eq!(process.line(), "dumped");
        let own = |name| fs::read(format!("/proc/{}/{name}", process.id())).unwrap();
        let places = [
            (sandbox.read("heap.hprof"), "a value that is no secret"),
            (own("environ"), "a value that is no secret"),
            (own("cmdline"), "dump.vault"),
        ];
        for (bytes, control) in places {
            let has = |part: &[u8]| bytes.windows(part.len()).any(|window| window == part);
            assert!(has(control.as_bytes()), "{control}");
            assert!(!has(raw) && !has(text.as_bytes()) && !has(&wide));
        }
        fs::remove_file(sandbox.path("heap.hprof")).unwrap();
    }
}
