//! Members as files, the home around them, and what needs both.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use classvault_test_support::{Jdk, Run, Sandbox, empty_class, executable, project, zip};

use crate::support::{assert_nothing_written, compile, jar, java, run, same, ship, watched};

/// The application in `plain`, and its vault alone in `home`.
fn installed() -> Sandbox {
    let sandbox = Sandbox::default();
    for name in ["installed", "library"] {
        compile(&sandbox, name, 8, &[]);
    }
    jar(
        &sandbox,
        "installed",
        "Main-Class: installed.Main\nClass-Path: config/ lib/library.jar",
    );
    jar(&sandbox, "library", "");
    sandbox.write("plain/app.jar", sandbox.read("installed.jar"));
    sandbox.write("plain/lib/library.jar", sandbox.read("library.jar"));
    sandbox.write("plain/config/colour.txt", "packed");
    sandbox.write("home/config/colour.txt", "edited");
    sandbox.pack("plain/app.jar -o home/app.vault").succeeds();
    sandbox.write("plain/config/colour.txt", "edited");
    sandbox
}

#[test]
fn members_are_files_on_each_jdk_with_nothing_on_disk() {
    let mut sandbox = installed();
    // Neither takes the place of what was signed.
    sandbox.write("home/app.jar", "not the application");
    sandbox.write("home/config/library/Greeting.class", "not a class");
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        let mut ours = watched(&sandbox, run(&sandbox, "", "home/app.vault -- files"));
        let output = same(
            &sandbox,
            &mut java(&sandbox, "", "-jar plain/app.jar files"),
            &mut ours,
        );
        assert!(
            output.starts_with("true\ntrue\ntrue\ntrue\n[library.jar]\ntrue\nedited\n"),
            "{output}"
        );
        assert_nothing_written(&sandbox);
    }
}

#[test]
fn a_folders_resources_are_found_in_a_locale_that_cannot_name_it() {
    let mut sandbox = Sandbox::default();
    sandbox.compile(&project("demo/hello"), 8, &[], "Größe");
    sandbox
        .pack("Größe -o a.vault --name a --main demo.Hello")
        .succeeds();
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        let output = run(&sandbox, "", "a.vault").env("LC_ALL", "C").succeeds();
        assert!(output.starts_with("Hello from a vault"), "{output}");
    }
}

/// Each JDK calls only some of them, and which ones a linker loses depends on the linker.
#[test]
fn both_executables_export_every_hook() {
    let table = fs::read_to_string(project("jvm/src/launcher/overlay/exports.rs")).unwrap();
    let names = Vec::from_iter(table.split('"').skip(1).step_by(2).filter(|it| *it != "C"));
    assert!(names.contains(&"stat64"));
    for program in ["classvault", "classvault-launcher"] {
        let mut nm = Sandbox::default().command("nm");
        nm.current_dir(executable().parent().unwrap());
        let symbols = nm.args(["--dynamic", program]).succeeds();
        for name in &names {
            assert!(symbols.contains(&format!(" T {name}\n")), "{name}");
        }
    }
}

#[test]
fn a_compiler_and_a_child_process_use_the_class_path() {
    let mut sandbox = installed();
    for jdk in Jdk::standard_and_newest() {
        sandbox.jdk = jdk;
        let output = run(&sandbox, "", "home/app.vault -- tools").succeeds();
        assert_eq!(output, "0\nhello from the library\n");
    }
}

#[test]
fn a_thread_that_native_code_attached_finds_a_class_with_its_signer() {
    let mut sandbox = Sandbox::default();
    compile(&sandbox, "attaching", 8, &[]);
    ship(&sandbox, "attaching", "Main-Class: attaching.Main");
    let mut cc = sandbox.command("cc");
    for headers in ["include", "include/linux"] {
        cc.arg("-I").arg(sandbox.jdk.home.join(headers));
    }
    cc.args(["-shared", "-fPIC", "-pthread", "-o", "attaching.so"]);
    cc.arg(project("tests/applications/attaching.c")).succeeds();
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        let outcome = run(&sandbox, "", "attaching.vault").outcome();
        assert_eq!(
            outcome.stdout, "attaching.Main$Unloaded true\n",
            "{outcome:?}"
        );
    }
}

#[cfg(feature = "test-maven")]
#[test]
fn tomcat_compiles_a_jsp_that_uses_a_tag_library() {
    let jasper = "org.apache.tomcat.embed:tomcat-embed-jasper:10.1.31";
    let (mut sandbox, jars) = (
        Sandbox::default(),
        classvault_test_support::maven::with_dependencies(&[jasper]),
    );
    compile(&sandbox, "pages", 17, &jars);
    sandbox.write(
        "pages/META-INF/own.tld",
        "<taglib version='2.1'><tlib-version>1</tlib-version><uri>urn:own</uri>\
         <tag-file><name>greet</name><path>/META-INF/tags/greet.tag</path></tag-file></taglib>",
    );
    sandbox.write(
        "pages/META-INF/tags/greet.tag",
        "<%= pages.Main.shout(\"hello\") %>",
    );
    sandbox.write(
        "pages/META-INF/resources/a.jsp",
        "<%@ taglib prefix='own' uri='urn:own' %><own:greet/> ${6 * 7}",
    );
    jar(&sandbox, "pages", "Main-Class: pages.Main");
    sandbox
        .pack("-o pages.vault pages.jar")
        .args(&jars)
        .succeeds();
    for jdk in Jdk::standard_and_newest() {
        sandbox.jdk = jdk;
        let outcome = run(&sandbox, "", "pages.vault").outcome();
        assert_eq!(outcome.stdout, "hello! 42", "{}", outcome.stderr);
        fs::remove_dir_all(sandbox.path("tomcat.0")).unwrap();
    }
}

