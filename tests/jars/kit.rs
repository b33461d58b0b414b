//! The conformance kit's JARs and certificates, as fixtures.

use std::path::{Path, PathBuf};
use std::process::Command;

use classvault_test_support::{Jdk, Sandbox};

use crate::cases::cases;

/// A file among the standard JDK's conformance cases, such as `sign-rsa/good.jar`.
pub fn case(path: &str) -> PathBuf {
    cases(&Jdk::standard()).join(path)
}

/// The certificate of one of the kit's keys.
pub fn certificate(alias: &str) -> PathBuf {
    case(&format!("certs/{alias}.pem"))
}

/// `classvault verify` on a case's JAR.
pub fn verify(sandbox: &Sandbox, jar: &str, trust: &Path) -> Command {
    let mut command = sandbox.classvault("verify --trust");
    command.arg(trust).arg(case(jar));
    command
}
