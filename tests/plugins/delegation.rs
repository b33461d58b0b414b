//! The three orders of delegation, which the JVM's loaders and Rust's must agree on.

use std::sync::Arc;

use classvault::{ClassLoader, Delegation, Routes, Url};
use classvault_providers::jar::Jar;
use classvault_providers::jdk::JavaHome;
use classvault_providers::memory::MemorySource;
use classvault_providers::transport::LocalFile;
use classvault_test_support::{Jdk, Sandbox, empty_class};
use pollster::block_on;

use crate::fixture::{Files, LIBRARY};
use crate::host::Host;

/// Each order, and who supplies [`CLASSES`] and then every `lib/version.txt` under it.
const ORDERS: [(&str, Delegation, [&str; 5], &str); 3] = [
    (
        "PARENT_FIRST",
        Delegation::ParentFirst,
        ["jdk", "host", "host", "host", "app"],
        "host's, app's",
    ),
    (
        "CHILD_FIRST",
        Delegation::ChildFirst,
        ["jdk", "host", "app", "host", "app"],
        "app's, host's",
    ),
    (
        "WIRED",
        Delegation::Wired,
        ["jdk", "host", "app", "nobody", "app"],
        "app's",
    ),
];

/// The plugin has a copy of the JDK's class, the shared one and the library's.
const CLASSES: [&str; 5] = [
    "javax.sql.RowSet",
    "api.Greeter",
    "lib.Text",
    "host.Soak",
    "app.UsesLib",
];

fn plugin() -> Files {
    let forged = empty_class(CLASSES[0], "java.lang.Object");
    Files::app()
        .classes("api/")
        .lib("app's")
        .file("javax/sql/RowSet.class", forged)
}

#[test]
fn a_jvm_loader_follows_its_order_for_classes_and_resources() {
    let all = Jdk::all();
    let mut jdks = vec![all[0].clone(), all[all.len() - 1].clone()];
    jdks.dedup_by_key(|jdk| jdk.release);
    for sandbox in jdks.into_iter().map(Sandbox::on) {
        sandbox.write("app.vault", plugin().vault("app", 1));
        Files::default().lib("host's").unpack(&sandbox, "host");
        for (order, _, suppliers, versions) in ORDERS {
            let mut host = Host::start(
                &sandbox,
                &format!("delegation={order} share=api share=dev.*"),
            );
            host.says("load app.vault", "app");
            host.says("open alone app.vault", "ok");
            for (loader, own) in [("app", "app"), ("alone", "own")] {
                for (class, supplier) in CLASSES.into_iter().zip(suppliers) {
                    let missing = format!("java.lang.ClassNotFoundException: {class}");
                    let expected = supplier.replace("app", own).replace("nobody", &missing);
                    host.says(&format!("class {loader} {class}"), &expected);
                }
                host.says(&format!("resources {loader} lib/version.txt"), versions);
                host.says(&format!("resources {loader} lib/absent.txt"), "");
            }
        }
    }
}

#[test]
fn a_rust_loader_follows_the_same_orders() {
    let jdk = JavaHome::find(Some(&Jdk::standard().home)).unwrap();
    let jdk = block_on(jdk.platform_loader()).unwrap();
    let loader = |name: &str, files: Files, parent: &ClassLoader, routes: Routes<ClassLoader>| {
        let source = MemorySource::new(Url::parse("memory:/").unwrap(), files.0);
        let builder = ClassLoader::builder(name).parent(parent.clone());
        builder.delegation(routes).source(source).build()
    };
    let supplier = |loader: &ClassLoader, class| {
        let class = block_on(loader.load_class(class, false)).ok();
        let found = class.and_then(|class| class.loader());
        let name = found.as_ref().map_or("nobody", ClassLoader::name);
        name.replace("platform", "jdk")
    };
    let version = |loader: &ClassLoader| {
        let content = block_on(loader.resource("lib/version.txt")).unwrap();
        String::from_utf8(content.unwrap().bytes().to_vec()).unwrap()
    };
    let classes = Files::default().classes("api/").classes("host/");
    let jar = block_on(Jar::open(Arc::new(LocalFile::open(&LIBRARY).unwrap()))).unwrap();
    let library = ClassLoader::builder("library").parent(jdk.clone());
    let library = library.source(jar).build();
    let host = loader("host", classes.lib("host's"), &library, Routes::default());
    let peer = loader(
        "peer",
        Files::default().lib("peer's"),
        &jdk,
        Routes::default(),
    );
    for (_, order, suppliers, versions) in ORDERS {
        let routes = Routes::from(order).share("api").share("dev.*");
        let app = loader("app", plugin(), &host, routes.clone());
        assert_eq!(CLASSES.map(|class| supplier(&app, class)), suppliers);
        assert!(versions.starts_with(&version(&app)));

        let routes = routes
            .import("lib", peer.clone())
            .import("app", peer.clone());
        let importer = loader("app", plugin(), &host, routes);
        assert_eq!(supplier(&importer, "app.UsesLib"), "nobody");
        assert_eq!(version(&importer), "peer's");
    }
}

#[test]
fn a_plugin_with_its_own_copy_of_an_unshared_service_is_told_so() {
    let sandbox = Sandbox::default();
    sandbox.write(
        "app.vault",
        Files::app().classes("api/").lib("1").vault("app", 1),
    );
    let mut host = Host::start(&sandbox, "delegation=CHILD_FIRST");
    host.says("load app.vault", "app");
    host.refuses(
        "greet",
        "THREW",
        "has its own api.Greeter, and the host does not share",
    );
}
