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

classvault_jvm::export_file_hooks!();
