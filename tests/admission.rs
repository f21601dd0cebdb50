//! `peep opt --rules` runs a rule only where it is proved.

mod common;

use std::fs;
use std::path::Path;
use std::process::Command;

use common::{PEEP, Run};
use tempfile::TempDir;

const RIGHT: &str = "Name: right\n%r = sub (add %x, %y), %y\n=>\n%r = %x\n";
const WRONG: &str = "Name: add_is_or\n%r = add %x, %y\n=>\n%r = or %x, %y\n";

/// A folder with its own record of proofs.
struct Bench(TempDir);

impl Bench {
    /// If the prover has not been built, says so.
    fn new() -> Option<Bench> {
        let prover = Path::new(PEEP).with_file_name("peep-verify");
        test_needs::tool(prover).then(|| Bench(TempDir::new().unwrap()))
    }

    /// Runs these rules alone on a function of two arguments. An empty `prover` is the usual one.
    fn opt(&self, rules: &str, ty: &str, options: &[&str], prover: &str) -> Run {
        let module = format!(
            "define {ty} @f({ty} %x, {ty} %y) {{\n  %s = add {ty} %x, %y\n  %r = sub {ty} %s, %y\n  ret {ty} %r\n}}\n"
        );
        fs::write(self.0.path().join("in.ll"), module).unwrap();
        fs::write(self.0.path().join("rules.opt"), rules).unwrap();
        let mut command = Command::new(PEEP);
        command.args(["opt", "in.ll", "--no-builtin", "--rules", "rules.opt"]).args(options);
        command.current_dir(self.0.path()).env("PEEP_CACHE", "cache").env("PEEP_VERIFY", prover);
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

#[test]
fn a_rule_is_proved_once_and_then_needs_no_prover() {
    let Some(bench) = Bench::new() else { return };
    let refused = bench.opt(RIGHT, "i8", &[], "/no/prover");
    assert_eq!((refused.code, refused.out.as_str()), (Some(2), ""));
    assert!(refused.err.contains("./x dist") && refused.err.contains("--unproved"), "{refused:?}");
    for prover in ["", "/no/prover"] {
        let run = bench.opt(RIGHT, "i8", &[], prover);
        assert!(run.err.is_empty() && run.ok().contains("ret i8 %x"));
    }
}

#[test]
fn a_refuted_rule_runs_only_on_request() {
    let Some(bench) = Bench::new() else { return };
    for rules in [WRONG.to_owned(), format!("{RIGHT}\n{WRONG}"), WRONG.to_owned()] {
        let run = bench.opt(&rules, "i8", &["-o", "out.ll"], "");
        assert!(run.code == Some(1) && run.err.contains("`add_is_or` is wrong at i1"), "{run:?}");
        assert!(!bench.0.path().join("out.ll").exists());
    }
    assert!(bench.opt(WRONG, "i8", &["--unproved"], "/no/prover").ok().contains(" or "));
}

#[test]
fn an_unknown_rule_is_refused() {
    let Some(bench) = Bench::new() else { return };
    let rule = "%r = select i1 undef, <vscale x 2 x i8> %x, %y\n=>\n%r = %x\n";
    assert_eq!(bench.opt(rule, "i8", &[], "").code, Some(3));
}

#[test]
fn a_prover_that_fails_admits_nothing() {
    let Some(bench) = Bench::new() else { return };
    // The second only seems to succeed.
    for prover in ["false", "true"] {
        let run = bench.opt(RIGHT, "i8", &[], prover);
        assert!(run.code != Some(0) && run.out.is_empty(), "{run:?}");
    }
}

#[test]
fn a_rule_stops_at_its_bound() {
    let Some(bench) = Bench::new() else { return };
    let bounded = RIGHT.replace("%r = sub", "Bound: 16\n%r = sub");
    for (ty, fires) in [("i16", true), ("<3 x i16>", true), ("i17", false), ("<2 x i64>", false)] {
        assert_eq!(!bench.opt(&bounded, ty, &[], "").ok().contains("sub"), fires, "{ty}");
    }
}

#[test]
fn a_rule_fires_at_every_width_that_its_proof_covers() {
    let Some(bench) = Bench::new() else { return };
    let limited = "Pre: width(%x) != 99\n%r = sub (add %x, %y), %y\n=>\n%r = %x\n";
    let wrong_at_100 =
        "%r = sub (add %x, %y), %y\n=>\n%r = add %x, select(width(%x) != 100, 0, -1)\n";
    let unbounded = RIGHT.replace("%r = sub", "Bound: none\n%r = sub");
    for (rules, ty, options, fires) in [
        (RIGHT, "i100", &[][..], true),
        (RIGHT, "i129", &[], false),
        (RIGHT, "i100", &["--unproved"], false),
        (&unbounded, "<2 x i65>", &["--unproved"], true),
        (limited, "i98", &[], true),
        (limited, "i99", &[], false),
        (wrong_at_100, "i64", &[], true),
        (wrong_at_100, "i101", &[], false),
    ] {
        assert_eq!(!bench.opt(rules, ty, options, "").ok().contains("sub"), fires, "{ty} {rules}");
    }
}
