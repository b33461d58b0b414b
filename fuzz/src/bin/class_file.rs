//! Class files, through definition, verification and resolution.
#![no_main]

use std::sync::LazyLock;

use classvault::{ClassLoader, Content};
use classvault_providers::jdk::JavaHome;
use pollster::block_on;

static JDK: LazyLock<ClassLoader> =
    LazyLock::new(|| block_on(JavaHome::find(None).unwrap().platform_loader()).unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let loader = ClassLoader::builder("fuzz").parent(JDK.clone()).build();
    if let Ok(class) = block_on(loader.define_class(None, Content::unsigned(input.to_vec()), None))
    {
        let _ = block_on(loader.resolve_class(&class));
    }
});
