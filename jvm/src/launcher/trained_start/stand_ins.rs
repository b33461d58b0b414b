//! HotSpot insists on the JARs that an archive was made from, so the overlay shows JARs at those
//! paths, with those sizes and times.

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use classvault::{Bytes, ClassSource, MANIFEST_PATH, Result};
use classvault_providers::memory::MemorySource;
use classvault_providers::open::{Form, Installation, Placed};
use classvault_providers::vault::{TrainedJar, Training};
use pollster::block_on;

use crate::launcher::overlay::Overlay;

/// The folders of the home that lie between the members of a class path have no stand-in.
pub(super) fn is_member(placed: &Placed) -> bool {
    !matches!(placed.form, Form::OnDisk(_))
}

/// While the JVM boots, a JAR of the class path has only what that reads. Later it is whole, since
/// HotSpot reads an archived class from it for an agent that attaches.
pub(in crate::launcher) fn show(
    overlay: &mut Overlay,
    training: &Training,
    installation: &Installation,
) -> Result<()> {
    let members = installation.class_path.iter().filter(|it| is_member(it));
    let modules = training.module_path.iter().zip(&installation.module_path);
    let class_path = training.class_path.iter().zip(members);
    if training.recording.is_some() {
        // The JARs are real then. HotSpot records a class only if it has come from one of them.
        let mut all = class_path.chain(modules);
        return all.try_for_each(|(jar, member)| overlay.add_twin(jar.path.as_ref(), member));
    }
    let mut add = |jar: &TrainedJar, member: &Placed, during_boot| {
        let whole = Placed {
            modified: UNIX_EPOCH + Duration::from_secs(Training::JAR_TIME),
            ..Placed::new(member.root.clone(), Form::Jar(jar.path.clone().into()))
        };
        overlay.add_stand_in(&whole, jar.size, during_boot);
    };
    for (jar, module) in modules {
        add(jar, module, module.root.source.clone());
    }
    for (jar, member) in class_path {
        let part = block_on(boot_part(jar, &*member.root.source))?;
        add(jar, member, Arc::new(part));
    }
    Ok(())
}

async fn boot_part(jar: &TrainedJar, source: &dyn ClassSource) -> Result<MemorySource> {
    let manifest = source.manifest().await?;
    let manifest = manifest.map(|it| (MANIFEST_PATH, Bytes::from(Training::manifest_of(&it))));
    let mut entries = Vec::from_iter(manifest);
    for path in &jar.boot_entries {
        entries.extend(
            source
                .read(path)
                .await?
                .map(|it| (&**path, it.into_bytes())),
        );
    }
    Ok(MemorySource::new(source.location().clone(), entries))
}
