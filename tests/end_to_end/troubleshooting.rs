//! The product says each message that the page on troubleshooting quotes.

use std::time::Duration;
use std::{fs, thread};

use classvault_test_support::manual::Reader;
use classvault_test_support::{Run, empty_class, project, zip};
use tokio::net::TcpSocket;

use crate::manual::with_application;

const SIGNER: &str = "--sign-key signer.key --sign-cert signer.crt";

/// A command for each quotation, in the page's order. `run` trusts the signer and has the key.
const MISTAKES: [&str; 19] = [
    "classvault run app.vault",
    "classvault run app.vault --trust signer.crt",
    "classvault run app.vault --trust signer.crt --key other/reader.key",
    "run app.jar",
    "head -c 600 app.vault > cut.vault; run cut.vault",
    "run damaged.vault",
    "run https://example.com/app.vault --cache-dir first
     cp older.vault app.vault; run https://example.com/app.vault",
    "run expired.vault",
    "run https://example.com/app.vault --state-dir app.jar",
    "run DOWN",
    "run HTTPS",
    "run https://example.com/older.vault --offline",
    "unset JAVA_HOME; ln -s \"$(command -v classvault)\" alone; PATH=; ./alone run app.jar",
    "run future.vault",
    "run library.vault",
    "run app.vault --class-path more --main com.example.Extra",
    "classvault pack app.jar -o new.vault SIGNER",
    "classvault pack app.jar -o app.vault SIGNER --reader reader.pub --serial 1",
    "java -jar app.vault",
];

#[test]
fn each_quoted_message_comes_from_its_mistake() {
    let sandbox = with_application();
    sandbox.classvault("keygen other").succeeds();
    sandbox.write("library.jar", zip([("a.txt", "")]));
    let extra = empty_class("com.example.Extra", "java.lang.Object");
    sandbox.write("more/com/example/Extra.class", extra);
    for arguments in [
        "app.jar -o expired.vault --expires 3s",
        "app.jar -o older.vault",
        "app.jar -o app.vault",
        "app.jar -o future.vault --min-java-version 99",
        "library.jar -o library.vault",
    ] {
        let pack = format!("pack {arguments} {SIGNER} --reader reader.pub");
        sandbox.classvault(&pack).succeeds();
    }
    let mut damaged = sandbox.read("app.vault");
    *damaged.last_mut().unwrap() ^= 1;
    sandbox.write("damaged.vault", damaged);
    thread::sleep(Duration::from_secs(3));

    let mut server = sandbox.classvault("serve . --listen 127.0.0.1:0").start();
    let plain = format!("{}app.vault", server.line().rsplit(' ').next().unwrap());
    // A port that is held, but not listened on, refuses connections.
    let held = TcpSocket::new_v4().unwrap();
    held.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let down = format!("http://{}/app.vault", held.local_addr().unwrap());
    let mut reader = Reader::new(&sandbox);
    reader
        .replacing("SIGNER", SIGNER)
        .replacing("DOWN", &down)
        .replacing("HTTPS", &plain.replace("http:", "https:"));

    let page = fs::read_to_string(project("docs/reference/troubleshooting.md")).unwrap();
    let rows = page.lines().filter(|line| line.starts_with("| `"));
    let cells = rows.map(|row| row.split('|').nth(1).unwrap());
    let quoted = Vec::from_iter(cells.flat_map(|it| it.split('`').skip(1).step_by(2)));
    assert_eq!(quoted.len(), MISTAKES.len(), "{quoted:#?}");
    let run = r#"run() { classvault run --trust signer.crt --key reader.key "$@"; }"#;
    for (message, mistake) in quoted.iter().zip(MISTAKES) {
        let said = reader
            .command(&format!("{run}; {mistake}"))
            .outcome()
            .stderr;
        assert!(
            said.contains(message),
            "no {message:?} from {mistake}: {said}"
        );
    }
}
