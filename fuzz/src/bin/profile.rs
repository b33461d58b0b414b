//! Profiles, and the other files that people write line by line.
#![no_main]

use classvault::Url;
use classvault::link::parse_name_list;
use classvault_fuzz::on_disk;
use classvault_providers::profile;
use classvault_providers::remote::Credentials;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let _ = profile::read(on_disk(input));
    let _ = parse_name_list(input, "input");
    let locations = [Url::parse("https://example.com/a.vault").unwrap()];
    let _ = Credentials::parse(&String::from_utf8_lossy(input), "input", &locations);
});
