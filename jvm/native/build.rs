//! Binds the library's own calls of the file hooks to itself. They name no version, and would
//! otherwise get glibc's oldest `realpath`, which takes no null buffer.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        println!("cargo::rustc-link-arg-cdylib=-Wl,-Bsymbolic-functions");
    }
}
