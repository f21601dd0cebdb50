//! The validator can fail: it proves no function that running shows to be miscompiled.
//!
//! Each case is a random function with branches, and the optimiser's output with one instruction
//! mutated. The long run is `cargo test -p verify --test mutated -- --ignored --nocapture`.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use eval::{Verdict, module_refines};
use fastrand::Rng;
use hunt::Generator;
use lint::Optimiser;
use patterns::Library;
use rules_dsl::Source;

/// On about how many inputs both versions are run.
const INPUTS: usize = 64;
/// How many cases one run of the validator takes.
const BATCH: usize = 250;

/// Words that can stand for each other.
const KIN: [&str; 11] = [
    "add sub mul shl",
    "and or xor",
    "lshr ashr udiv sdiv",
    "urem srem",
    "zext sext",
    "eq ne ult ule ugt uge slt sle sgt sge",
    "oeq one olt ole ogt oge ord uno",
    "fadd fsub fmul fdiv",
    "smin smax umin umax",
    "ctlz cttz",
    "true false",
];

/// What may be promised after each word.
const PROMISES: [(&str, &str); 9] = [
    ("add sub mul shl trunc", "nsw"),
    ("add sub mul shl trunc getelementptr", "nuw"),
    ("lshr ashr udiv sdiv", "exact"),
    ("or", "disjoint"),
    ("zext uitofp", "nneg"),
    ("icmp", "samesign"),
    ("getelementptr", "inbounds"),
    ("fadd fsub fmul fdiv fcmp fneg", "nnan"),
    ("call", "noundef"),
];

/// A line with one change, if the change that is drawn suits it.
fn mutated(line: &str, rng: &mut Rng) -> Option<String> {
    let is_in_word = |it: char| {
        it.is_alphanumeric() || "%_-".contains(it) || it == '.' && !line.contains("@llvm.")
    };
    let words: Vec<_> = line.split(|it| !is_in_word(it)).filter(|it| !it.is_empty()).collect();
    let place = |word: &str| word.as_ptr() as usize - line.as_ptr() as usize;
    let with = |line: &str, word: &str, new: &str| {
        format!("{}{new}{}", &line[..place(word)], &line[place(word) + word.len()..])
    };
    let has = |list: &str, word| list.split(' ').any(|it| it == word);
    let operands: Vec<_> = words.iter().skip(1).copied().filter(|it| it.starts_with('%')).collect();
    let word = rng.choice(words.iter().copied())?;
    match rng.u32(..12) {
        0..4 => Some(with(
            line,
            word,
            rng.choice(KIN.iter().find(|it| has(it, word))?.split(' ').collect::<Vec<_>>())?,
        )),
        4..7 => Some(with(
            line,
            word,
            &format!(
                "{word} {}",
                rng.choice(PROMISES).filter(|it| has(it.0, word) && !line.contains(it.1))?.1
            ),
        )),
        7..9 => {
            Some(with(line, word, &(word.parse::<i128>().ok()? ^ 1 << rng.u32(..3)).to_string()))
        }
        9 if operands.contains(&word) && word != words[0] => {
            Some(with(line, word, rng.choice(["undef", "poison", "zeroinitializer"])?))
        }
        10 if rng.bool() => match operands[..] {
            [.., a, b] => Some(with(&with(line, b, a), a, b)),
            _ => None,
        },
        11 => matches!(word, "call" | "store").then(String::new).filter(|_| !line.contains(" = ")),
        _ => None,
    }
}

fn mutant(module: &str, rng: &mut Rng) -> Option<String> {
    let mut lines: Vec<_> = module.lines().map(String::from).collect();
    let (at, line) = (0..1000).find_map(|_| {
        let at = rng.usize(..lines.len());
        mutated(&lines[at], rng)
            .filter(|new| lines[at].starts_with("  ") && *new != lines[at])
            .map(|new| (at, new))
    })?;
    lines[at] = line;
    Some(lines.join("\n") + "\n")
}

/// How many cases had each verdict of the validator, by whether running showed a difference.
fn tally(count: usize) -> BTreeMap<(bool, String), usize> {
    let written: Vec<_> = Library::SOURCES
        .iter()
        .flat_map(|&(name, text)| rules_dsl::load(&Source::new(name, text)))
        .collect();
    let generator = Generator::new(written.iter().flat_map(|rule| rule.members.iter().flatten()));
    let optimiser = Optimiser::new(patterns::for_llvm());
    let mut cases = (0..).filter_map(|seed| {
        let before = Some(generator.function(seed))
            .filter(|it| it.contains("br i1") || it.contains("switch"))?;
        let after = mutant(&optimiser.run(&before).unwrap().text, &mut Rng::with_seed(seed))?;
        let differs =
            matches!(module_refines(&before, &after, INPUTS, seed).ok()?, Verdict::Differs(_));
        Some((format!("{seed}.ll"), ([before, after], differs)))
    });
    let (mut tally, mut done, mut wrong) = (BTreeMap::new(), 0, Vec::new());
    while done < count {
        let batch: BTreeMap<_, _> = cases.by_ref().take(BATCH.min(count - done)).collect();
        let folder = tempfile::tempdir().unwrap();
        for (side, version) in ["before", "after"].into_iter().enumerate() {
            let path = folder.path().join(version);
            fs::create_dir(&path).unwrap();
            batch
                .iter()
                .for_each(|(name, case)| fs::write(path.join(name), &case.0[side]).unwrap());
        }
        let arguments = ["before", "--after", "after", "--json", "--timeout", "1", "-j1"];
        let output = Command::new(env!("CARGO_BIN_EXE_peep-verify"))
            .args(arguments)
            .current_dir(&folder)
            .output()
            .unwrap();
        let lines = String::from_utf8(output.stdout).unwrap();
        assert_eq!(
            lines.lines().count(),
            batch.len(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        for line in lines.lines() {
            let report: serde_json::Value = serde_json::from_str(line).unwrap();
            let [file, verdict] = ["file", "verdict"].map(|key| report[key].as_str().unwrap());
            let (name, ([before, after], differs)) =
                batch.get_key_value(&file["before/".len()..]).unwrap();
            wrong.extend(
                (*differs && verdict == "proved").then(|| format!("{name}\n{before}\n{after}")),
            );
            // A mutation may leave the function ill-formed.
            if verdict != "invalid" {
                *tally.entry((*differs, verdict.to_string())).or_default() += 1;
                done += 1;
            }
        }
    }
    assert!(wrong.is_empty(), "proved, though running shows a difference:\n{}", wrong.join("\n"));
    tally
}

#[test]
fn a_few_mutants() {
    let tally = tally(200);
    assert!(
        tally[&(true, "refuted".into())] > 50 && tally[&(false, "proved".into())] > 20,
        "{tally:?}"
    );
}

#[test]
#[ignore = "takes minutes"]
fn ten_thousand_mutants() {
    for ((differs, verdict), count) in tally(10_000) {
        println!(
            "{count:5} {verdict} where running shows {} difference",
            if differs { "a" } else { "no" }
        );
    }
}
