//! What `classvault launcher` copies, and attaches an application to. It is in this package so that
//! it is linked and installed as `classvault` is.

fn main() -> std::process::ExitCode {
    classvault_launcher::main()
}
