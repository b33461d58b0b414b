//! Agents and the JDK's tools.

use classvault_test_support::{Jdk, Run, Sandbox};

use crate::support::{as_under_java, compile, jar, java, run, same, ship};

fn shipped() -> Sandbox {
    let sandbox = Sandbox::default();
    compile(&sandbox, "host", 8, &[]);
    ship(&sandbox, "host", "Main-Class: host.Main");
    sandbox
}

#[test]
fn an_agent_sees_and_transforms_the_application() {
    let mut sandbox = shipped();
    compile(&sandbox, "agent", 8, &[sandbox.path("host")]);
    jar(&sandbox, "agent", "Premain-Class: agent.Agent");
    let expected = "hello to the host\ntransformed\nthe host's file\n2\n";
    for jdk in Jdk::all() {
        sandbox.jdk = jdk;
        let option = "-javaagent:agent.jar=hello";
        let output = as_under_java(&sandbox, "host", option, "");
        assert!(output.starts_with(expected), "{output}");

        let variable = [("JAVA_TOOL_OPTIONS", option)];
        let from_variable = same(
            &sandbox,
            java(&sandbox, "", "-jar host.jar").envs(variable),
            run(&sandbox, "", "host.vault").envs(variable),
        );
        assert_eq!(from_variable, output);
    }
}

#[test]
fn the_jmx_agent_finds_the_applications_log_manager() {
    let sandbox = shipped();
    let options = "-Dcom.sun.management.jmxremote -Djava.util.logging.manager=host.Main$Logs";
    let output = as_under_java(&sandbox, "host", options, "");
    assert!(output.ends_with("host.Main$Logs\n"), "{output}");
}

#[test]
fn the_debugger_stops_in_the_application() {
    let sandbox = shipped();
    let option = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=y,address=127.0.0.1:0";
    let mut process = run(&sandbox, option, "host.vault").start();
    let announcement = process.line();
    let port = announcement.rsplit(' ').next().unwrap();
    let arguments = format!("-J-XX:TieredStopAtLevel=1 -attach 127.0.0.1:{port}");
    let mut debugger = sandbox.tool("jdb", &arguments).start();
    while !debugger
        .line()
        .contains("No frames on the current call stack")
    {}
    debugger.send("stop in host.Main$Text.get");
    debugger.send("cont");
    let hit = std::iter::repeat_with(|| debugger.line()).find(|it| it.contains("bci="));
    assert!(hit.unwrap().contains("host.Main$Text.get()"));
    debugger.send("cont");
    assert_eq!(process.line(), "as compiled");
}

#[test]
fn jcmd_and_the_flight_recorder_work() {
    let mut sandbox = shipped();
    for jdk in Jdk::standard_and_newest() {
        sandbox.jdk = jdk;
        let option = "-XX:StartFlightRecording=filename=run.jfr";
        let mut process = run(&sandbox, option, "host.vault").start();
        while process.line() != "java.util.logging.LogManager" {}
        let arguments = format!("-J-XX:TieredStopAtLevel=1 {} Thread.print", process.id());
        let threads = sandbox.tool("jcmd", &arguments).succeeds();
        assert!(threads.contains("at host.Main.main("), "{threads}");
        assert_eq!(process.finish().code, Some(0));
        let recording = sandbox.read("run.jfr");
        assert!(String::from_utf8_lossy(&recording).contains("host.vault"));
        std::fs::remove_file(sandbox.path("run.jfr")).unwrap();
    }
}
