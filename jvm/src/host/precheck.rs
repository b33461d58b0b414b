//! Finds the classes that the gate would refuse, before a plugin runs rather than halfway through.

use classvault::name::{binary_name, package_of, unversioned};
use classvault::{ClassPath, ErrorKind, Gate, Result, Root};
use foldhash::{HashMap, HashSet};

/// Gives the packages that the roots have classes in. The verdict is the gate's own: this only
/// spares it the packages that have one root, one set of signers, and a name that is allowed.
///
/// `is_vault` means that all classes have the same signers, so that none need be decoded.
pub(super) async fn precheck(
    roots: &[Root],
    is_vault: bool,
    java_version: u16,
) -> Result<HashSet<String>> {
    let mut first_seen = HashMap::default();
    let mut doubtful = HashSet::default();
    for (position, root) in roots.iter().enumerate() {
        for (path, class) in classes(root) {
            let package = package_of(&class);
            let content = match is_vault {
                true => None,
                false => root.source.read(path).await?,
            };
            let origin = (position, content.map(|it| it.signers().clone()));
            let is_plain = match first_seen.get(package) {
                Some(first) => *first == origin,
                None => {
                    first_seen.insert(package.to_owned(), origin);
                    !class.starts_with("java.") && root.grant.check_package(package).is_ok()
                }
            };
            if !is_plain {
                doubtful.insert(package.to_owned());
            }
        }
    }
    if !doubtful.is_empty() {
        let gate = Gate::new(ClassPath::new(roots.to_vec(), java_version));
        for (_, class) in roots.iter().flat_map(classes) {
            if doubtful.contains(package_of(&class))
                && let Err(error) = gate.find(&class).await
                // A file that is no class of that name may be a resource, which is never defined.
                && !matches!(error.kind(), ErrorKind::Linkage(_))
            {
                return Err(error);
            }
        }
    }
    Ok(first_seen.into_keys().collect())
}

/// The path and binary name of each class file.
fn classes(root: &Root) -> impl Iterator<Item = (&str, String)> {
    root.source
        .paths()
        .into_iter()
        .flatten()
        .filter_map(|path| {
            let internal = unversioned(path).strip_suffix(".class")?;
            (internal != "module-info").then(|| (path, binary_name(internal)))
        })
}
