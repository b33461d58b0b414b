//! Linking through the Rust API, on classes that javac compiled.

use std::sync::{Arc, LazyLock, Mutex};

use classvault::link::{Check, LinkageError, Problem, Reference, Value};
use classvault::name::class_file_path;
use classvault::{Class, ClassLoader, Content, Delegation, Error, ErrorKind, Url};
use classvault_providers::memory::MemorySource;
use classvault_test_support::{Run, Sandbox, project};
use pollster::block_on;

use crate::support::{Slow, assert_linkage, loader};

/// The class files of `fixtures/linking`, by path.
static FILES: LazyLock<Vec<(String, Vec<u8>)>> = LazyLock::new(|| {
    let sandbox = Sandbox::default();
    let folder = sandbox.compile(&project("tests/link/fixtures/linking"), 17, &[], "classes");
    let files = std::fs::read_dir(folder).unwrap().map(|file| file.unwrap());
    files
        .map(|file| {
            (
                file.file_name().into_string().unwrap(),
                std::fs::read(file.path()).unwrap(),
            )
        })
        .collect()
});

fn classes(wanted: impl Fn(&str) -> bool) -> MemorySource {
    let files = FILES
        .iter()
        .filter(|(path, _)| wanted(path.trim_end_matches(".class")));
    MemorySource::new(Url::parse("memory:fixtures").unwrap(), files.cloned())
}

fn content(name: &str) -> Content {
    let file = FILES
        .iter()
        .find(|(path, _)| *path == class_file_path(name));
    Content::unsigned(file.unwrap().1.clone())
}

fn load(loader: &ClassLoader, name: &str) -> Arc<Class> {
    block_on(loader.load_class(name, false)).unwrap()
}

#[test]
fn preparation_gives_static_fields_their_defaults_and_constants() {
    let loader = loader("app").source(classes(|_| true)).build();
    let class = load(&loader, "Linking$Statics");
    assert_eq!((class.is_linked(), class.static_fields()), (false, None));
    block_on(loader.resolve_class(&class)).unwrap();
    let fields = class.static_fields().unwrap();
    let values: Vec<_> = fields
        .iter()
        .map(|field| (&*field.name, field.value.clone()))
        .collect();
    let expected = [
        ("FLAG", Value::Boolean(true)),
        ("SMALL", Value::Byte(-3)),
        ("LETTER", Value::Char(0x20ac)),
        ("BIG", Value::Long(1 << 40)),
        ("TEXT", Value::String("a\0𝒳".into())),
        ("COMPUTED", Value::Int(0)),
        ("ratio", Value::Double(0.0)),
        ("names", Value::Null),
    ];
    assert_eq!(values, expected);
}

#[test]
fn resolution_finds_the_declaring_class_and_loads_only_when_asked() {
    let loader = loader("app").source(classes(|_| true)).build();
    let class = load(&loader, "Linking$User");
    assert_eq!((class.references().count(), loader.stats().classes), (0, 1));
    block_on(loader.load_class("Linking$User", true)).unwrap();
    let references = class
        .references()
        .map(|reference| match reference.unwrap() {
            Reference::Class(class) => class.name().to_owned(),
            Reference::Field(member) | Reference::Method(member) => member.to_string(),
        });
    let expected = [
        "void java.lang.Object.<init>()",
        "Linking$Derived",
        "void Linking$Derived.<init>()",
        "int Linking$Base.size",
        "int Linking$Sized.twice(int)",
    ];
    assert_eq!(references.collect::<Vec<_>>(), expected);
    assert!(!load(&loader, "Linking$Derived").is_linked());
}

#[test]
fn a_failed_resolution_or_verification_is_remembered() {
    let loader = loader("app")
        .source(classes(|name| name != "Linking$Derived"))
        .build();
    for pass in 0..2 {
        for name in ["Linking$User", "Linking$Widener"] {
            let outcome = block_on(loader.load_class(name, true));
            assert_linkage(
                outcome,
                LinkageError::NoClassDefFound,
                "class Linking$Derived is missing",
            );
        }
        if pass == 0 {
            block_on(loader.define_class(None, content("Linking$Derived"), None)).unwrap();
        }
    }
    assert!(load(&loader, "Linking$User").is_linked());
    assert!(!load(&loader, "Linking$Widener").is_linked());
}

#[test]
fn an_unreadable_source_is_no_verdict_and_is_tried_again() {
    let source = Slow::new(classes(|_| true));
    let is_down = source.is_down.clone();
    let loader = loader("app").source(source).build();
    let class = load(&loader, "Linking$Widener");
    *is_down.lock().unwrap() = true;
    assert_eq!(
        block_on(loader.resolve_class(&class)).unwrap_err().kind(),
        ErrorKind::Unreachable
    );
    *is_down.lock().unwrap() = false;
    block_on(loader.resolve_class(&class)).unwrap();
}

