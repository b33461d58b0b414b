//! Key files and keystores as openssl and keytool write them.

use classvault_test_support::Run;

use crate::fixture::{chunks, publisher};
use classvault_test_support::token::{P256, shell};

#[test]
fn every_form_of_one_key_signs_the_same_chunks() {
    let sandbox = publisher(&["a"]);
    let pack = |signing: &str, password: &str| {
        let mut pack = sandbox.classvault(&format!(
            "pack shop.jar -o a.vault --reader a/reader.pub {signing}"
        ));
        pack.env("CLASSVAULT_KEYSTORE_PASSWORD", password);
        pack
    };
    let (file, store) = ("--sign-key out --sign-cert crt", "--keystore out");
    let export = "openssl pkcs12 -export -inkey key -in crt -name a";
    let jks = format!(
        "{export} -passout pass:sesame -out p12; keytool -importkeystore -srckeystore p12 \
         -srcstorepass sesame -destkeystore out -deststoretype JKS -deststorepass sesame"
    );
    for kind in ["-newkey rsa:2048", P256] {
        let make = format!(
            "openssl req -x509 {kind} -passout pass:sesame -keyout locked -out crt -subj /CN=a
            openssl pkey -in locked -passin pass:sesame -out key"
        );
        shell(&sandbox, &make).succeeds();
        pack("--sign-key key --sign-cert crt", "").succeeds();
        let expected = chunks(&sandbox, "a.vault");
        for (convert, signing, password) in [
            ("cp locked out", file, "sesame"),
            ("openssl pkey -in key -traditional -out out", file, ""),
            ("openssl pkey -in key -outform DER -out out", file, ""),
            (
                "openssl pkcs8 -topk8 -in key -passout pass:sesame -outform DER -out out",
                file,
                "sesame",
            ),
            (&format!("{export} -passout pass: -out out"), store, ""),
            (
                &format!("{export} -passout pass:sesame -legacy -out out"),
                store,
                "sesame",
            ),
            (&jks, store, "sesame"),
        ] {
            shell(&sandbox, &format!("rm -f out; {convert}")).succeeds();
            pack(signing, password).succeeds();
            assert_eq!(chunks(&sandbox, "a.vault"), expected, "{convert}");
            if !password.is_empty() {
                pack(signing, "wrong").fails(2, "the password does not open");
            }
        }
    }
    let legacy = "openssl pkey -in key -traditional -aes256 -passout pass:sesame -out out";
    shell(&sandbox, legacy).succeeds();
    pack(file, "sesame").fails(2, "openssl pkcs8 -topk8 converts it");
}

#[test]
fn a_reader_key_may_come_from_openssl_ecparam() {
    let sandbox = publisher(&["a"]);
    let script = "openssl ecparam -genkey -name prime256v1 -out key; openssl ec -in key -pubout -out pub
        classvault pack shop.jar -o a.vault --reader pub --sign-key a/signer.key --sign-cert a/signer.crt
        classvault verify a.vault --trust a/signer.crt --key key";
    assert!(
        shell(&sandbox, script)
            .succeeds()
            .contains("every entry opens")
    );
}
