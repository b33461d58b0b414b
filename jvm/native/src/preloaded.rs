//! What makes the library a launcher, for `Packer`'s training run. It is then preloaded into `java`,
//! so that the process finds these functions first. Otherwise it finds the C library's.

use std::env;
use std::ffi::c_int;
use std::path::PathBuf;

use classvault_jvm::Launcher;
use classvault_providers::config::Config;

/// What the `java` command's `main` calls. This runs the configuration file that is its argument.
#[unsafe(no_mangle)]
extern "C" fn JLI_Launch() -> c_int {
    let preloads = env::var("LD_PRELOAD").unwrap_or_default();
    // SAFETY: the process has no other thread yet. The application's children are not to get this.
    unsafe {
        match preloads.split_once(':') {
            Some((_, others)) if !others.is_empty() => env::set_var("LD_PRELOAD", others),
            _ => env::remove_var("LD_PRELOAD"),
        }
    }
    let path = PathBuf::from(env::args_os().nth(1).unwrap_or_default());
    let outcome = std::panic::catch_unwind(|| {
        let config = Config::read(&path)?;
        let opener = config.opener()?;
        Launcher::new(config, opener).run()
    });
    let code = outcome.map(|it| it.inspect_err(|error| eprintln!("classvault: {error}")));
    code.map_or(1, |it| it.map_or(1, Into::into))
}

/// Exports the overlay's hooks under the C library's names, as `cli/build.rs` does for the
/// executables. A linker would hide such aliases in a library, so each is a jump.
#[cfg(all(
    target_env = "gnu",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod hooks {
    use std::ffi::c_char;
    use std::{mem, ptr};

    type RealPath = unsafe extern "C" fn(*const c_char, *mut c_char) -> *mut c_char;

    unsafe extern "C" {
        fn classvault_realpath(path: *const c_char, buffer: *mut c_char) -> *mut c_char;
    }

    // The library's calls of a name that it exports ask for no version, and would get glibc's oldest
    // `realpath`, which takes no null buffer. So they come to the function below.
    std::arch::global_asm!(".protected realpath");

    #[unsafe(no_mangle)]
    unsafe extern "C" fn realpath(path: *const c_char, buffer: *mut c_char) -> *mut c_char {
        // SAFETY: the C library has this symbol, with this type and this function's contract.
        unsafe {
            let first = libc::dlsym(libc::RTLD_DEFAULT, c"realpath".as_ptr());
            match ptr::addr_eq(first, realpath as *const ()) {
                true => classvault_realpath(path, buffer),
                false => mem::transmute::<*mut libc::c_void, RealPath>(first)(path, buffer),
            }
        }
    }

    macro_rules! export {
        ($($hook:literal: $($name:ident)+;)+) => {$($(
            #[unsafe(no_mangle)]
            #[unsafe(naked)]
            extern "C" fn $name() {
                // The hook finds the caller's arguments, and returns to it.
                std::arch::naked_asm!(
                    #[cfg(target_arch = "x86_64")]
                    concat!("jmp classvault_", $hook),
                    #[cfg(target_arch = "aarch64")]
                    concat!("b classvault_", $hook),
                )
            }
        )+)+};
    }

    export! {
        "access": access;
        "closedir": closedir;
        "fdopendir": fdopendir;
        "fopen": fopen fopen64;
        "lstat": lstat lstat64;
        "lxstat": __lxstat __lxstat64;
        "mkdir": mkdir;
        "open": open open64 __open_2 __open64_2;
        "opendir": opendir;
        "readdir": readdir readdir64;
        "readdir_r": readdir_r readdir64_r;
        "realpath": __realpath_chk;
        "rename": rename;
        "stat": stat stat64;
        "statx": statx;
        "xstat": __xstat __xstat64;
    }
}
