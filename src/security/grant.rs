use super::{Certificate, Permissions, SignaturePart};
use crate::classfile::Module;
use crate::name::{binary_name, package_of, unversioned};
use crate::pattern::{covers, matches_pattern};
use crate::text::redacted;
use crate::{ClassSource, Error, ErrorKind, Result, implied_directories};

/// What describes a JAR and configures nothing. A final `*` stands for any text.
const METADATA: [&str; 8] = [
    "META-INF/",
    "META-INF/DEPENDENCIES",
    "META-INF/INDEX.LIST",
    "META-INF/LICENSE*",
    "META-INF/MANIFEST.MF",
    "META-INF/NOTICE*",
    "META-INF/maven/*",
    "module-info.class",
];

/// What an admitted source may do. By default it may supply anything, with no permissions.
#[derive(Debug, Clone, Default)]
pub struct Grant {
    /// Package names, each perhaps with a final `.*` that takes in the packages below it too.
    pub(super) packages: Option<Vec<String>>,
    /// The resources outside those packages: paths, each perhaps with a final `*`.
    pub(super) resources: Vec<String>,
    pub(super) permissions: Permissions,
    pub(super) hides_signers: bool,
    pub(super) forbids_handover: bool,
    pub(super) license_issuers: Vec<Certificate>,
}

impl Grant {
    /// Refuses a package (with dots) that the source may not supply.
    pub fn check_package(&self, package: &str) -> Result<()> {
        match &self.packages {
            Some(patterns) if !self.has_package(package) => Err(Error::new(
                ErrorKind::Untrusted,
                format_args!("package {package:?}"),
                format_args!("its signer may supply only the packages {patterns:?}"),
                "if it is theirs, add it to `packages` in the trust policy",
            )),
            _ => Ok(()),
        }
    }

    /// Refuses a source with any entry that it may not supply. Checking classes as they load is not
    /// enough, since a service file or `logback.xml` makes other people's code do its bidding.
    pub fn check_source(&self, source: &dyn ClassSource) -> Result<()> {
        if self.packages.is_none() {
            return Ok(());
        }
        let origin = redacted(source.location());
        let Some(paths) = source.paths() else {
            let cause = "cannot list its entries, so it cannot be held to `packages`";
            let remedy = "use a JAR or a vault here";
            return Err(Error::new(ErrorKind::Untrusted, origin, cause, remedy));
        };
        let paths = Vec::from_iter(paths);
        // A directory with something in it stands or falls with that.
        let filled = implied_directories(paths.iter().copied());
        let is_filled = |path: &str| path.strip_suffix('/').is_some_and(|it| filled.contains(it));
        let mut leaves = paths.iter().filter(|path| !is_filled(path));
        let verdict = leaves.try_for_each(|path| self.check_entry(path));
        verdict.map_err(|error| error.within(origin))
    }

    /// Refuses a module's `provides` where a service file would be refused.
    fn check_service(&self, service: &str) -> Result<()> {
        self.check_entry(&format!("META-INF/services/{service}"))
    }

    /// Refuses a module that provides a service whose service file the source could not have.
    pub async fn check_module(&self, source: &dyn ClassSource) -> Result<()> {
        let paths = source
            .paths()
            .filter(|_| self.is_limited())
            .into_iter()
            .flatten();
        for path in Vec::from_iter(paths.filter(|it| unversioned(it) == "module-info.class")) {
            let origin = redacted(source.location());
            let content = source
                .read(path)
                .await?
                .map(|it| it.into_bytes())
                .unwrap_or_default();
            let module = Module::parse(&content).map_err(|error| {
                let cause = format!("{path} is not valid: {error}");
                Error::new(ErrorKind::Damaged, &origin, cause, "compile it again")
            })?;
            for (service, _) in module.provides {
                self.check_service(&service)
                    .map_err(|error| error.within(&origin))?;
            }
        }
        Ok(())
    }

    /// From now on the source's classes report no signer to Java. Every check still runs.
    pub fn hide_signers(&mut self) {
        self.hides_signers = true;
    }

    /// Whether the source's classes report their signers to Java.
    pub fn reports_signers(&self) -> bool {
        !self.hides_signers
    }

    /// Whether the source may supply only certain packages.
    pub fn is_limited(&self) -> bool {
        self.packages.is_some()
    }

    /// The permissions of the source's protection domains.
    pub fn permissions(&self) -> &Permissions {
        &self.permissions
    }

    /// Whether the signer may pass this grant on to a successor.
    pub fn allows_handover(&self) -> bool {
        !self.forbids_handover
    }

    /// Whether the policy lets this certificate's key issue licences for the source.
    pub fn names_license_issuer(&self, issuer: &Certificate) -> bool {
        let mut named = self.license_issuers.iter();
        named.any(|it| it.public_key() == issuer.public_key())
    }

    fn check_entry(&self, path: &str) -> Result<()> {
        let base = unversioned(path);
        let package = binary_name(base.rsplit_once('/').map_or("", |(directory, _)| directory));
        if is_metadata(base) {
            return Ok(());
        }
        if base.ends_with(".class") {
            return self.check_package(&package);
        }
        let service = base.strip_prefix("META-INF/services/");
        if self.has_package(service.map_or(&*package, package_of))
            || self.resources.iter().any(|it| matches_pattern(it, base))
        {
            return Ok(());
        }
        Err(Error::new(
            ErrorKind::Untrusted,
            path,
            "lies outside the packages that its signer may supply",
            "if it is theirs, add it to `resources` in the trust policy",
        ))
    }

    fn has_package(&self, package: &str) -> bool {
        let patterns = self.packages.as_ref();
        patterns.is_none_or(|patterns| patterns.iter().any(|it| covers(it, package)))
    }
}

fn is_metadata(path: &str) -> bool {
    METADATA.iter().any(|it| matches_pattern(it, path)) || SignaturePart::of(path).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limited() -> Grant {
        Grant {
            packages: Some(vec!["a.b.*".into(), "c".into()]),
            resources: vec!["web/*".into(), "META-INF/services/host.Api".into()],
            ..Grant::default()
        }
    }

    #[test]
    fn a_wildcard_takes_in_whole_packages_only() {
        for package in ["a.b", "a.b.c.d", "c"] {
            assert!(limited().check_package(package).is_ok(), "{package}");
        }
        for package in ["a", "a.bc", "c.d", ""] {
            assert!(limited().check_package(package).is_err(), "{package}");
        }
    }

    #[test]
    fn a_resource_must_be_in_a_package_or_listed_or_describe_the_jar() {
        for path in [
            "a/b/c/messages.properties",
            "c/",
            "web/js/a.js",
            "META-INF/A.SF",
            "META-INF/LICENSE.txt",
            "META-INF/services/a.b.Own",
            "META-INF/services/host.Api",
            "META-INF/versions/11/c/A.class",
            "META-INF/versions/9/module-info.class",
        ] {
            assert!(limited().check_entry(path).is_ok(), "{path}");
        }
        for path in [
            "logback.xml",
            "logback.xml/",
            "a/messages.properties",
            "d/A.class",
            "web/A.class",
            "META-INF/spring.factories",
            "META-INF/services/java.sql.Driver",
            "META-INF/services/host.ApiKeys",
            "META-INF/versions/11/logback.xml",
        ] {
            assert!(limited().check_entry(path).is_err(), "{path}");
        }
    }
}
