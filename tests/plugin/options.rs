//! `PEEP_OPTIONS`.

use std::os::unix::fs::PermissionsExt;

use crate::{Bench, FOLDABLE, finish, prover};

const RIGHT: &str = "Name: mine\nPre: width(%x) > 4\n%r = mul %x, 8\n=>\n%r = shl %x, 3\n";
const WRONG: &str = "Name: product_is_sum\n%r = mul %x, %y\n=>\n%r = add %x, %y\n";

#[test]
fn rules_can_be_turned_off_counted_and_traced() {
    let Some(bench) = Bench::new() else { return };
    let run = bench.opt(
        "--stats --trace --disable mul_by_power_of_two --disable mul_by_sign_bit",
        &[],
        FOLDABLE,
    );
    assert!(run.err.contains("#1 sub_of_nots (rules/sub.opt:"), "{run:?}");
    assert!(run.err.contains("  - %r = sub i32 %not_x, %not_y\n"), "{run:?}");
    assert!(run.err.contains("1 rewrites by 1 rules and folds"), "{run:?}");
    assert!(run.ok().contains("mul i32 %x, 8"));
    for options in ["--no-builtin", "--function g", "--stop-after 0"] {
        assert!(bench.opt(options, &[], FOLDABLE).ok().contains("%not_x = xor"), "{options}");
    }
}

#[test]
fn bad_options_are_the_compilers_error() {
    let Some(bench) = Bench::new() else { return };
    bench.write("empty.c", "");
    bench.write("typo.opt", "%r = ad %x, 0\n=>\n%r = %x\n");
    let cases = [
        ("--statz", "unexpected argument '--statz'"),
        ("--rules", "a value is required"),
        ("--rules 'a", "unclosed quote"),
        ("--rules missing.opt", "cannot read missing.opt"),
        ("--rules typo.opt", "1 rule is invalid"),
        ("--disable nothing", "no rule or fold named `nothing`"),
        ("--emit-rewrites missing/log.opt", "cannot write missing/log.opt"),
        ("--emit-rewrites typo.opt", "something other than a log"),
    ];
    for (options, cause) in cases {
        let clang = |level| finish(bench.clang(options).args([level, "-c", "empty.c"]));
        for run in [bench.opt(options, &[], FOLDABLE), clang("-O0"), clang("-O2")] {
            let is_told = run.err.contains("error: peep: ") && run.err.contains(cause);
            assert!(run.code == Some(1) && is_told, "{options}: {run:?}");
        }
        assert!(!bench.path("empty.o").exists());
    }
}

#[test]
fn a_refuted_rule_stops_the_compiler() {
    let Some(bench) = Bench::with_prover() else { return };
    bench.write("my rules.opt", WRONG);
    let run = bench.opt("--rules 'my rules.opt'", &[], FOLDABLE);
    assert!(run.code == Some(1) && run.err.contains("`product_is_sum` is wrong"), "{run:?}");
    assert!(!run.out.contains("add i32"));
    assert!(bench.opt("--rules 'my rules.opt' --unproved", &[], FOLDABLE).ok().contains("add i32"));
}

#[test]
fn a_prover_that_reads_nothing_is_the_compilers_error() {
    let Some(bench) = Bench::new() else { return };
    let comments = "; More than a pipe holds.\n".repeat(40_000);
    bench.write("long.opt", &format!("{comments}%r = sub (add %x, %y), %y\n=>\n%r = %x\n"));
    bench.write("a.c", "int f(int x) { return x * 8; }");
    let run = finish(
        bench.clang("--rules long.opt").env("PEEP_VERIFY", "false").args(["-O2", "-c", "a.c"]),
    );
    assert!(run.code == Some(1) && run.err.contains("long.opt"), "{run:?}");
}

#[test]
fn of_many_compilers_one_proves_and_all_share_the_log() {
    let Some(bench) = Bench::with_prover() else { return };
    bench.write("mine.opt", RIGHT);
    bench.write(
        "prover",
        &format!("#!/bin/sh\necho >>calls\nexec '{}' \"$@\"\n", prover().display()),
    );
    std::fs::set_permissions(bench.path("prover"), PermissionsExt::from_mode(0o755)).unwrap();
    let compile = |width: usize| {
        let name = format!("{width}.ll");
        bench.write(&name, &FOLDABLE.replace("i32", &format!("i{width}")));
        let mut opt = bench.opt_command("--no-builtin --rules mine.opt --emit-rewrites log.opt");
        finish(opt.env("PEEP_VERIFY", bench.path("prover")).args(["-passes=peep", &name])).ok()
    };
    std::thread::scope(|scope| {
        for width in 8..32 {
            scope.spawn(move || assert!(compile(width).contains("shl")));
        }
    });
    assert_eq!(bench.read("calls"), "\n");
    compile(8);
    assert!(bench.read("log.opt").starts_with("; 24 distinct rewrites in 25 steps;"));
    assert!(
        finish(bench.command(prover(), "").args(["verify", "log.opt"])).ok().contains("24 proved")
    );
}

#[test]
fn the_prover_is_found_as_in_the_archive() {
    let Some(bench) = Bench::with_prover() else { return };
    bench.write("mine.opt", RIGHT);
    bench.write("in.ll", FOLDABLE);
    ["lib", "bin"].iter().for_each(|folder| std::fs::create_dir(bench.path(folder)).unwrap());
    std::fs::copy(bench.library, bench.path("lib/libpeep.so")).unwrap();
    let run = || {
        let mut opt = bench.command("opt-22", "--rules mine.opt");
        opt.args(["-load-pass-plugin=lib/libpeep.so", "-passes=peep", "-S", "in.ll"]);
        finish(opt.env_remove("PEEP_VERIFY").env("PATH", "/usr/bin"))
    };
    assert!(run().err.contains("this needs the program `peep-verify`"));
    std::os::unix::fs::symlink(prover(), bench.path("bin/peep-verify")).unwrap();
    run().ok();
}

#[test]
fn rules_that_cycle_give_a_warning() {
    let Some(bench) = Bench::new() else { return };
    bench.write("back.opt", "Name: back\n%r = shl i32 %x, 3\n=>\n%r = mul %x, 8\n");
    let run = bench.opt("--rules back.opt --unproved", &[], FOLDABLE);
    assert!(run.code == Some(0) && run.err.contains("warning: peep: stopped in @g"), "{run:?}");
}
