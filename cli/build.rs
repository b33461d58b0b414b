//! Exports what the JVM looks up in the executable: the launcher's JVMTI entry point, and on Linux
//! the functions through which it sees members as files.

const SYMBOL: &str = "Agent_OnLoad_classvault";

/// What `classvault_jvm::export_file_hooks` defines.
const FILE_HOOKS: &str = "__lxstat __lxstat64 __open64_2 __open_2 __realpath_chk __xstat __xstat64 \
    access closedir fdopendir fopen fopen64 lstat lstat64 mkdir open open64 opendir readdir readdir64 \
    readdir64_r readdir_r realpath rename stat stat64 statx";

/// MinGW's linker takes exports only from a file.
fn on_windows() -> String {
    if std::env::var("CARGO_CFG_TARGET_ENV").as_deref() == Ok("msvc") {
        return format!("/EXPORT:{SYMBOL}");
    }
    let file = std::env::var("OUT_DIR").expect("Cargo sets it") + "/exports.def";
    std::fs::write(&file, format!("EXPORTS\n{SYMBOL}\n")).expect("the folder is writable");
    file
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let flag = match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("macos") => "-Wl,-export_dynamic".to_owned(),
        Ok("windows") => on_windows(),
        _ => format!("-Wl,--export-dynamic-symbol={SYMBOL}"),
    };
    println!("cargo::rustc-link-arg-bins={flag}");

    let target =
        ["OS", "ENV", "POINTER_WIDTH"].map(|it| std::env::var(format!("CARGO_CFG_TARGET_{it}")));
    if target.map(Result::unwrap_or_default) == ["linux", "gnu", "64"] {
        for name in FILE_HOOKS.split(' ') {
            println!("cargo::rustc-link-arg-bins=-Wl,--export-dynamic-symbol={name}");
        }
    }
}
