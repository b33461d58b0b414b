//! Finding link errors.

use classvault_test_support::Sandbox;

use crate::Report;
use crate::inputs::GROOVY;
use crate::race::Target::TimesAsFast;
use crate::race::{race, tool};

pub fn all(sandbox: &mut Sandbox, report: Report<'_>) {
    GROOVY.prepare(sandbox);
    // Groovy's optional libraries are absent. The pattern only filters the report.
    let check = sandbox.classvault("check groovy.jar --ignore NoClassDefFoundError");
    let hotspot = sandbox.tool("java", "-cp bench.jar:groovy.jar bench.Link groovy.names");
    report(race(
        "`check` Groovy",
        tool(check),
        vec![(
            "HotSpot loading and linking",
            TimesAsFast(8.0),
            tool(hotspot),
        )],
    ));
}
