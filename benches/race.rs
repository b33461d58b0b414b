//! Timing whole processes against each other.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use classvault_test_support::{Run, Sandbox};

/// Each race gets about this long, within the bounds on its rounds.
const TIME_PER_RACE: Duration = Duration::from_secs(15);
const FEWEST_ROUNDS: usize = 9;
const MOST_ROUNDS: usize = 61;

/// Does the work once, and gives how long it took and a result that all runners must agree on.
pub type Runner<'a> = Box<dyn FnMut() -> (Duration, String) + 'a>;

/// Times a command from its start to its exit. Its result is its output, less any lines with times.
pub fn process<'a>(mut command: Command) -> Runner<'a> {
    Box::new(move || {
        let (time, output) = timed(|| command.succeeds());
        (
            time,
            output
                .lines()
                .filter(|line| !line.ends_with(" ms)"))
                .collect(),
        )
    })
}

/// The same for a tool whose output is its own, and whose exit code says that it worked.
pub fn tool<'a>(mut command: Command) -> Runner<'a> {
    Box::new(move || (timed(|| command.succeeds()).0, String::new()))
}

/// Adds up the times, and gives the second one's result.
pub fn in_turn<'a>(mut first: Runner<'a>, mut second: Runner<'a>) -> Runner<'a> {
    Box::new(move || {
        let ((before, _), (after, result)) = (first(), second());
        (before + after, result)
    })
}

/// Removes what each round leaves in a folder, so that the next one starts cold too.
pub fn then_removing(mut runner: Runner<'_>, folder: PathBuf) -> Runner<'_> {
    Box::new(move || {
        let result = runner();
        std::fs::remove_dir_all(&folder).unwrap();
        result
    })
}

pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed(), result)
}

/// Runs a command once, and gives the most memory that it had resident.
pub fn peak_megabytes(sandbox: &Sandbox, command: &Command) -> u64 {
    let mut watched = sandbox.command("/usr/bin/time");
    watched.args(["-f", "%M", "-o", "peak"]);
    watched.arg(command.get_program()).args(command.get_args());
    watched.succeeds();
    let kibibytes = String::from_utf8(sandbox.read("peak")).unwrap();
    kibibytes.trim().parse::<u64>().unwrap() * 1024 / 1_000_000
}

/// What classvault must reach against a peer.
#[derive(Clone, Copy)]
pub enum Target {
    Reference,
    TimesAsFast(f64),
    MillisecondsSlower(f64),
}

/// The middle of some measurements.
#[derive(Clone, Copy)]
pub struct Spread {
    pub median: f64,
    /// Half the distance between the quartiles.
    pub deviation: f64,
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let quartile = |number: usize| values[(values.len() - 1) * number / 4];
        Self {
            median: quartile(2),
            deviation: (quartile(3) - quartile(1)) / 2.0,
        }
    }
}

/// classvault against one peer. Times are in milliseconds.
pub struct Comparison {
    pub work: String,
    pub peer: &'static str,
    pub target: Target,
    pub ours: Spread,
    pub theirs: Spread,
    /// The peer's time over ours within each round, in which the machine's drift cancels.
    pub ratio: Spread,
}

/// Runs classvault and its peers in turn, round after round, so that drift affects all alike. The
/// first round warms the disk cache and is not counted.
pub fn race<'a>(
    work: &str,
    ours: Runner<'a>,
    peers: Vec<(&'static str, Target, Runner<'a>)>,
) -> Vec<Comparison> {
    let (labels, mut runners): (Vec<_>, Vec<_>) = peers
        .into_iter()
        .map(|(peer, target, runner)| ((peer, target), runner))
        .unzip();
    runners.insert(0, ours);
    let mut round = || -> Vec<f64> {
        let (times, results): (Vec<_>, Vec<_>) = runners.iter_mut().map(|run| run()).unzip();
        assert!(
            results.iter().all(|result| *result == results[0]),
            "{work}: {results:?}"
        );
        times.iter().map(|time| time.as_secs_f64() * 1e3).collect()
    };
    round();
    let (start, mut rounds) = (Instant::now(), Vec::new());
    while rounds.len() < FEWEST_ROUNDS
        || (rounds.len() < MOST_ROUNDS && start.elapsed() < TIME_PER_RACE)
    {
        rounds.push(round());
    }
    let spread = |runner: usize| Spread::of(rounds.iter().map(|round| round[runner]));
    let compare = |((peer, target), runner)| Comparison {
        work: work.to_owned(),
        peer,
        target,
        ours: spread(0),
        theirs: spread(runner),
        ratio: Spread::of(rounds.iter().map(|round| round[runner] / round[0])),
    };
    labels.into_iter().zip(1..).map(compare).collect()
}
