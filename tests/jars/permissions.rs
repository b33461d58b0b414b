//! What a domain's permissions imply, against Java's own answers.

use classvault::security::Permission;
use classvault::{CodeSource, ProtectionDomain};
use classvault_test_support::{Run, Sandbox, project};

#[test]
fn implies_agrees_with_java() {
    let files = [
        "<<ALL FILES>>",
        "/-",
        "/*",
        "/a",
        "/a/",
        "/a/-",
        "/a/*",
        "/a/b",
        "/a/b/*",
        "/a/b/-",
        "/a/b/c",
        "/ab",
        "/a/../b",
        "/../a",
        "-",
        "*",
        "a",
        "./a",
        "a/b",
        "../a",
        "../-",
        "../*",
        "../../-",
        ".",
    ];
    let mut all = Vec::from_iter(files.map(|name| ("java.io.FilePermission", name, "read")));
    all.push(("java.io.FilePermission", "/a/-", "READ, write"));
    all.push(("java.security.AllPermission", "", ""));
    for name in [
        "*", "a", "a.*", "a.b", "a.b.*", "ab", "a*", "exitVM", "exitVM.1",
    ] {
        all.push(("java.lang.RuntimePermission", name, ""));
    }
    for (name, actions) in [("*", "read"), ("a.*", "read,write"), ("a.b", "write")] {
        all.push(("java.util.PropertyPermission", name, actions));
    }
    let sandbox = Sandbox::default();
    let mut java = sandbox.tool("java", "");
    java.arg(project("tests/jars/java/Implies.java"));
    let answers = java
        .args(all.iter().map(|it| [it.0, it.1, it.2].join("|")))
        .succeeds();
    let mut answers = answers.lines();
    let permission = |(class, name, actions): &(&str, &str, &str)| Permission {
        class: class.to_string(),
        name: Some(name.to_string()),
        actions: Some(actions.to_string()),
    };
    for held in &all {
        let domain = ProtectionDomain::new(CodeSource::default(), vec![permission(held)]);
        for wanted in &all {
            let found = domain.implies(&permission(wanted)).to_string();
            assert_eq!(Some(&*found), answers.next(), "{held:?} implies {wanted:?}");
        }
    }
}
