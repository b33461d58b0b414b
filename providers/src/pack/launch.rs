//! What a vault says about the JVM that runs it: runtimes, options and the lowest Java version.

use std::path::Path;
use std::sync::Arc;

use classvault::{Error, ErrorKind, Result, Root, Setting};
use pollster::block_on;

use super::{PackConfig, usage};
use crate::directory::Directory;
use crate::jdk::JavaHome;
use crate::vault::{Launch, Placement, Role, VaultMember};

/// Adds the runtimes. Each takes the place of one that an input vault has for its platform.
pub(super) fn add_runtimes(config: &PackConfig, members: &mut Vec<VaultMember>) -> Result<()> {
    let mut platforms = Vec::new();
    for folder in &config.runtime {
        let runtime = runtime(folder, config.min_java_version)?;
        let platform = runtime.placement.platform.clone();
        if platforms.contains(&platform) {
            let cause = format!(
                "is a second {}",
                runtime.root.name.replacen('-', " for ", 1)
            );
            let error = usage(folder, &cause, "give one for each platform");
            return Err(error.with_setting(Setting::Runtime));
        }
        members
            .retain(|it| it.placement.role != Role::Runtime || it.placement.platform != platform);
        members.push(runtime);
        platforms.push(platform);
    }
    Ok(())
}

fn runtime(folder: &Path, min_java_version: Option<u32>) -> Result<VaultMember> {
    let unusable = |cause: &str| {
        let remedy = "give the folder of a JRE or jlink image that runs the application";
        usage(folder, cause, remedy).with_setting(Setting::Runtime)
    };
    let explained = |error: Error| unusable(error.reason());
    let home = JavaHome::find(Some(folder)).map_err(explained)?;
    let (platform, version) = (home.platform().map_err(explained)?, home.java_version());
    if let Some(lowest) = min_java_version.filter(|lowest| *lowest > version.into()) {
        let cause = format!("is Java {version}, and the application needs {lowest}");
        return Err(unusable(&cause));
    }
    let mut member = VaultMember::from(Root {
        name: format!("runtime-{platform}"),
        ..Root::new(Arc::new(Directory::open(home.path())?))
    });
    member.placement = Placement {
        role: Role::Runtime,
        platform: Some(platform),
        ..Placement::default()
    };
    block_on(member.describe_runtime())?;
    Ok(member)
}

/// Sets the options and the Java version, in place of any that an input vault has.
pub(super) fn set_jvm(config: &PackConfig, launch: &mut Launch) -> Result<()> {
    // `@file` would be read on the client, where nobody has signed it.
    if let Some(other) = config.jvm_option.iter().find(|it| !it.starts_with('-')) {
        let remedy = "join an option and its value with =, as in --add-modules=java.sql";
        let error = Error::new(ErrorKind::Usage, other, "is not a JVM option", remedy);
        return Err(error.with_setting(Setting::JvmOption));
    }
    if !config.jvm_option.is_empty() {
        launch.jvm_options.clone_from(&config.jvm_option);
    }
    if let Some(version) = config.min_java_version.filter(|version| *version < 8) {
        let remedy = "give a number such as 17";
        let error = Error::new(ErrorKind::Usage, version, "is no Java version", remedy);
        return Err(error.with_setting(Setting::MinJavaVersion));
    }
    launch.min_java_version = config.min_java_version.or(launch.min_java_version);
    Ok(())
}
