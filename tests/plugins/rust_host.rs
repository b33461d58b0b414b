//! The Rust face of the host, with a JVM in this very process.

use std::ffi::OsString;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use classvault::ErrorKind;
use classvault_jvm::{ExtensionFactory, PluginHost, State, start_jvm};
use classvault_providers::jdk::JavaHome;
use classvault_providers::keys::ReaderKey;
use classvault_providers::location::file_url;
use classvault_providers::memory::MemorySource;
use classvault_providers::open::Opener;
use classvault_test_support::Sandbox;
use jni::objects::{JClass, JObject, JString};
use jni::{Env, JavaVM, jni_sig, jni_str};

use crate::fixture::{Files, example_key, publish};
use crate::host::Host;

const GREETER: &str = "api.Greeter";

fn greet(env: &mut Env<'_>, greeter: &JObject<'_>) -> jni::errors::Result<String> {
    let text = env.call_method(greeter, jni_str!("greet"), jni_sig!(() -> JString), &[])?;
    env.cast_local::<JString>(text.l()?)?.try_to_string(env)
}

fn has_context_of(env: &mut Env<'_>, object: &JObject<'_>) -> jni::errors::Result<bool> {
    let thread = jni::objects::JThread::current_thread(env)?;
    let context = thread.get_context_class_loader(env)?;
    let own = env.get_object_class(object)?.get_class_loader(env)?;
    env.is_same_object(context, own)
}

fn loads_and_reloads_a_source(host: &PluginHost) {
    let source = |text, version| {
        let files = Files::greeter(text).manifest(&format!("Plugin-Version: {version}"));
        Arc::new(MemorySource::new("memory:/made".parse().unwrap(), files.0))
    };
    let plugin = host.load_source(source("first", 1)).unwrap();
    assert_eq!(plugin.name(), "made");
    assert_eq!(plugin.call(GREETER, greet).unwrap(), "first");
    plugin.reload_source(source("second", 2)).unwrap();
    let older = plugin.reload_source(source("first", 1)).unwrap_err();
    assert_eq!(older.error().kind(), ErrorKind::Rollback);
    plugin.reload().unwrap();
    assert_eq!(plugin.call(GREETER, greet).unwrap(), "second");
    assert_eq!(plugin.generation().unwrap(), 3);
}

/// Makes each provider through its constructor that takes a text.
struct Factory(mpsc::Sender<String>);

impl ExtensionFactory for Factory {
    fn create<'local>(
        &self,
        env: &mut Env<'local>,
        class: &JClass<'local>,
        _: &JObject<'local>,
    ) -> jni::errors::Result<JObject<'local>> {
        let text = env.new_string("from Rust")?;
        env.new_object(class, jni_sig!((JString) -> ()), &[(&text).into()])
    }

    fn release(&self, _: &mut Env<'_>, _: &JObject<'_>) -> jni::errors::Result<()> {
        self.0.send("released".into()).unwrap();
        Ok(())
    }
}

fn gives_a_context_and_tells_of_its_plugins(vm: &JavaVM, sandbox: &Sandbox) {
    let (sender, heard) = mpsc::channel();
    let service = vm.attach_current_thread(|env| {
        let text = JObject::from(env.new_string("clock")?);
        env.new_global_ref(text)
    });
    let builder = PluginHost::builder(Opener::default())
        .settings("mine", [("colour", "blue")])
        .service("java.lang.CharSequence", service.unwrap())
        .data_directory(sandbox.path("data"))
        .extension_factory(Factory(sender.clone()))
        .start_timeout(Duration::from_secs(60))
        .module_layers(true)
        .jmx("rust")
        .listener(move |event| {
            let subject = event.subject();
            let text = format!("{} {:?}", subject.info().unwrap(), subject.cause());
            sender.send(text).unwrap();
        });
    let host = builder.build(vm).unwrap();
    let classes = Files::of("configured.Configured").unpack(sandbox, "classes");
    let plugin = host.load_for_development("mine", &[classes]).unwrap();
    let kept = plugin.extensions(GREETER).unwrap();
    plugin.reload().unwrap();
    assert_eq!(
        plugin.call(GREETER, greet).unwrap(),
        "from Rust {colour=blue} clock 2"
    );
    assert_eq!(
        Vec::from_iter(heard.try_iter()),
        ["mine#1 Request", "mine#2 Request", "released"]
    );
    assert_eq!(
        (plugin.info().unwrap().generation, plugin.state()),
        (2, State::Serving)
    );
    assert_eq!(
        host.retention_causes().unwrap(),
        [("mine#1".to_owned(), vec![])]
    );
    drop(kept);
    let twice = PluginHost::builder(Opener::default()).jmx("rust").build(vm);
    assert_eq!(twice.err().unwrap().error().kind(), ErrorKind::Usage);
    drop(host);
    assert_eq!(plugin.state(), State::Stopped);
}

