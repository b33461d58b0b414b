//! Keeps the library mapped for good.

fn main() {
    // A JVM unloads a library with its class loader, while threads of the library's may remain.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
