//! An update of a real application.

use classvault_providers::remote::FetchMode::First;
use classvault_test_support::{Link, LinkShape, Run, empty_class, maven};

use crate::fixture::{Client, open};
use crate::serve::serve;

#[test]
fn one_changed_class_costs_at_most_one_percent() {
    let jars = maven::with_dependencies(&[
        "org.springframework.boot:spring-boot-starter-web:3.3.5",
        "org.springframework.boot:spring-boot-starter-actuator:3.3.5",
        "org.springframework.boot:spring-boot-starter-security:3.3.5",
        "org.springframework.boot:spring-boot-starter-data-jdbc:3.3.5",
        "org.springframework.boot:spring-boot-starter-validation:3.3.5",
        "org.springframework.boot:spring-boot-starter-thymeleaf:3.3.5",
    ]);
    let size: u64 = jars.iter().map(|jar| jar.metadata().unwrap().len()).sum();
    assert!(
        (60..80).contains(&jars.len()) && (25..40).contains(&(size / 1_000_000)),
        "{} JARs, {size} bytes",
        jars.len()
    );
    let client = Client::new(First);
    let sandbox = &client.sandbox;
    sandbox.write("www/.keep", "");
    let (_server, base) = serve(sandbox);
    let link = Link::to(
        base.authority().parse().unwrap(),
        LinkShape::new(Default::default(), 10_000),
    );
    let url = format!("http://{}/app.vault", link.address())
        .parse()
        .unwrap();

    // The application's own classes share a start-up chunk with other people's.
    sandbox.write("profile", "# classvault profile 1\norg/springframework/boot/SpringApplication.class\napp/Main.class\norg/apache/catalina/core/StandardContext.class\n");
    let downloads = ["java.lang.Object", "java.lang.Exception"].map(|superclass| {
        sandbox.write(
            "classes/app/Main.class",
            empty_class("app.Main", superclass),
        );
        sandbox
            .pack("-o www/app.vault --profile profile classes")
            .args(&jars)
            .succeeds();
        let before = link.bytes();
        open(&client.opener(), &url).unwrap();
        link.bytes() - before
    });
    let vault = sandbox.read("www/app.vault").len() as u64;
    println!(
        "{} JARs, {size} bytes; vault {vault}; downloads {downloads:?}",
        jars.len()
    );
    assert!(
        downloads[0] > vault * 99 / 100 && downloads[1] <= vault / 100,
        "{downloads:?} of {vault}"
    );
}
