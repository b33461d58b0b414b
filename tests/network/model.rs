//! The delivery rules as a model: random histories of publishing, faults and starts.

use std::time::Duration;
use std::{fs, thread};

use classvault::{Bytes, Url};
use classvault_providers::remote::FetchMode::{Background, First};
use classvault_providers::vault::Vault;
use classvault_test_support::Run;
use fastrand::Rng;

use crate::fixture::{App, Client, PART_BYTES, part, read};
use crate::server::{Fault, Reply, Server};

const PARTS: usize = 4;
const STEPS: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Network {
    Healthy,
    /// Every reply is of this earlier release.
    StaleEdge(usize),
    /// Each reply is of the last release or the one before.
    MidDeploy,
    Outage,
    LoginPage,
    /// The server goes away after this many requests, in the middle of the last.
    CutAfter(usize),
}

struct World<'a> {
    random: Rng,
    releases: &'a [(App, Bytes)],
    /// How many of them have been published.
    published: usize,
    network: Network,
    server: Server,
    url: Url,
    client: Client,
    running: Vec<Vault>,
    highest_run: u64,
    had_whole: bool,
}

impl World<'_> {
    fn step(&mut self) -> &'static str {
        match self.random.u8(..10) {
            0 | 1 => {
                self.published = self.releases.len().min(self.published + 1);
                "publish"
            }
            2 | 3 => {
                let (earlier, requests) =
                    (self.random.usize(..self.published), self.random.usize(..3));
                let all = [
                    Network::Healthy,
                    Network::StaleEdge(earlier),
                    Network::MidDeploy,
                    Network::Outage,
                    Network::LoginPage,
                    Network::CutAfter(requests),
                ];
                self.network = self.random.choice(all).unwrap();
                "change the network"
            }
            4 => {
                self.serve();
                let process = self.client.sandbox.open("fetch", self.url.as_str()).start();
                thread::sleep(Duration::from_millis(self.random.u64(..40)));
                drop(process);
                "kill a fetch"
            }
            5 => {
                self.running
                    .truncate(self.random.usize(..=self.running.len()));
                self.client.cache().clean().unwrap();
                self.had_whole = false;
                "clean"
            }
            _ => {
                self.start();
                "start"
            }
        }
    }

    fn serve(&mut self) {
        let files = Vec::from_iter(
            self.releases[..self.published]
                .iter()
                .map(|it| it.1.clone()),
        );
        let (network, mut random) = (self.network, self.random.fork());
        self.server.script(move |request, reply| {
            let last = files.len() - 1;
            let served = match network {
                Network::StaleEdge(earlier) => earlier,
                Network::MidDeploy => last.saturating_sub(random.usize(..2)),
                _ => last,
            };
            *reply = Reply::of(request, files[served].clone(), &format!("\"{served}\""));
            match network {
                Network::Outage => reply.busy(),
                Network::LoginPage => *reply = Reply::of(request, "<html>".into(), "\"page\""),
                Network::CutAfter(count) if request.number > count => reply.busy(),
                Network::CutAfter(count) if request.number == count => {
                    reply.fault = Some(Fault::CutAfter(random.usize(..2 * PART_BYTES)));
                }
                _ => {}
            }
        });
    }

    fn start(&mut self) {
        self.serve();
        self.client.options.fetch = self.random.choice([Background, Background, First]).unwrap();
        let vault = match self.client.open(&self.url) {
            Ok(vault) => vault,
            Err(error) => {
                let must_start = self.had_whole || self.network == Network::Healthy;
                return assert!(!must_start, "{error}");
            }
        };
        let serial = vault.release().header().serial;
        assert!(serial >= self.highest_run, "an older release ran");
        assert!(self.network != Network::Healthy || serial == self.published as u64);
        self.highest_run = serial;
        let short_or_long = self.random.usize(..=PARTS);
        assert!(self.reads_its_own(&vault, short_or_long) || !self.had_whole);
        if self.had_whole && self.random.bool() {
            self.running.push(vault);
        }
    }

    /// Whether all of the first parts can be read. One of another release is a panic.
    fn reads_its_own(&self, vault: &Vault, parts: usize) -> bool {
        let (app, _) = &self.releases[vault.release().header().serial as usize - 1];
        (0..parts).map(part).all(|path| {
            let bytes = read(vault, &path);
            bytes
                .inspect(|it| assert!(*it == app.entries[&path], "releases mixed"))
                .is_ok()
        })
    }

    /// Starts offline from a copy of the client's files, so that looking changes nothing.
    fn check(&mut self) {
        let (mut copy, home) = (Client::new(First), self.client.sandbox.path(""));
        for file in walkdir::WalkDir::new(&home).into_iter().flatten() {
            if let Ok(bytes) = fs::read(file.path()) {
                copy.sandbox
                    .write(file.path().strip_prefix(&home).unwrap(), bytes);
            }
        }
        copy.options.offline = true;
        match copy.open(&self.url) {
            Ok(vault) => {
                assert!(vault.release().header().serial >= self.highest_run);
                assert!(self.reads_its_own(&vault, PARTS));
                self.had_whole = true;
            }
            Err(error) => assert!(!self.had_whole, "the whole release is lost: {error}"),
        }
    }
}

#[test]
fn no_history_goes_back_mixes_releases_or_loses_a_whole_one() {
    let first = App::of(PARTS).starting_with([1]);
    let apps = std::iter::successors(Some(first), |app| {
        Some(app.changing(app.serial as usize * 3 % PARTS))
    });
    let releases = Vec::from_iter(apps.take(8).map(|app| (app.clone(), app.pack())));
    let histories = std::env::var("CLASSVAULT_TEST_HISTORIES").map_or(8, |it| it.parse().unwrap());
    for seed in 0..histories {
        let server = Server::start();
        let mut world = World {
            random: Rng::with_seed(seed),
            releases: &releases,
            published: 1,
            network: Network::Healthy,
            url: server.url("app.vault"),
            server,
            client: Client::new(Background),
            running: Vec::new(),
            highest_run: 0,
            had_whole: false,
        };
        for number in 0..STEPS {
            let step = world.step();
            println!("seed {seed}, step {number}: {step}, {:?}", world.network);
            world.check();
        }
        // Whatever has been published or cleaned since, these started whole and stay so.
        world.network = Network::Outage;
        world.serve();
        assert!(
            world
                .running
                .iter()
                .all(|it| world.reads_its_own(it, PARTS))
        );
    }
}
