//! Delivery of a vault whose entry tables lie in chunks of their own.

use classvault::ErrorKind;
use classvault_providers::remote::FetchMode::{Background, Lazy};
use classvault_providers::vault::Block;

use crate::fixture::{App, Client, noise, signed_header};

fn many_entries() -> App {
    let mut app = App::of(0);
    let entry = |n| (format!("p/{}", hex::encode(noise(n, 20))), "text".into());
    app.entries.extend((0..30_000).map(entry));
    app
}

#[test]
fn an_added_entry_brings_a_small_part_of_the_tables() {
    let (app, client) = (many_entries(), Client::new(Background));
    let (server, url) = app.serve();
    client.gets(&url, &app);
    let mut next = app.clone();
    next.serial += 1;
    next.entries.insert("p/8".into(), noise(0, 10));
    let vault = next.pack();
    let tables: u64 = signed_header(&vault)
        .header()
        .index_blocks()
        .iter()
        .map(Block::size)
        .sum();
    server.put("app.vault", vault);
    let fetched = client.gets(&url, &next);
    assert!(
        fetched < tables / 2,
        "{fetched} bytes, with tables of {tables}"
    );
}

#[test]
fn a_lost_table_chunk_is_downloaded_again() {
    let (app, mut client) = (many_entries(), Client::new(Lazy));
    let (_server, url) = app.serve();
    client.gets(&url, &app);
    client.options.offline = true;
    client.gets(&url, &app);

    let lost = hex::encode(signed_header(&app.pack()).header().index_blocks()[2].digest());
    let is_lost = |path: &std::path::PathBuf| path.to_string_lossy().contains(&lost);
    std::fs::remove_file(client.cached_blocks().into_iter().find(is_lost).unwrap()).unwrap();
    client.refuses(&url, ErrorKind::Unreachable, "cache");
    client.options.offline = false;
    client.gets(&url, &app);
}
