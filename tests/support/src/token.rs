//! A SoftHSM token, a CA and a timestamp authority, all in a sandbox.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::{env, fs, thread};

use crate::{Run, Sandbox, executable};

/// Where Debian, Fedora and Homebrew put it.
const MODULES: [&str; 3] = [
    "/usr/lib/softhsm/libsofthsm2.so",
    "/usr/lib64/pkcs11/libsofthsm2.so",
    "/opt/homebrew/lib/softhsm/libsofthsm2.so",
];

/// The options with which `openssl req` makes a P-256 key.
pub const P256: &str = "-newkey ec -pkeyopt ec_paramgen_curve:P-256";

/// SoftHSM's library.
pub fn module() -> &'static str {
    MODULES
        .into_iter()
        .find(|it| Path::new(it).exists())
        .unwrap()
}

/// A shell that finds `classvault`, the JDK's tools, the programs in `bin` and the sandbox's tokens.
pub fn shell(sandbox: &Sandbox, script: &str) -> Command {
    let own = [
        sandbox.path("bin"),
        executable().with_file_name(""),
        sandbox.jdk.home.join("bin"),
    ];
    let inherited = env::var_os("PATH").unwrap();
    let path = env::join_paths(own.into_iter().chain(env::split_paths(&inherited))).unwrap();
    let mut shell = sandbox.command("sh");
    shell
        .env("PATH", path)
        .env("SOFTHSM2_CONF", sandbox.path("softhsm.conf"));
    shell.args(["-ec", script]);
    shell
}

/// `classvault` on a computer whose clock is so many days ahead.
pub fn days_later(sandbox: &Sandbox, days: u32, arguments: &str) -> Command {
    shell(
        sandbox,
        &format!("DONT_FAKE_MONOTONIC=1 faketime -f +{days}d classvault {arguments}"),
    )
}

/// Makes the token `release`, whose PIN is in `pin`, and the CA `ca.crt`.
pub fn set_up(sandbox: &Sandbox) {
    fs::create_dir(sandbox.path("tokens")).unwrap();
    let folder = sandbox.path("tokens");
    sandbox.write(
        "softhsm.conf",
        format!("directories.tokendir = {}\n", folder.display()),
    );
    sandbox.write("pin", "123456\n");
    let script = format!(
        "softhsm2-util --init-token --free --label release --pin 123456 --so-pin 654321
         openssl req -x509 {P256} -nodes -keyout ca.key -out ca.crt -subj /CN=CA -days 3650"
    );
    shell(sandbox, &script).succeeds();
}

/// The start of a command that has entered the token's PIN.
pub fn pkcs11_tool() -> String {
    format!(
        "pkcs11-tool --module {} --token-label release --login --pin 123456",
        module()
    )
}

/// Generates a key inside the token, writes its public half to `LABEL.pub`, and gives its quoted URI.
pub fn token_key(sandbox: &Sandbox, label: &str, kind: &str) -> String {
    let (tool, id) = (
        pkcs11_tool(),
        String::from_iter(label.bytes().map(|it| format!("{it:02x}"))),
    );
    let script = format!(
        "{tool} --keypairgen --key-type {kind} --label {label} --id {id} --usage-sign --usage-derive
         {tool} --read-object --type pubkey --id {id} -o {label}.pub"
    );
    let made = shell(sandbox, &script).succeeds();
    assert!(made.contains("never extractable"), "{made}");
    format!(
        "'pkcs11:token=release;object={label}?module-path={}&pin-source=pin'",
        module()
    )
}

/// Has the CA certify `LABEL.pub` for code signing, for ten days, as `LABEL.crt`.
pub fn certify(sandbox: &Sandbox, label: &str, subject: &str, more_extensions: &str) {
    sandbox.write(
        "extensions",
        format!("extendedKeyUsage=codeSigning\n{more_extensions}"),
    );
    let script = format!(
        "openssl x509 -new -force_pubkey {label}.pub -subj '{subject}' -CA ca.crt -CAkey ca.key \
         -days 10 -extfile extensions -out {label}.crt"
    );
    shell(sandbox, &script).succeeds();
}

/// Starts `openssl ts` under the CA behind a loopback server, and gives its URL. At `/other` it
/// stamps another message.
pub fn timestamp_authority(sandbox: &Sandbox) -> String {
    sandbox.write(
        "tsa.cnf",
        "[tsa]\ndefault_tsa=a\n[a]\nserial=serial\nsigner_cert=tsa.crt\nsigner_key=tsa.key\n\
         signer_digest=sha256\ndefault_policy=1.2.3.4\ndigests=sha256\n",
    );
    let script = format!(
        "openssl req -x509 {P256} -nodes -keyout tsa.key -out tsa.crt -subj /CN=Stamps -CA ca.crt \
         -CAkey ca.key -addext extendedKeyUsage=critical,timeStamping -addext basicConstraints=CA:FALSE"
    );
    shell(sandbox, &script).succeeds();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let mut reply = shell(
        sandbox,
        "openssl ts -reply -config tsa.cnf -queryfile query",
    );
    let query_file = sandbox.path("query");
    thread::spawn(move || {
        for stream in listener.incoming() {
            let mut stream = BufReader::new(stream.unwrap());
            let lines = stream.by_ref().lines().map(Result::unwrap);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            assert!(head.contains(&"content-type: application/timestamp-query".into()));
            let length = head
                .iter()
                .find_map(|it| it.strip_prefix("content-length: "));
            let mut query = vec![0; length.unwrap().parse().unwrap()];
            stream.read_exact(&mut query).unwrap();
            query[30] ^= u8::from(head[0].contains("/other"));
            fs::write(&query_file, query).unwrap();
            let body = reply.output().unwrap().stdout;
            let answer = [&b"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n"[..], &body].concat();
            stream.get_mut().write_all(&answer).unwrap();
        }
    });
    url
}
