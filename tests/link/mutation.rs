//! Damages real class files at random, and compares the verdicts with HotSpot's.

use std::collections::BTreeMap;
use std::ops::Range;

use classvault::classfile::ClassFile;
use classvault_test_support::Jdk;
use fastrand::Rng;
use pollster::block_on;

use crate::hotspot::{Libraries, OK, Question};
use crate::libraries::sample;
use crate::support::is_full_size;

const SEED: u64 = 20_270_102;
const MUTATIONS_PER_CLASS: usize = 8;
/// Larger classes take longer and are no more varied at the place that is changed.
const LARGEST_CLASS: usize = 20_000;

#[test]
fn mutated_classes_are_accepted_and_refused_as_by_hotspot() {
    let count = if is_full_size() { 40_000 } else { 4_000 };
    for jdk in Jdk::standard_and_newest() {
        let release = jdk.release;
        let libraries = Libraries::open(jdk, sample());
        let questions = mutants(&libraries, count);
        let (mut verdicts, mut disagreements, mut other_errors) =
            (BTreeMap::<_, usize>::new(), 0, 0);
        for (number, (question, theirs)) in questions
            .iter()
            .zip(libraries.ask_hotspot(&questions))
            .enumerate()
        {
            let ours = libraries.ask_classvault(question);
            if ours.verdict != theirs.verdict {
                let disagrees = ours.verdict == OK || theirs.verdict == OK;
                *(if disagrees {
                    &mut disagreements
                } else {
                    &mut other_errors
                }) += 1;
                println!(
                    "mutant {number} of {}\n  classvault: {ours:.300?}\n  HotSpot: {theirs:.300?}",
                    question.name
                );
            }
            *verdicts.entry(theirs.verdict).or_default() += 1;
        }
        println!(
            "JDK {release}: of {count}, {disagreements} disagree and {other_errors} get another error; {verdicts:?}"
        );
        assert!(disagreements == 0 && other_errors * 100 <= count);
        for verdict in [OK, "ClassFormatError", "VerifyError"] {
            assert!(verdicts[verdict] > count / 10, "{verdicts:?}");
        }
    }
}

fn mutants(libraries: &Libraries, count: usize) -> Vec<Question> {
    let jars: Vec<_> = libraries
        .class_names()
        .filter(|names| names.len() > 80)
        .collect();
    let (mut rng, mut mutants) = (Rng::with_seed(SEED), Vec::new());
    while mutants.len() < count {
        let jar = &jars[rng.usize(..jars.len())];
        let name = rng.choice(jar).unwrap();
        let Ok(class) = block_on(libraries.loader.load_class(name, false)) else {
            continue;
        };
        let original = Question {
            name: name.clone(),
            bytes: class.bytes().to_vec(),
        };
        // A class that needs its package's other classes cannot stand alone in a loader.
        if original.bytes.len() <= LARGEST_CLASS
            && libraries.ask_classvault(&original).verdict == OK
        {
            let regions = Regions::of(&original.bytes);
            let mutant = |_| Question {
                name: name.clone(),
                bytes: regions.mutate(&original.bytes, &mut rng),
            };
            mutants.extend((0..MUTATIONS_PER_CLASS).map(mutant));
        }
    }
    mutants
}

/// Most of a class file is text, so changes are aimed: each list is equally likely.
struct Regions([Vec<Range<usize>>; 5]);

impl Regions {
    fn of(bytes: &[u8]) -> Self {
        let file = ClassFile::parse(bytes).unwrap();
        let members = || file.fields().chain(file.methods());
        let mut declarations: Vec<_> = members()
            .map(|member| member.offset..member.offset + 8)
            .collect();
        declarations.extend(
            file.attributes()
                .map(|each| each.offset - 6..each.offset + each.body.len()),
        );
        let (mut instructions, mut tables) = (Vec::new(), Vec::new());
        for attribute in members().flat_map(|member| member.attributes) {
            if file.pool().utf8(attribute.name) == Some(b"Code") {
                let start = attribute.offset + 8;
                let end =
                    start + u32::from_be_bytes(attribute.body[4..8].try_into().unwrap()) as usize;
                instructions.push(start..end);
                tables.extend([
                    attribute.offset..attribute.offset + 4,
                    end..attribute.offset + attribute.body.len(),
                ]);
            }
        }
        let whole = std::iter::once(0..bytes.len()).collect();
        Self([
            whole,
            declarations,
            instructions.clone(),
            instructions,
            tables,
        ])
    }

    fn mutate(&self, original: &[u8], rng: &mut Rng) -> Vec<u8> {
        let mut bytes = original.to_vec();
        // An older version sends the same code through the other verifier, or through both.
        if rng.u8(..6) == 0 {
            bytes[7] = bytes[7].min(rng.u8(48..=50));
        }
        let list = rng
            .choice(&self.0)
            .filter(|list| !list.is_empty())
            .unwrap_or(&self.0[0]);
        let positions: Vec<_> = list.iter().cloned().flatten().collect();
        let [at, other] = [(); 2].map(|()| positions[rng.usize(..positions.len())]);
        while bytes[at] == original[at] {
            bytes[at] = match rng.u8(..5) {
                0 => rng.u8(..),
                1 => bytes[at] ^ 1 << rng.u8(..8),
                2 => bytes[at].wrapping_add(1),
                3 => bytes[at].wrapping_sub(1),
                _ => bytes[other],
            };
        }
        bytes
    }
}