#[test]
fn linking_needs_a_jdk_and_a_living_loader() {
    let alone = ClassLoader::builder("alone")
        .source(classes(|_| true))
        .build();
    let class = load(&alone, "Linking$User");
    assert!(
        block_on(class.link())
            .unwrap_err()
            .to_string()
            .contains("does not see a JDK")
    );
    drop(alone);
    assert!(
        block_on(class.link())
            .unwrap_err()
            .to_string()
            .contains("has been dropped")
    );
}

#[test]
fn dropping_a_loader_frees_its_linked_classes() {
    let loader = loader("app").source(classes(|_| true)).build();
    let class = Arc::downgrade(&block_on(loader.load_class("Linking$Derived", true)).unwrap());
    drop(loader);
    assert!(class.upgrade().is_none());
}

fn host_and_plugin(host: &[&str], plugin: &[&str]) -> (ClassLoader, ClassLoader) {
    let only = |names: &[&str]| {
        classes(|name| {
            names
                .iter()
                .any(|it| name.strip_prefix("Linking$") == Some(it))
        })
    };
    let host = loader("host").source(only(host)).build();
    let builder = ClassLoader::builder("plugin")
        .parent(host.clone())
        .source(only(plugin));
    (host, builder.delegation(Delegation::ChildFirst).build())
}

#[test]
fn two_loaders_may_not_pass_each_other_different_classes_of_one_name() {
    for user in ["Caller", "Overrider"] {
        let name = format!("Linking${user}");
        let (_host, plugin) = host_and_plugin(&["Api", "Token"], &[user]);
        block_on(plugin.load_class(&name, true)).unwrap();

        let (_host, plugin) = host_and_plugin(&["Api", "Token"], &[user, "Token"]);
        assert_linkage(
            block_on(plugin.load_class(&name, true)),
            LinkageError::General,
            "their own Linking$Token",
        );
        let mut problems = block_on(Check::new(&plugin).reachable_from(&[name])).unwrap();
        problems.retain(|problem| problem.error != Problem::DUPLICATE_CLASS);
        let found: Vec<_> = problems
            .iter()
            .map(|problem| (problem.error, &*problem.target))
            .collect();
        assert_eq!(found, [("LinkageError", "Linking$Token")]);
    }
}

#[test]
fn a_constraint_also_binds_classes_that_are_defined_later() {
    let (host, plugin) = host_and_plugin(&["Api"], &["Caller"]);
    block_on(plugin.load_class("Linking$Caller", true)).unwrap();
    let define =
        |loader: &ClassLoader| block_on(loader.define_class(None, content("Linking$Token"), None));
    define(&plugin).unwrap();
    assert_linkage(
        define(&host),
        LinkageError::General,
        "loader constraint violated",
    );
}

#[test]
fn initialisation_has_the_jvms_order_and_runs_once_among_racing_threads() {
    let sandbox = Sandbox::default();
    for (path, bytes) in &*FILES {
        sandbox.write(format!("classes/{path}"), bytes);
    }
    let in_jvm = sandbox.classvault("run classes --main Order").succeeds();
    assert_eq!(
        in_jvm.replace("Order$", "").replace('\n', " "),
        "Top Root Far Near Leaf "
    );

    let loader = loader("app").source(classes(|_| true)).build();
    let (leaf, order) = (load(&loader, "Order$Leaf"), Mutex::new(String::new()));
    let record = |class: &Arc<Class>| {
        std::thread::yield_now();
        *order.lock().unwrap() += &format!("{}\n", class.name());
        Ok(())
    };
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| block_on(leaf.initialize(record)).unwrap());
        }
    });
    assert_eq!(
        *order.lock().unwrap(),
        format!("java.lang.Object\n{in_jvm}")
    );
    let near = load(&loader, "Order$Near");
    assert_eq!(near.initialization_order(), [near]);
}

#[test]
fn a_class_whose_initialiser_failed_is_not_tried_again() {
    let loader = loader("app").source(classes(|_| true)).build();
    let leaf = load(&loader, "Order$Leaf");
    let throw_in_root = |class: &Arc<Class>| match class.name() {
        "Order$Root" => Err(Error::new(ErrorKind::Usage, "Root", "threw", "mend it")),
        _ => Ok(()),
    };
    assert_eq!(
        block_on(leaf.initialize(throw_in_root))
            .unwrap_err()
            .reason(),
        "threw"
    );
    let again = block_on(leaf.initialize(|class| panic!("{class:?} ran")));
    assert_linkage(
        again,
        LinkageError::NoClassDefFound,
        "Order$Root failed to initialise",
    );
}
