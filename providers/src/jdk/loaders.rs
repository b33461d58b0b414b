use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use classvault::{ClassLoader, ErrorKind, Result, Root};

use super::JavaHome;
use super::image::Modules;
use crate::jar::Jar;
use crate::transport::LocalFile;

/// HotSpot 8's `sun.boot.class.path`, in order.
const BOOT_JARS: [&str; 7] = [
    "resources.jar",
    "rt.jar",
    "sunrsasign.jar",
    "jsse.jar",
    "jce.jar",
    "charsets.jar",
    "jfr.jar",
];

impl JavaHome {
    /// The parent for an application's loader: the platform loader, or on Java 8 the extension
    /// loader with the default `java.ext.dirs`. Its own parent is the bootstrap loader.
    ///
    /// The platform loader also has the modules of the JDK's tools, such as `jdk.compiler`, which
    /// a JVM's platform loader reaches by delegating to the application loader.
    pub async fn platform_loader(&self) -> Result<ClassLoader> {
        if self.java_version() == 8 {
            let defaults = [
                self.runtime().join("lib/ext"),
                "/usr/java/packages/lib/ext".into(),
            ];
            return self.extension_loader(&defaults).await;
        }
        let boot = Modules::boot(&self.path().join("lib/modules")).await?;
        let platform = ClassLoader::builder("platform").source(boot.others());
        let bootstrap = ClassLoader::builder("bootstrap").release(self.java_version());
        let bootstrap = bootstrap.source(boot).build_for_jdk();
        Ok(platform.parent(bootstrap).build_for_jdk())
    }

    /// Java 8's extension loader, with these folders as `java.ext.dirs`. Anybody can put a JAR
    /// there, so unlike its parent it may not define `java.` classes.
    pub async fn extension_loader(&self, folders: &[PathBuf]) -> Result<ClassLoader> {
        let lib = self.runtime().join("lib");
        let mut bootstrap = ClassLoader::builder("bootstrap").release(self.java_version());
        for path in BOOT_JARS.map(|name| lib.join(name)) {
            if path.ends_with("rt.jar") || path.is_file() {
                bootstrap = bootstrap.roots([open(path).await?]);
            }
        }
        let mut extension = ClassLoader::builder("extension").parent(bootstrap.build_for_jdk());
        let listings = folders.iter().flat_map(fs::read_dir).flatten().flatten();
        for path in listings.map(|file| file.path()).filter(|it| it.is_file()) {
            let is_named_jar = path.extension().is_some_and(|it| it == "jar");
            match open(path).await {
                // Files such as `meta-index` lie there too.
                Err(error) if error.kind() == ErrorKind::Damaged && !is_named_jar => {}
                root => extension = extension.roots([root?]),
            }
        }
        Ok(extension.build())
    }
}

async fn open(path: PathBuf) -> Result<Root> {
    let jar = Jar::open(Arc::new(LocalFile::open(&path)?)).await?;
    Ok(Root::new(jar.checked().await?))
}