#[test]
fn a_rust_program_loads_calls_reloads_and_watches_plugins() {
    let sandbox = Sandbox::default();
    let class_path = [
        "-Djava.class.path=".into(),
        Host::classes(&sandbox).into_os_string(),
    ];
    let options = [
        OsString::from_iter(class_path),
        "-XX:TieredStopAtLevel=1".into(),
    ];
    let vm = start_jvm(&JavaHome::find(Some(&sandbox.jdk.home)).unwrap(), &options).unwrap();
    let mut opener = Opener::default();
    opener.trust.add_file(&example_key("signer.crt")).unwrap();
    opener
        .keys
        .add_key(ReaderKey::read(&example_key("reader.key")).unwrap());
    let release =
        |files: Files, serial| publish(&sandbox, "g.vault", files.vault("greeter", serial));
    release(Files::greeter("one"), 1);
    let location = file_url(&sandbox.path("g.vault")).unwrap();

    let host = PluginHost::builder(opener.clone()).build(&vm).unwrap();
    let plugin = host.load(&location).unwrap();
    assert_eq!(plugin.call(GREETER, greet).unwrap(), "one");
    assert!(plugin.call(GREETER, has_context_of).unwrap());
    let old = host.extensions(GREETER).unwrap().remove(0);
    assert!(
        !vm.attach_current_thread(|env| has_context_of(env, &old))
            .unwrap()
    );
    let absent = plugin
        .call("java.lang.Runnable", |_, _| Ok(()))
        .unwrap_err();
    assert_eq!(
        absent.error().reason(),
        "has no provider of java.lang.Runnable"
    );

    release(Files::greeter("fail-start"), 2);
    let failure = plugin.reload().unwrap_err();
    assert!(
        failure.thrown().is_some() && failure.to_string().contains("no start"),
        "{failure}"
    );
    release(Files::greeter("two").provider("greeter.NeedsMore"), 2);
    let unfit = plugin.reload().unwrap_err();
    assert!(
        matches!(unfit.error().kind(), ErrorKind::Linkage(_)),
        "{unfit}"
    );
    release(Files::greeter("two"), 2);
    plugin.reload().unwrap();
    assert_eq!(plugin.call(GREETER, greet).unwrap(), "two");
    assert_eq!(plugin.generation().unwrap(), 2);
    assert!(
        host.retained_generations()
            .unwrap()
            .contains(&"greeter#1".to_owned())
    );
    loads_and_reloads_a_source(&host);
    gives_a_context_and_tells_of_its_plugins(&vm, &sandbox);
    drop(host);
    assert_eq!(plugin.reload().unwrap_err().error().reason(), "is closed");

    let (sender, events) = mpsc::channel();
    let second = PluginHost::builder(opener).poll_interval(Duration::from_millis(20));
    let second = second.listener(move |event| drop(sender.send(event.to_string())));
    let second = second.build(&vm).unwrap();
    second.watch(&location).unwrap();
    release(Files::greeter("three"), 3);
    let next = || events.recv_timeout(Duration::from_secs(60)).unwrap();
    assert_eq!([next(), next()], ["LOADED greeter", "SWAPPED greeter"]);
    assert_eq!(
        second.plugins().unwrap()[0].call(GREETER, greet).unwrap(),
        "three"
    );
}
