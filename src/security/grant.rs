use super::Permissions;
use crate::{Error, ErrorKind, Result};

/// What an admitted source may do. By default it may supply any package, with no permissions.
#[derive(Debug, Clone, Default)]
pub struct Grant {
    /// Package names, each perhaps with a final `.*` that takes in the packages below it too.
    pub(super) packages: Option<Vec<String>>,
    pub(super) permissions: Permissions,
}

impl Grant {
    /// Refuses a package (with dots) that the source may not supply.
    pub fn check_package(&self, package: &str) -> Result<()> {
        let matches = |pattern: &String| match pattern.strip_suffix(".*") {
            Some(top) => package
                .strip_prefix(top)
                .is_some_and(|rest| rest.is_empty() || rest.starts_with('.')),
            None => package == pattern,
        };
        match &self.packages {
            Some(patterns) if !patterns.iter().any(matches) => Err(Error::new(
                ErrorKind::Untrusted,
                format_args!("package {package:?}"),
                format_args!("its signer may supply only the packages {patterns:?}"),
                "if it is theirs, add it to `packages` in the trust policy",
            )),
            _ => Ok(()),
        }
    }

    /// The permissions of the source's protection domains.
    pub fn permissions(&self) -> &Permissions {
        &self.permissions
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wildcard_takes_in_whole_packages_only() {
        let grant = Grant {
            packages: Some(vec!["a.b.*".into(), "c".into()]),
            ..Grant::default()
        };
        for package in ["a.b", "a.b.c.d", "c"] {
            assert!(grant.check_package(package).is_ok(), "{package}");
        }
        for package in ["a", "a.bc", "c.d", ""] {
            assert!(grant.check_package(package).is_err(), "{package}");
        }
    }
}
