//! Exports what the JVM looks up in the executable: the launcher's JVMTI entry point, and on Linux
//! the functions through which it sees members as files.

const SYMBOL: &str = "Agent_OnLoad_classvault";

/// Each of the launcher's hooks, with the names that the C library has for that function.
/// `jvm/native/src/preloaded.rs` exports the same from the library.
const HOOKS: [(&str, &str); 16] = [
    ("access", "access"),
    ("closedir", "closedir"),
    ("fdopendir", "fdopendir"),
    ("fopen", "fopen fopen64"),
    ("lstat", "lstat lstat64"),
    ("lxstat", "__lxstat __lxstat64"),
    ("mkdir", "mkdir"),
    ("open", "open open64 __open_2 __open64_2"),
    ("opendir", "opendir"),
    ("readdir", "readdir readdir64"),
    ("readdir_r", "readdir_r readdir64_r"),
    ("realpath", "realpath __realpath_chk"),
    ("rename", "rename"),
    ("stat", "stat stat64"),
    ("statx", "statx"),
    ("xstat", "__xstat __xstat64"),
];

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
        for (hook, names) in HOOKS {
            for name in names.split(' ') {
                println!(
                    "cargo::rustc-link-arg-bins=-Wl,--defsym={name}=classvault_{hook},--export-dynamic-symbol={name}"
                );
            }
        }
    }
}
