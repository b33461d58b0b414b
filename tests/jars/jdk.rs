//! The standard hierarchy of loaders, with no JVM running.

use classvault::{ClassLoader, ErrorKind};
use classvault_providers::jdk::JavaHome;
use classvault_test_support::{Jdk, Run, Sandbox};

async fn platform(jdk: &Jdk) -> ClassLoader {
    let home = JavaHome::find(Some(&jdk.home)).unwrap();
    assert_eq!(home.java_version(), jdk.release);
    home.platform_loader().await.unwrap()
}

async fn definer(loader: &ClassLoader, name: &str) -> String {
    let class = loader.load_class(name, false).await.unwrap();
    class.loader().unwrap().name().to_owned()
}

#[tokio::test]
async fn each_module_is_in_the_loader_that_the_jvm_gives_it() {
    for jdk in Jdk::standard_and_newest() {
        let loader = platform(&jdk).await;
        let program = classvault_test_support::project("tests/jars/java/Modules.java");
        let listing = Sandbox::on(jdk).tool("java", "").arg(program).succeeds();
        assert!(listing.lines().count() > 40, "{listing}");
        for line in listing.lines() {
            let (expected, class) = line.split_once(' ').unwrap();
            assert_eq!(definer(&loader, class).await, expected, "{class}");
        }
    }
}

#[tokio::test]
async fn each_jdks_release_is_that_of_its_own_classes() {
    for jdk in Jdk::all() {
        let object = platform(&jdk)
            .await
            .load_class("java.lang.Object", false)
            .await;
        assert_eq!(u16::from(object.unwrap().bytes()[7]), jdk.release + 44);
    }
}

#[tokio::test]
async fn an_images_resources_are_those_that_jimage_lists() {
    for jdk in Jdk::standard_and_newest() {
        let home = JavaHome::find(Some(&jdk.home)).unwrap();
        let resources = home.resource_paths().await.unwrap();
        let image = jdk.home.join("lib/modules");
        let listing = jdk.tool("jimage").arg("list").arg(image).succeeds();
        let paths = Vec::from_iter(listing.lines().filter_map(|it| it.strip_prefix("    ")));
        assert!(paths.contains(&"module-info.class"), "{listing}");
        for path in paths {
            let is_class = path.ends_with(".class") && path.contains('/');
            assert_eq!(resources.contains(path), !is_class, "{path}");
        }
    }
}

#[tokio::test]
async fn a_package_leads_to_its_modules_descriptor() {
    let loader = platform(&Jdk::standard()).await;
    let read = async |path| loader.class_path().read(path).await.unwrap();
    let descriptor = read("java/sql/module-info.class").await.unwrap().item;
    assert!(descriptor.bytes().windows(8).any(|it| it == b"java.sql"));
    assert!(read("java/module-info.class").await.is_none());
    assert!(read("java/lang/module-info.class").await.is_none());
    let error = loader
        .load_class("java.sql.Absent", false)
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ClassNotFound);
}

#[cfg(feature = "test-jdks")]
#[tokio::test]
async fn java_8_has_bootstrap_and_extension_loaders() {
    let home = JavaHome::find(Some(&Jdk::release(8).home)).unwrap();
    let loader = home.platform_loader().await.unwrap();
    let zip = "com.sun.nio.zipfs.ZipPath";
    assert_eq!(definer(&loader, "javax.crypto.Cipher").await, "bootstrap");
    assert_eq!(definer(&loader, zip).await, "extension");

    let sandbox = Sandbox::default();
    let class = |name: &str| {
        let bytes = classvault_test_support::empty_class(name, "java.lang.Object");
        (classvault::name::class_file_path(name), bytes)
    };
    let jar = classvault_test_support::zip(["p.A", "java.p.A"].map(class));
    sandbox.write("ext/a.jar", jar);
    let loader = home.extension_loader(&[sandbox.path("ext")]).await.unwrap();
    assert_eq!(definer(&loader, "p.A").await, "extension");
    let refusal = async |name| loader.load_class(name, false).await.unwrap_err().kind();
    assert_eq!(refusal(zip).await, ErrorKind::ClassNotFound);
    assert_eq!(refusal("java.p.A").await, ErrorKind::Prohibited);
}

#[tokio::test]
async fn a_damaged_image_is_an_error() {
    use std::io::Read;
    let sandbox = Sandbox::default();
    let mut start = vec![0; 4 << 20];
    let image = std::fs::File::open(Jdk::standard().home.join("lib/modules"));
    image.unwrap().read_exact(&mut start).unwrap();
    sandbox.write("release", "JAVA_VERSION=\"17\"\n");
    let filled = |byte| [&start[..28], &vec![byte; start.len()]].concat();
    let without_slots = [&start[..16], &[0; 4], &start[20..]].concat();
    for image in [
        &start,
        &start[..20],
        &without_slots,
        &filled(0x7f),
        &filled(0xf0),
    ] {
        sandbox.write("lib/modules", image);
        let load = async {
            let home = JavaHome::find(Some(&sandbox.path("")))?;
            let loader = home.platform_loader().await?;
            loader.load_class("javax.sql.RowSet", false).await
        };
        let error = load.await.err().unwrap().to_string();
        assert!(error.ends_with("reinstall the JDK"), "{error}");
    }
}
