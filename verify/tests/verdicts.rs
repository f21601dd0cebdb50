//! Rules get the verdicts that they must, with messages that say why.

use std::fs;
use std::path::Path;

use rules_dsl::{Source, load};
use verify::{Prover, Verdict};

fn assert_folder(folder: &str, expected: Verdict) {
    let (prover, mut count) = (Prover::default(), 0);
    for entry in fs::read_dir(Path::new("tests/data").join(folder)).unwrap() {
        let path = entry.unwrap().path();
        let source = Source::new(path.display().to_string(), fs::read_to_string(&path).unwrap());
        for written in load(&source) {
            let report = prover.check(&written);
            let message = report.diagnostic.map(|it| it.render(&source)).unwrap_or_default();
            assert_eq!(report.verdict, expected, "{} in {}\n{message}", written.name, source.name);
            count += 1;
        }
    }
    assert!(count >= 3, "{folder} has {count} rules");
}

#[test]
fn real_miscompiles_are_refuted() {
    assert_folder("miscompiles/wrong", Verdict::Refuted);
}

#[test]
fn their_repairs_are_proved() {
    assert_folder("miscompiles/right", Verdict::Proved);
}

#[test]
fn each_folder_gets_its_verdict() {
    assert_folder("prover/proved", Verdict::Proved);
    assert_folder("prover/refuted", Verdict::Refuted);
    assert_folder("prover/unknown", Verdict::Unknown);
    assert_folder("prover/invalid", Verdict::Invalid);
}

#[test]
fn division_is_proved_at_every_width() {
    let source = Source::new("", include_str!("data/prover/proved/division.opt"));
    for written in load(&source) {
        let report = Prover::default().check(&written);
        assert_eq!(
            (report.verdict, report.checked.as_str()),
            (Verdict::Proved, "i1-i64, i128 (65 typings)")
        );
    }
}

#[test]
fn a_proof_over_the_reals_says_so_and_allows_only_what_the_flags_do() {
    let source = Source::new("reals.opt", include_str!("data/reals.opt"));
    for written in load(&source) {
        let report = Prover::default().check(&written);
        let message = report.diagnostic.map(|it| it.render(&source)).unwrap_or_default();
        let (expected, _) = written.name.split_once(':').unwrap();
        assert_eq!(report.verdict.to_string(), expected, "{}\n{message}", written.name);
        assert_eq!(report.checked.starts_with("over the reals"), expected == "proved");
    }
}

#[test]
fn messages() {
    let source = Source::new("messages.opt", include_str!("data/messages.opt"));
    let message = |written| {
        let report = Prover::default().check(&written);
        let evidence = report.diagnostic.map_or(report.checked, |it| it.render(&source));
        format!("{} {}\n{evidence}\n", report.verdict, written.name)
    };
    insta::assert_snapshot!(load(&source).into_iter().map(message).collect::<Vec<_>>().join("\n"));
}
