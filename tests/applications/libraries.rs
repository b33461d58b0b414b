//! Libraries that scan, read or extract their class path.

use classvault_test_support::{Jdk, Run, Sandbox, class_path, maven};

use crate::support::{compile, created_files, jar, java, run, same, watched};

const LIBRARIES: [&str; 10] = [
    "com.fasterxml.jackson.core:jackson-databind:2.18.2",
    "com.h2database:h2:2.1.214",
    "io.github.classgraph:classgraph:4.8.181",
    "org.apache.logging.log4j:log4j-core:2.24.3",
    "org.apache.logging.log4j:log4j-slf4j-impl:2.24.3",
    "org.mockito:mockito-core:5.20.0",
    "org.mybatis:mybatis:3.5.19",
    "org.reflections:reflections:0.10.2",
    "org.springframework:spring-context:6.1.6",
    "org.xerial:sqlite-jdbc:3.47.1.0",
];

#[test]
fn scanners_loggers_drivers_and_mocks_work_and_write_only_their_own_files() {
    let mut sandbox = Sandbox::default();
    let mut jars = maven::with_dependencies(&LIBRARIES);
    compile(&sandbox, "libraries", 17, &jars);
    jar(&sandbox, "libraries", "Main-Class: libraries.Main");
    jars.insert(0, sandbox.path("libraries.jar"));
    sandbox.pack("-o app.vault").args(&jars).succeeds();
    for jdk in Jdk::standard_and_newest() {
        sandbox.jdk = jdk;
        // The JVM's warnings name a JAR's place, which differs.
        let mut options = format!("-Djava.io.tmpdir={}", sandbox.path("").display());
        options += " -Xshare:off --enable-native-access=ALL-UNNAMED";
        if sandbox.jdk.release >= 23 {
            options += " -XX:+EnableDynamicAgentLoading --sun-misc-unsafe-memory-access=allow";
        }
        let mut oracle = java(&sandbox, &options, "-cp");
        oracle.arg(class_path(&jars)).arg("libraries.Main");
        let mut ours = watched(&sandbox, run(&sandbox, &options, "app.vault"));
        let output = same(&sandbox, &mut oracle, &mut ours);
        assert_eq!(output.matches("[Circle, Square]").count(), 4, "{output}");
        assert!(output.ends_with("mocked\n"), "{output}");

        if cfg!(feature = "test-servers") {
            let mut files = created_files(&sandbox);
            assert!(files.iter().any(|path| path.ends_with("libsqlitejdbc.so")));
            let own = [
                "libsqlitejdbc",
                "byteBuddy",
                "mockitoboot",
                ".attach_pid",
                "hsperfdata",
            ];
            files.retain(|path| !own.iter().any(|name| path.contains(name)));
            // The JVM that Byte Buddy starts to attach names its counters by its process ID.
            files.retain(|path| path.parse::<u32>().is_err());
            assert_eq!(files, [""; 0]);
        }
    }
}
