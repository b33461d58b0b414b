//! The commands that publishers run.

use classvault_test_support::Sandbox;

use crate::Report;
use crate::inputs::{GROOVY, JARSIGNER_KEY};
use crate::race::Target::TimesAsFast;
use crate::race::{race, tool};

pub fn all(sandbox: &mut Sandbox, report: Report<'_>) {
    GROOVY.prepare(sandbox);
    let jarsigner = |arguments: &str| tool(sandbox.tool("jarsigner", arguments));
    report(race(
        "`verify` Groovy's signed JAR",
        tool(sandbox.classvault("verify groovy-signed.jar --trust rsa.crt")),
        vec![(
            "`jarsigner -verify`",
            TimesAsFast(20.0),
            jarsigner("-verify groovy-signed.jar"),
        )],
    ));
    report(race(
        "`pack` Groovy",
        tool(sandbox.pack("groovy.jar -o packed.vault")),
        vec![(
            "`jarsigner`",
            TimesAsFast(4.0),
            jarsigner(&format!(
                "{JARSIGNER_KEY} -signedjar out.jar groovy.jar rsa"
            )),
        )],
    ));
    let [vault, jar] = ["packed.vault", "groovy.jar"].map(|file| sandbox.read(file).len());
    let share = vault as f64 / jar as f64;
    println!("Groovy's vault has {vault} bytes, which is {share:.2} of its JAR");
}
