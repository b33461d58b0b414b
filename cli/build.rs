//! Exports the launcher's JVMTI entry point, which the JVM looks up in the executable.

const SYMBOL: &str = "Agent_OnLoad_classvault";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let flag = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos") => "-Wl,-export_dynamic".to_owned(),
        Ok("windows") => format!("/EXPORT:{SYMBOL}"),
        _ => format!("-Wl,--export-dynamic-symbol={SYMBOL}"),
    };
    println!("cargo::rustc-link-arg-bins={flag}");
}
