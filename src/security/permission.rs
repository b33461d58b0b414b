use std::path::{Component, Path, PathBuf};

use serde::Deserialize;

const ALL: &str = "java.security.AllPermission";
const FILE: &str = "java.io.FilePermission";
const ALL_FILES: &str = "<<ALL FILES>>";
/// The JDK's subclasses of `BasicPermission` whose names may end in a wildcard.
const NAMED: [&str; 9] = [
    "java.awt.AWTPermission",
    "java.io.SerializablePermission",
    "java.lang.RuntimePermission",
    "java.lang.reflect.ReflectPermission",
    "java.net.NetPermission",
    "java.security.SecurityPermission",
    "java.sql.SQLPermission",
    "java.util.PropertyPermission",
    "javax.net.ssl.SSLPermission",
];

/// A permission, in the three parts of a Java policy file's `permission` line.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Permission {
    /// The Java class, such as `java.io.FilePermission`.
    pub class: String,
    /// The target, such as `/var/data/-`.
    pub name: Option<String>,
    /// The actions, such as `read,write`.
    pub actions: Option<String>,
}

/// The permissions of a domain.
pub type Permissions = Vec<Permission>;

impl Permission {
    /// As in Java, each action may come from another of the held permissions.
    pub(super) fn is_implied_by(&self, held: &[Self]) -> bool {
        let covering: Vec<_> = held.iter().filter(|it| it.covers_target(self)).collect();
        let is_held = |action: &str| {
            let mut actions = covering.iter().flat_map(|it| it.each_action());
            actions.any(|it| it.eq_ignore_ascii_case(action))
        };
        held.iter().any(|it| it.class == ALL)
            || (!covering.is_empty() && self.each_action().all(is_held))
    }

    fn each_action(&self) -> impl Iterator<Item = &str> {
        let actions = self.actions.iter().flat_map(|list| list.split(','));
        actions.map(str::trim).filter(|action| !action.is_empty())
    }

    fn covers_target(&self, wanted: &Self) -> bool {
        self.class == wanted.class
            && match (self.name.as_deref(), wanted.name.as_deref()) {
                (Some(held), Some(wanted)) if self.class == FILE => covers_file(held, wanted),
                (Some(held), Some(wanted)) if NAMED.contains(&&*self.class) => {
                    covers_name(held, wanted)
                }
                (held, wanted) => held == wanted,
            }
    }
}

fn covers_name(held: &str, wanted: &str) -> bool {
    // `BasicPermission` keeps this old spelling of "exitVM.*".
    let [held, wanted] =
        [held, wanted].map(|name| if name == "exitVM" { "exitVM.*" } else { name });
    match held.strip_suffix('*') {
        Some(prefix) if prefix.is_empty() || prefix.ends_with('.') => wanted.starts_with(prefix),
        _ => held == wanted,
    }
}

/// What a file permission's last component makes of the path before it.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Itself,
    Children,
    Descendants,
}

fn covers_file(held: &str, wanted: &str) -> bool {
    if held == ALL_FILES || wanted == ALL_FILES {
        return held == ALL_FILES;
    }
    let ((held, held_reach), (wanted, wanted_reach)) = (file_target(held), file_target(wanted));
    let pairs = held.components().zip(wanted.components());
    let shared = pairs.take_while(|(one, other)| one == other).count();
    let [up, down] = [&held, &wanted].map(|path| Vec::from_iter(path.components().skip(shared)));
    held.has_root() == wanted.has_root()
        && up.iter().all(|step| *step == Component::ParentDir)
        && down.iter().all(|step| matches!(step, Component::Normal(_)))
        && match (held_reach, wanted_reach, up.len() + down.len()) {
            (Reach::Descendants, Reach::Itself, depth) => depth > 0,
            (Reach::Descendants, ..) | (Reach::Children, Reach::Itself, 1) => true,
            (held, wanted, depth) => held == wanted && depth == 0,
        }
}

/// Java compares paths by name, without asking the file system.
fn file_target(name: &str) -> (PathBuf, Reach) {
    let mut path = PathBuf::new();
    for component in Path::new(name).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if path.file_name().is_some() || path.has_root() => {
                path.pop();
            }
            other => path.push(other),
        }
    }
    let reach = match path.file_name().and_then(|last| last.to_str()) {
        Some("*") => Reach::Children,
        Some("-") => Reach::Descendants,
        _ => return (path, Reach::Itself),
    };
    path.pop();
    (path, reach)
}
