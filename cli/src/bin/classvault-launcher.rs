//! What `classvault launcher` copies, and attaches an application to. It is in this package so that
//! it is linked and installed as `classvault` is.

classvault_jvm::export_file_hooks!();

fn main() -> std::process::ExitCode {
    classvault_launcher::main()
}
