//! What the `java` command does besides starting a JVM.

use classvault_test_support::{Jdk, Run, Sandbox, empty_class};

use crate::support::{as_under_java, compile, java, run, same, ship};

const MANIFEST: &str = "Main-Class: duties.Main\nAdd-Opens: java.base/java.lang\n\
    Add-Exports: java.base/sun.net.www\nEnable-Native-Access: ALL-UNNAMED";

fn shipped() -> Sandbox {
    let sandbox = Sandbox::default();
    compile(&sandbox, "duties", 8, &[]);
    ship(&sandbox, "duties", MANIFEST);
    sandbox
}

#[test]
fn every_loader_sees_the_application_and_nothing_shadows_it() {
    let mut sandbox = shipped();
    for name in ["Main", "Stray"] {
        let class = empty_class(&format!("duties.{name}"), "java.lang.Object");
        sandbox.write(format!("elsewhere/duties/{name}.class"), class);
    }
    sandbox.write("elsewhere/stray.txt", "");
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        let mut commands = [
            java(&sandbox, "", "-jar ../duties.jar loaders"),
            run(&sandbox, "", "../duties.vault -- loaders"),
        ];
        for command in &mut commands {
            command.current_dir(sandbox.path("elsewhere"));
            command.env("CLASSPATH", ".");
        }
        let [oracle, ours] = &mut commands;
        let output = same(&sandbox, oracle, ours);
        assert!(output.contains("common pool: true\n"), "{output}");
        assert!(output.contains("handled: a message\n"), "{output}");
    }
}

#[test]
fn a_splash_screen_is_not_left_out_silently() {
    let sandbox = Sandbox::default();
    compile(&sandbox, "duties", 8, &[]);
    ship(
        &sandbox,
        "duties",
        &format!("{MANIFEST}\nSplashScreen-Image: a.png"),
    );
    let outcome = run(&sandbox, "", "duties.vault -- loaders").outcome();
    let notice = "classvault: a.png: only the java command shows a splash screen\n";
    assert_eq!((outcome.code, &*outcome.stderr), (Some(0), notice));
}

#[test]
fn options_come_from_the_environment_and_from_files() {
    let mut sandbox = shipped();
    let file = "# Opens one\r\n--add-opens java.base/java.util=ALL-UNNAMED\r\n\
        -Dprobe.b=\"two\\t\\\r\n    words\" -Dprobe.c=a\\b\r\n";
    sandbox.write("options", file);
    sandbox.write("more", "-Dprobe.d=file -Dprobe.e=file");
    for jdk in Jdk::all().into_iter().filter(|jdk| jdk.release > 8) {
        sandbox.jdk = jdk;
        let options =
            "@options -Dprobe.e=last -server --add-exports java.base/sun.nio.ch=ALL-UNNAMED";
        let variable = [("JDK_JAVA_OPTIONS", "'-Dprobe.a=one two' @more")];
        let output = same(
            &sandbox,
            java(&sandbox, options, "-jar duties.jar options").envs(variable),
            run(&sandbox, options, "duties.vault -- options").envs(variable),
        );
        let expected = "one two|two\twords|a\\b|file|last\ntrue true true true\n";
        assert!(output.starts_with(expected), "{output}");
    }
}

#[test]
fn the_version_and_settings_are_shown() {
    let mut sandbox = shipped();
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        let options = "-showversion -XshowSettings:locale -XX:NativeMemoryTracking=summary";
        assert_eq!(as_under_java(&sandbox, "duties", options, "nothing"), "");
    }
}

#[test]
fn a_class_data_archive_can_be_dumped_and_gets_no_class_of_a_vault() {
    let mut sandbox = shipped();
    for jdk in Jdk::standard_and_newest() {
        sandbox.jdk = jdk;
        let dump = "-XX:ArchiveClassesAtExit=app.jsa";
        run(&sandbox, dump, "duties.vault -- nothing").succeeds();
        let options = "-XX:SharedArchiveFile=app.jsa -Xshare:on -Xlog:class+load";
        let log = run(&sandbox, options, "duties.vault -- nothing").succeeds();
        assert!(log.contains("duties.Main source: file:/"), "{log}");
    }
}

#[test]
fn what_is_no_jvm_option_is_refused() {
    let sandbox = Sandbox::default();
    for (option, code, message) in [
        ("-jar", 2, "-jar: is not a JVM option"),
        ("-cp", 2, "use classvault's --class-path"),
        (
            "-Djava.system.class.loader=X",
            2,
            "would replace the loader",
        ),
        ("--add-opens", 2, "has no value"),
        ("@absent", 4, "absent: No such file"),
    ] {
        run(&sandbox, option, "any.vault").fails(code, message);
    }
}

#[test]
fn sigterm_runs_hooks_that_still_load_classes() {
    let mut sandbox = shipped();
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        let mut process = run(&sandbox, "", "duties.vault -- wait").start();
        assert_eq!(process.line(), "ready");
        process.signal("TERM");
        assert_eq!(process.line(), "hook: Late");
        assert_eq!(process.finish().code, Some(143));
    }
}

#[cfg(feature = "test-jdks")]
#[test]
fn main_may_be_an_instance_method() {
    let mut sandbox = Sandbox::default();
    compile(&sandbox, "instance", 25, &[]);
    ship(&sandbox, "instance", "Main-Class: Compact");
    sandbox.jdk = Jdk::release(25);
    assert_eq!(as_under_java(&sandbox, "instance", "", ""), "an instance\n");
}
