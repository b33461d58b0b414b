//! Where the members lie below the application's home, and the other files that lie there.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use classvault::{Error, Result, Root, Setting};
use foldhash::HashSet;
use walkdir::WalkDir;

use super::{LeftOut, usage};
use crate::directory::Directory;
use crate::location::local_path;
use crate::open::Renamed;
use crate::vault::{Role, VaultMember};

/// Gives each local JAR and directory its path: in the tree, or else beside the first input.
pub(super) fn place(members: &mut [VaultMember], tree: Option<&Path>) -> Result<()> {
    let first = members.first().and_then(path_of);
    let top = match tree {
        Some(tree) => Some(
            tree.canonicalize()
                .map_err(|error| Error::io(tree, error))?,
        ),
        None => first.as_deref().and_then(Path::parent).map(Path::to_owned),
    };
    for member in members {
        let Some(path) = path_of(member) else {
            continue;
        };
        let relative = top.as_deref().and_then(|top| path.strip_prefix(top).ok());
        let relative = relative.and_then(portable).filter(|it| !it.is_empty());
        member.placement.path = match relative {
            _ if path.is_dir() => {
                let name = path.file_name().and_then(|name| portable(name.as_ref()));
                relative.or(name).unwrap_or("classes".into()) + "/"
            }
            Some(relative) if relative != member.root.name || tree.is_some() => relative,
            _ => String::new(),
        };
        if path.is_dir() {
            member.executables = executables(&path).collect();
        }
    }
    Ok(())
}

/// The files below `tree` that no member holds.
pub(super) async fn rest(tree: &Path, members: &[VaultMember]) -> Result<VaultMember> {
    let all = Root::new(Arc::new(Directory::open(tree)?));
    let held: HashSet<_> = members.iter().map(|it| &*it.placement.path).collect();
    let is_held = |path: &str| {
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..=end]);
        held.contains(path) || folders.any(|folder| held.contains(folder))
    };
    let mut entries = Vec::new();
    for entry in all.source.entries().await? {
        if portable(entry.path.as_ref()).is_none() {
            let cause = "has a colon, a backslash or a control character in its name";
            return Err(
                usage(&tree.join(entry.path), cause, "rename it").with_setting(Setting::Tree)
            );
        }
        if !is_held(&entry.path) {
            entries.push((entry.path.clone(), entry));
        }
    }
    let location = all.source.location().clone();
    let source = Renamed::new(all.source, location, None, entries);
    let mut member = VaultMember::from(Root {
        name: "files".into(),
        ..Root::new(Arc::new(source))
    });
    member.placement.role = Role::Files;
    member.executables = executables(tree).collect();
    Ok(member)
}

/// A JAR that starts an installation finds the rest in a `lib` folder beside itself or its `bin`.
pub(super) fn unpacked_libraries(members: &[VaultMember]) -> Option<LeftOut> {
    let first = path_of(members.first()?).filter(|path| path.is_file())?;
    let folder = first.parent()?;
    let top = folder.parent().filter(|_| folder.ends_with("bin"));
    let libraries = top.unwrap_or(folder).join("lib");
    let packed: HashSet<_> = members.iter().filter_map(path_of).collect();
    let files = WalkDir::new(&libraries).max_depth(3).into_iter().flatten();
    let mut jars = files.filter(|it| it.path().extension().is_some_and(|it| it == "jar"));
    let is_left_out = jars.any(|it| {
        it.path()
            .canonicalize()
            .is_ok_and(|it| !packed.contains(&it))
    });
    is_left_out.then(|| LeftOut {
        jar: members[0].root.name.clone(),
        what: "the JARs in",
        item: libraries.display().to_string(),
        reason: "if the application finds them by itself, pack its installation whole, as a tree",
    })
}

/// The JAR or directory that a member is, unless it came out of an archive or from a server.
fn path_of(member: &VaultMember) -> Option<PathBuf> {
    let path = local_path(member.root.source.location()).filter(|path| path.exists())?;
    Some(path.components().collect())
}

/// A relative path as a vault writes it, if it can.
fn portable(path: &Path) -> Option<String> {
    let parts = path.iter().map(|part| {
        let is_reserved = |c: char| c.is_control() || matches!(c, ':' | '\\');
        part.to_str().filter(|part| !part.contains(is_reserved))
    });
    Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
}

fn executables(folder: &Path) -> impl Iterator<Item = String> {
    let files = WalkDir::new(folder)
        .follow_links(true)
        .into_iter()
        .flatten();
    let files = files.filter(|file| {
        file.metadata()
            .is_ok_and(|it| crate::os::is_executable(&it))
    });
    files.filter_map(move |file| portable(file.path().strip_prefix(folder).ok()?))
}
