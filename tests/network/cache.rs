//! The cache on disk.

use std::fs::{self, File};
use std::time::SystemTime;

use classvault::limits::network::MAX_HELD_BYTES;
use classvault_providers::remote::FetchMode::{Background, First, Lazy};
use classvault_test_support::Run;
use sha2::{Digest, Sha256};

use crate::fixture::{App, Client, PART_BYTES, eventually, file, noise, open, part};
use crate::server::{Fault, Server};

#[test]
fn it_holds_only_ciphertext_under_its_digest() {
    let app = App::of(3);
    let (server, client, vault) = (Server::start(), Client::new(First), app.pack());
    client.gets(&server.put("app.vault", vault.clone()), &app);
    let mut stored = 0;
    for path in client.cached_blocks() {
        let bytes = fs::read(&path).unwrap();
        assert!(path.ends_with(hex::encode(Sha256::digest(&bytes))));
        let plain = &app.entries[&part(0)][1000..1032];
        assert!(!bytes.windows(32).any(|window| window == plain));
        stored += bytes.len();
    }
    assert_eq!(
        stored,
        vault.len() - crate::fixture::signed_header(&vault).bytes().len()
    );
}

#[test]
fn it_heals_whatever_happens_to_its_files() {
    let app = App::of(4);
    let (_server, url) = app.serve();
    let damages: [fn(Vec<u8>) -> Vec<u8>; 3] = [
        |_| Vec::new(),
        |bytes| [&bytes[..], b"x"].concat(),
        |mut bytes| {
            let middle = bytes.len() / 2;
            bytes[middle] ^= 1;
            bytes
        },
    ];
    for mode in [Background, First] {
        let client = Client::new(mode);
        client.gets(&url, &app);
        for (damage, folder) in damages
            .iter()
            .flat_map(|damage| [(damage, "blocks"), (damage, "records")])
        {
            for file in
                fs::read_dir(client.sandbox.path("home/cache/classvault").join(folder)).unwrap()
            {
                let path = file.unwrap().path();
                fs::write(&path, damage(fs::read(&path).unwrap())).unwrap();
            }
            client.gets(&url, &app);
            assert_eq!(client.gets(&url, &app), 0);
        }
    }
}

#[test]
fn cleaning_and_eviction_spare_a_running_release_until_it_ends() {
    let (app, other) = (App::of(4), App::of(4).changing(0).changing(1).changing(2));
    let ((server, url), mut client) = (app.serve(), Client::new(First));
    client.options.cache_limit = 5 * PART_BYTES as u64;
    let vault = client.open(&url).unwrap();
    let cleaned = client.cache().clean().unwrap();
    assert_eq!((cleaned.removed.files, cleaned.in_use.files), (0, 6));
    client.gets(&server.put("other.vault", other.pack()), &other);
    client.assert_notice("needs more for what is in use");
    server.always(Fault::Drop);
    app.assert_all(&vault);
    drop(vault);
    client.cache().clean().unwrap();
    assert_eq!(client.cache().usage().unwrap().files, 0);
}

#[test]
fn it_stays_under_its_limit_and_drops_replaced_blocks_first() {
    let (server, mut client, mut app) = (Server::start(), Client::new(First), App::of(6));
    client.options.cache_limit = 9 * PART_BYTES as u64;
    for _release in 0..8 {
        app = app.changing(0);
        client.gets(&server.put("app.vault", app.pack()), &app);
        assert!(client.cache().usage().unwrap().bytes <= client.options.cache_limit);
    }
    client.options.offline = true;
    client.gets(&server.url("app.vault"), &app);
}