#[test]
fn a_home_that_does_not_exist_is_made_by_the_first_write_and_lasts() {
    let sandbox = installed();
    let write = || run(&sandbox, "", "home/app.vault --home new/home -- write").succeeds();
    assert_eq!([write(), write()], ["false\n", "true\n"]);
    assert_eq!(fs::read_dir(sandbox.path("new/home")).unwrap().count(), 1);
}

#[test]
fn a_tree_is_there_whole_and_what_is_written_in_it_is_kept() {
    let mut sandbox = installed();
    sandbox.write("plain/data/deep/a.txt", "original");
    sandbox.write("plain/lib/found-at-run-time.jar", zip([("a", "")]));
    let tool = sandbox.write("plain/bin/tool", "#!/bin/sh\necho a tool\n");
    fs::set_permissions(tool, fs::Permissions::from_mode(0o755)).unwrap();
    let notices = sandbox.pack("plain/app.jar -o part.vault").outcome().stderr;
    assert!(notices.contains("pack its installation whole"), "{notices}");
    let whole = sandbox
        .pack("plain/app.jar --tree plain -o tree.vault")
        .outcome();
    assert_eq!((whole.code, &*whole.stderr), (Some(0), ""));
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        let arguments = format!("tree.vault --home home-{} -- tree", sandbox.jdk.release);
        let listing = "[data, data/deep, data/deep/a.txt";
        let first = run(&sandbox, "", &arguments).succeeds();
        assert_eq!(first, format!("{listing}]\noriginal\na tool\n"));
        let second = run(&sandbox, "", &arguments).succeeds();
        assert_eq!(
            second,
            format!("{listing}, data/deep/b.txt]\nrewritten\na tool\n")
        );
    }
}

#[test]
fn a_package_belongs_to_its_signer_before_any_of_its_classes_is_loaded() {
    let sandbox = installed();
    sandbox.write(
        "other/library/Made.class",
        empty_class("library.Made", "java.lang.Object"),
    );
    let generate = |vault| {
        let arguments = format!("{vault} -- generate other/library/Made.class");
        run(
            &sandbox,
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            &arguments,
        )
    };
    generate("home/app.vault").fails(3, "--no-code-signers");
    sandbox
        .pack("plain/app.jar --no-code-signers -o open.vault")
        .succeeds();
    assert_eq!(generate("open.vault").succeeds(), "null\n");
    for vault in ["home/app.vault", "open.vault"] {
        let arguments = format!("{vault} --class-path other --main library.Made");
        run(&sandbox, "", &arguments).fails(3, "library.Made: is unsigned");
    }
}

#[test]
fn a_launcher_agent_starts_and_appends_a_jar() {
    let mut sandbox = Sandbox::default();
    compile(&sandbox, "starter", 8, &[]);
    ship(
        &sandbox,
        "starter",
        "Main-Class: starter.Main\nLauncher-Agent-Class: starter.Main",
    );
    let class = |name: &str| {
        (
            name.replace('.', "/") + ".class",
            empty_class(name, "java.lang.Object"),
        )
    };
    sandbox.write(
        "late.jar",
        zip([class("late.Late"), class("starter.Intruder")]),
    );
    for jdk in Jdk::all().into_iter().filter(|jdk| jdk.release > 8) {
        sandbox.jdk = jdk;
        let output = run(&sandbox, "", "starter.vault -- late.jar late.Late").succeeds();
        assert_eq!(output, "true\n1\n");
    }
    run(&sandbox, "", "starter.vault -- late.jar starter.Intruder").fails(3, "is unsigned");
}

#[test]
fn a_named_module_runs_and_reports_its_signer() {
    let mut sandbox = Sandbox::default();
    compile(&sandbox, "modular", 11, &[]);
    jar(&sandbox, "modular", "");
    let pack = |module| {
        sandbox.pack(&format!(
            "--module-path modular.jar --module {module} -o app.vault"
        ))
    };
    pack("other/modular.Main").fails(2, "is not on the module path");
    pack("modular/modular.Main").succeeds();
    for jdk in Jdk::all().into_iter().filter(|jdk| jdk.release > 8) {
        sandbox.jdk = jdk;
        assert_eq!(
            run(&sandbox, "", "app.vault").succeeds(),
            "module modular\na note\n1\n"
        );
    }

    let keys = classvault_test_support::project("keys-example");
    sandbox.write("signer.crt", fs::read(keys.join("signer.crt")).unwrap());
    sandbox.write(
        "policy.toml",
        "[[signer]]\ncertificates = [\"signer.crt\"]\npackages = [\"modular\"]\n",
    );
    let mut limited = sandbox.classvault("run app.vault --trust policy.toml --key");
    limited
        .arg(keys.join("reader.key"))
        .fails(3, "META-INF/services/java.lang.Runnable");
}

#[cfg(feature = "test-servers")]
#[test]
fn without_files_xml_parsers_and_servers_take_cv_urls_and_a_tree_is_refused() {
    use crate::support::without_files;
    let mut sandbox = installed();
    sandbox
        .pack("plain/app.jar --tree plain -o tree.vault")
        .succeeds();
    without_files(&sandbox, run(&sandbox, "", "tree.vault"))
        .fails(2, "cannot show a vault's members as files");
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        let output =
            without_files(&sandbox, run(&sandbox, "", "home/app.vault -- urls")).succeeds();
        assert_eq!(output, "included\ncv6\n");
    }
}
