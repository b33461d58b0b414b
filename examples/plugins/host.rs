//! Calls the plugin at a URL until a new release has replaced it. `examples/plugins/run rust`
//! starts it with the URL, the publisher's certificate, a reader key and the API's class path.

use std::error::Error;
use std::time::Duration;

use classvault_jvm::{PluginHost, start_jvm};
use classvault_providers::jdk::JavaHome;
use classvault_providers::keys::ReaderKey;
use classvault_providers::location;
use classvault_providers::open::Opener;
use jni::objects::{JObject, JString};
use jni::{Env, jni_sig, jni_str};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [url, certificate, key, api] = &arguments[..] else {
        return Err("usage: plugin_host URL CERTIFICATE KEY CLASS_PATH".into());
    };
    let mut opener = Opener::default();
    opener.trust.add_file(certificate.as_ref())?;
    opener.keys.add_key(ReaderKey::read(key.as_ref())?);

    let class_path = format!("-Djava.class.path={api}");
    let vm = start_jvm(&JavaHome::find(None)?, &[class_path.into()])?;
    let host = PluginHost::builder(opener)
        .poll_interval(Duration::from_millis(500))
        .listener(|event| println!("{event}"))
        .build(&vm)?;
    host.watch(&location::parse(url)?)?;

    let plugin = host.plugins()?.remove(0);
    let mut is_swapped = false;
    while !is_swapped {
        is_swapped = plugin.generation()? > 1;
        println!("{}", plugin.call("example.Greeter", greet)?);
        std::thread::sleep(Duration::from_millis(300));
    }
    Ok(())
}

fn greet(env: &mut Env<'_>, greeter: &JObject<'_>) -> jni::errors::Result<String> {
    let (name, signature) = (env.new_string("world")?, jni_sig!((JString) -> JString));
    let greeting = env.call_method(greeter, jni_str!("greet"), signature, &[(&name).into()])?;
    env.cast_local::<JString>(greeting.l()?)?.try_to_string(env)
}