#[test]
fn the_least_recently_used_download_goes_first() {
    let (server, mut client) = (Server::start(), Client::new(First));
    client.options.cache_limit = 250_000;
    let url = |name: &str| server.url(name);
    for (seed, name) in (0..).zip(["a.jar", "b.jar", "c.jar"]) {
        server.put(name, noise(seed, 100_000));
    }
    for name in ["a.jar", "b.jar", "a.jar", "c.jar"] {
        file(&client.opener(), &url(name)).unwrap();
        // File times move in ticks of a few milliseconds.
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let items = client.cache().list().unwrap();
    let kept: Vec<_> = items
        .iter()
        .filter(|item| item.cached > 0)
        .map(|item| &*item.url)
        .collect();
    assert_eq!(kept, [url("c.jar").as_str(), url("a.jar").as_str()]);
}

#[test]
fn a_vault_larger_than_the_cache_runs() {
    let app = App::of(10);
    let (_server, url) = app.serve();
    for mode in [Background, Lazy, First] {
        let mut client = Client::new(mode);
        client.options.cache_limit = 3 * PART_BYTES as u64;
        client.gets(&url, &app);
        assert!(client.cache().usage().unwrap().bytes <= client.options.cache_limit);
    }
}

#[test]
fn an_unusable_cache_is_mentioned_once_and_stops_nothing() {
    let app = App::of(4);
    let (_server, url) = app.serve();
    for mode in [Background, Lazy, First] {
        let mut client = Client::new(mode);
        client.options.cache_dir = Some(client.sandbox.write("a-file", ""));
        client.gets(&url, &app);
        client.assert_notice("going on without the cache");
    }
}

#[test]
fn with_an_unusable_cache_reading_ahead_stops_when_memory_is_full() {
    const BEYOND: u64 = 32 << 20;
    let mut app = App::of(0);
    let large = noise(0, 1 << 18).repeat(((MAX_HELD_BYTES + BEYOND) >> 18) as usize);
    app.entries
        .extend([(part(0), large.into()), (part(1), noise(1, PART_BYTES))]);
    let ((_server, url), mut client) = (app.serve(), Client::new(Background));
    client.options.cache_dir = Some(client.sandbox.write("a-file", ""));
    let opener = client.opener();
    let vault = open(&opener, &url).unwrap();
    eventually("a full memory", || {
        opener.remote.bytes_fetched() >= MAX_HELD_BYTES
    });
    app.assert_part(&vault, 1);
    assert!(opener.remote.bytes_fetched() < MAX_HELD_BYTES + BEYOND / 2);
    app.assert_all(&vault);

    client.options.fetch = First;
    client.refuses(&url, classvault::ErrorKind::Io, "a-file");
}

#[test]
fn what_a_killed_process_left_is_swept_up() {
    let app = App::of(1);
    let ((_server, url), client) = (app.serve(), Client::new(First));
    let [old, young] = ["old", "young"].map(|age| {
        client.sandbox.write(
            format!("home/cache/classvault/partial/classvault-{age}"),
            "x",
        )
    });
    File::open(&old)
        .unwrap()
        .set_modified(SystemTime::UNIX_EPOCH)
        .unwrap();
    client.gets(&url, &app);
    assert_eq!((old.exists(), young.exists()), (false, true));
}

#[test]
fn list_shows_it_and_clean_removes_nothing_else() {
    let app = App::of(4);
    let ((server, url), client) = (app.serve(), Client::new(Lazy));
    let cli = |arguments| client.sandbox.classvault(arguments).succeeds();
    assert!(cli("cache list").ends_with("0 B in 0 files\n"));
    app.assert_part(
        &client.open(&server.url("app.vault?sig=secret")).unwrap(),
        2,
    );
    let listed = cli("cache list");
    assert!(
        listed.starts_with(&format!("{url}  vault app, serial 1, "))
            && listed.contains("25% cached"),
        "{listed}"
    );
    assert!(cli("cache list --cache-dir elsewhere").ends_with("0 files\n"));
    let bystander = client
        .sandbox
        .write("home/cache/classvault/blocks/notes.txt", "mine");
    assert!(cli("cache clean").ends_with("in 3 files\n"));
    assert_eq!(client.cached_blocks(), [bystander]);
}
