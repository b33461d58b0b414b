//! Training from Java, with the application that the Maven and Gradle tests train too.

use classvault_test_support::{Run, Sandbox, class_path};

use crate::fixture::{LIBRARY, example_key};

/// It fails unless its training run gets the argument `warm` and the property `mood`.
pub const APPLICATION: &str = r#"public class Warm {
    public static void main(String[] arguments) {
        if (arguments.length > 0 && !(arguments[0] + System.getProperty("mood")).equals("warmcalm")) {
            System.err.println("not trained for that");
            System.exit(7);
        }
        System.out.println("warm");
    }
}"#;

const PROGRAM: &str = r#"import java.nio.file.Paths;
public class Train {
    public static void main(String[] arguments) throws Exception {
        new dev.classvault.Packer().add(Paths.get("classes")).name("warm").mainClass("Warm")
            .signWith(Paths.get(arguments[0], "signer.key"), Paths.get(arguments[0], "signer.crt"))
            .reader(Paths.get(arguments[0], "reader.pub"))
            .train(arguments[1]).trainOption("-Dmood=calm").trainTimeout(java.time.Duration.ofMinutes(2))
            .javaHome(Paths.get(System.getProperty("java.home")))
            .writeTo(Paths.get("warm.vault"));
    }
}"#;

pub fn assert_trained(sandbox: &Sandbox, location: &str) {
    let mut run = sandbox.open("run", &format!("{location} -J -Xlog:class+load"));
    let log = run.succeeds();
    assert!(
        log.contains("Warm source: shared objects file"),
        "{location}"
    );
    assert!(log.contains("\nwarm\n"), "{location}");
}

#[test]
fn the_packer_trains_and_writes_no_vault_after_a_failed_run() {
    let sandbox = Sandbox::default();
    sandbox.write("src/Warm.java", APPLICATION);
    sandbox.write("src/Train.java", PROGRAM);
    let library = std::slice::from_ref(&*LIBRARY);
    let classes = sandbox.compile(&sandbox.path("src"), 8, library, "classes");
    let train = |argument: &str| {
        let mut java = sandbox.tool("java", "-cp");
        java.arg(class_path([&classes, &*LIBRARY])).arg("Train");
        java.arg(example_key("")).arg(argument).outcome()
    };
    let failure = train("cold").stderr;
    assert!(failure.contains("not trained for that"), "{failure}");
    assert!(failure.contains("the training run: failed"), "{failure}");
    assert!(!sandbox.path("warm.vault").exists());
    let success = train("warm");
    assert_eq!(success.code, Some(0), "{success:?}");
    assert_trained(&sandbox, "warm.vault");
}
