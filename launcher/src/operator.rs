//! The JVM options of whoever runs a launcher, and which of them a locked one takes.

use std::ffi::OsString;
use std::path::Path;

use classvault::Result;
use classvault::limits::MAX_CREDENTIAL_FILE_BYTES;
use classvault::text::{decode, read_small_file};
use classvault_jvm::split_options;

use crate::secrets::Variable;

/// How the options start that set memory and the garbage collector.
const TUNING: [&str; 6] = ["-Xlog:gc", "-Xmn", "-Xms", "-Xmx", "-Xss", "-verbose:gc"];

/// How the names start of the `-XX:` flags that do.
const TUNING_FLAGS: &str = "ActiveProcessorCount AlwaysPreTouch CompressedClassSpaceSize \
    ConcGCThreads DisableExplicitGC ExitOnOutOfMemoryError ExplicitGCInvokesConcurrent G1 \
    GCTimeRatio InitialHeapSize InitialRAM InitiatingHeapOccupancyPercent MaxDirectMemorySize \
    MaxGCPauseMillis MaxHeap MaxMetaspace MaxNewSize MaxRAM MaxTenuringThreshold MetaspaceSize \
    MinHeap MinRAM NewRatio NewSize ParallelGCThreads ParallelRefProcEnabled ReservedCodeCacheSize \
    Shenandoah SoftMaxHeapSize SurvivorRatio ThreadStackSize UseCompactObjectHeaders \
    UseCompressedOops UseConcMarkSweepGC UseContainerSupport UseG1GC UseLargePages UseNUMA \
    UseParallelGC UseSerialGC UseShenandoahGC UseStringDeduplication UseTransparentHugePages UseZGC \
    ZCollectionInterval ZGenerational ZUncommit";

/// The JDK's own properties can load code or open a management port.
const JDK_PROPERTIES: [&str; 4] = ["com.sun.", "java.", "jdk.", "sun."];

/// Those among them that do neither.
const HARMLESS_PROPERTIES: &str = "java.awt.headless java.io.tmpdir java.locale. java.net.prefer \
    java.net.useSystemProxies java.security.egd java.security.krb5. java.util.concurrent. \
    java.util.logging. java.util.prefs. jdk.http jdk.nio.maxCachedBufferSize jdk.tls. \
    jdk.virtualThreadScheduler. sun.java2d. sun.net.client. sun.net.inetaddr. sun.stderr.encoding \
    sun.stdout.encoding";

/// The options in a file that has one on each line, if there is such a file.
pub(crate) fn of_file(path: &Path) -> Result<Vec<OsString>> {
    if !path.exists() {
        return Ok(Vec::new());
    }
    let bytes = read_small_file(path, MAX_CREDENTIAL_FILE_BYTES)?;
    let lines = decode(&bytes, path.display())?.lines().map(str::trim);
    let options = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    Ok(options.map(Into::into).collect())
}

/// Takes the JVM's variables out of the environment, where it would read them itself, and puts
/// their options around `given` as it would. No other thread may exist.
pub(crate) fn with_variables(given: Vec<OsString>) -> Result<Vec<OsString>> {
    let take = |name| {
        let value = Variable(name).take().unwrap_or_default();
        split_options(name, decode(&value, name)?)
    };
    let before = [take("JAVA_TOOL_OPTIONS")?, take("JDK_JAVA_OPTIONS")?].concat();
    Ok([before, given, take("_JAVA_OPTIONS")?].concat())
}

/// Whether an option only sets memory, the garbage collector or a harmless property.
pub(crate) fn is_tuning(option: &str) -> bool {
    let is_among = |name: &str, starts: &str| starts.split(' ').any(|it| name.starts_with(it));
    if let Some(property) = option.strip_prefix("-D") {
        let is_jdks = JDK_PROPERTIES.iter().any(|it| property.starts_with(it));
        return !is_jdks || is_among(property, HARMLESS_PROPERTIES);
    }
    match option.strip_prefix("-XX:") {
        Some(flag) => is_among(flag.trim_start_matches(['+', '-']), TUNING_FLAGS),
        None => TUNING.iter().any(|start| option.starts_with(start)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_memory_the_collector_and_harmless_properties_are_tuning() {
        let taken =
            "-Xmx1g -XX:+UseZGC -XX:MaxRAMPercentage=75 -Dserver.port=1 -Djava.io.tmpdir=/t";
        assert!(taken.split(' ').all(is_tuning));
        let refused = "-javaagent:a -agentlib:jdwp -Xrunjdwp -Xbootclasspath/a:a -XX:Flags=a @a a \
            -XX:VMOptionsFile=a -XX:-DisableAttachMechanism -XX:+HeapDumpBeforeFullGC -XX:OnError=a \
            -XX:ArchiveClassesAtExit=a -XX:SharedArchiveFile=a --patch-module=a -Djava.ext.dirs=a \
            -Dcom.sun.management.jmxremote -Djava.library.path=a -Dsun.boot.library.path=a";
        assert_eq!(refused.split(' ').find(|it| is_tuning(it)), None);
    }
}
